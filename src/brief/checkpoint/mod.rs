//! What opens a new window. Code carries the task across from the log, each part framed with who wrote it;
//! a model's summary only adds to that.

mod carried;
pub mod requests;
mod working_set;

pub use carried::path_list;

use super::Work;
use crate::format::checkpoint::{CheckpointKind, Goal, Heading};
use crate::format::frame::{self, Frame};
use crate::format::{Attribute, Note, Pin, Tag, Writer, pointer};
use crate::text::{self, Estimated};
use crate::transcript::{Transcript, tokens_of};

const GUIDE: &str = include_str!("../prompts/guide.md");
const LEAST_SUMMARY_BYTES: usize = 600;

/// What a checkpoint holds beside the carried facts.
#[derive(Clone, Copy, Debug)]
pub enum Closing<'a> {
    Summary(&'a str),
    Rollover { goal: Option<&'a Goal>, prompt: &'a str },
    Fallback { cause: &'a str },
}

/// The room for each part that may be shortened. Pins and notes have limits of their own, and stand whole.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    requests: Estimated,
    lists: Estimated,
    working_set: Estimated,
    earlier_summary: Estimated,
    /// For the checkpoint and the tail together, if the next request is to fit the window.
    most: Option<Estimated>,
}

impl Budget {
    /// For a window with `room` between its fixed part and its cut line.
    pub fn new(room: Estimated, most: Option<Estimated>) -> Self {
        Self {
            requests: (room / 8).max(Estimated(1000)),
            lists: (room / 25).max(Estimated(500)),
            working_set: (room / 4).min(Estimated(24_000)),
            earlier_summary: (room / 12).max(Estimated(500)),
            most,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Draft<'a> {
    /// The checkpoint replaces the surface up to, and not including, this position.
    pub end: usize,
    pub budget: Budget,
    pub work: &'a Work,
    pub closing: Closing<'a>,
}

/// Where a huge prompt or reply leaves too little space, the carried facts get their least budget, and then the summary
/// is shortened. Results in the tail are not counted against it, since they can be paged instead.
pub fn render(transcript: &Transcript, draft: &Draft) -> String {
    let whole = compose(transcript, draft);
    let Some(most) = draft.budget.most else { return whole };
    let unpageable = transcript.surface()[draft.end..].iter().filter(|item| item.result().is_none());
    let space = most.saturating_sub(unpageable.map(|item| item.tokens).sum());
    if Estimated::of(&whole) <= space {
        return whole;
    }
    let tight = Draft { budget: Budget::new(Estimated::ZERO, None), ..*draft };
    let shorter = compose(transcript, &tight);
    let Closing::Summary(summary) = draft.closing else { return shorter };
    let excess = shorter.len().saturating_sub(space.bytes());
    let kept = text::head(summary, summary.len().saturating_sub(excess).max(LEAST_SUMMARY_BYTES));
    if kept.len() == summary.len() {
        return shorter;
    }
    compose(transcript, &Draft { closing: Closing::Summary(&format!("{kept}\n[… the rest did not fit …]")), ..tight })
}

fn compose(transcript: &Transcript, draft: &Draft) -> String {
    let (ledger, budget) = (transcript.ledger(), draft.budget);
    let (span, tail) = transcript.surface().split_at(draft.end);
    let previous = transcript.window();
    let kind = match draft.closing {
        Closing::Summary(_) => CheckpointKind::Summary,
        Closing::Rollover { .. } => CheckpointKind::Rollover,
        Closing::Fallback { .. } => CheckpointKind::Fallback,
    };
    let time = transcript.items().last().map_or(0, |item| item.time).max(previous.created_at);
    let mut out = GUIDE.to_owned();

    out.extend(ledger.pins.all().iter().map(Pin::framed));
    out += &requests::carry(&ledger.asks, tail, budget.requests.bytes());
    out += &carried::state(transcript, draft.end, draft.work, budget.lists.bytes());
    out.extend(ledger.notes.all().iter().map(Note::framed));
    // A small span must not come back as its own working set.
    out += &working_set::carry(transcript, tail, budget.working_set.min(tokens_of(span) / 3));

    let summary_frame = Frame::new(Tag::Summary).by(Writer::Model);
    if let Closing::Summary(summary) = draft.closing {
        out += &summary_frame.around(summary);
    } else if let Some((seq, summary)) = &ledger.summary {
        let summary = text::clip(summary, budget.earlier_summary.bytes(), &pointer::to(*seq));
        out += &summary_frame.flag(Attribute::Earlier, true).around(&summary);
    }
    let new_goal = if let Closing::Rollover { goal, .. } = draft.closing { goal } else { None };
    if let Some(goal) = new_goal.or(ledger.goal.as_ref()) {
        out += &Frame::new(Tag::Goal).by(goal.by).flag(Attribute::Earlier, new_goal.is_none()).around(&goal.text);
    }
    match draft.closing {
        Closing::Summary(_) => {}
        Closing::Rollover { prompt, .. } => out += &format!("{}\n", frame::escape(prompt)),
        Closing::Fallback { cause } => {
            let cause = text::line(cause, 300);
            out += &Frame::new(Tag::NoSummary)
                .around(&format!("The window was full and no summary could be written: {cause}"));
        }
    }
    Heading { time, index: previous.index + 1, previous_id: &previous.id, kind }.around(&out)
}
