//! What opens a new window. Code carries the task across from the log, each part framed with who wrote it;
//! a model's summary only adds to that.

mod carried;
pub mod notes;
pub mod pins;
pub mod requests;
pub mod summary;
mod working_set;

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use carried::{Work, path_list};

use crate::recall::marker::address;
use crate::text::frame::{self, frame};
use crate::text::{self, Tokens, bytes_in, tokens_in};
use crate::transcript::{CheckpointKind, Transcript, tokens_of, window_id};

/// For a goal or a focus, whoever writes it.
pub const MAX_GOAL_CHARS: usize = 4000;

const GUIDE: &str = include_str!("guide.md");
const WINDOW_TAG: &str = "new_context_window";
const LEAST_SUMMARY_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Writer {
    User,
    Model,
    Plugin,
}

/// What a rollover is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub by: Writer,
    pub text: String,
}

impl Goal {
    pub fn given(by: Writer, text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self { by, text: text.trim().into() })
    }
}

/// The kind of cut that someone asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Intent {
    Summary { focus: Option<String> },
    Rollover { goal: Option<Goal> },
}

/// What a checkpoint holds beside the carried facts.
#[derive(Clone, Copy, Debug)]
pub enum Closing<'a> {
    Summary(&'a str),
    Rollover { goal: Option<&'a Goal>, prompt: &'a str },
    Fallback { cause: &'a str },
}

/// Estimated tokens for each part that may be shortened. Pins and notes have limits of their own, and stand whole.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    requests: Tokens,
    lists: Tokens,
    working_set: Tokens,
    earlier_summary: Tokens,
    /// For the checkpoint and the tail together, if the next request is to fit the window.
    most: Tokens,
}

impl Budget {
    /// For a window with `room` between its fixed part and its cut line.
    pub fn of(room: Tokens) -> Self {
        Self {
            requests: (room / 8).max(1000),
            lists: (room / 25).max(500),
            working_set: (room / 4).min(24_000),
            earlier_summary: (room / 12).max(500),
            most: Tokens::MAX,
        }
    }

    pub fn within(self, most: Tokens) -> Self {
        Self { most, ..self }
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
    let unpageable = transcript.surface[draft.end..].iter().filter(|item| item.outcome().is_none());
    let space = draft.budget.most.saturating_sub(unpageable.map(|item| item.tokens).sum());
    let whole = compose(transcript, draft);
    if tokens_in(whole.len()) <= space {
        return whole;
    }
    let tight = Draft { budget: Budget::of(0), ..*draft };
    let shorter = compose(transcript, &tight);
    let Closing::Summary(summary) = draft.closing else { return shorter };
    let excess = shorter.len().saturating_sub(bytes_in(space));
    let kept = text::head(summary, summary.len().saturating_sub(excess).max(LEAST_SUMMARY_BYTES));
    if kept.len() == summary.len() {
        return shorter;
    }
    compose(transcript, &Draft { closing: Closing::Summary(&format!("{kept}\n[… the rest did not fit …]")), ..tight })
}

fn compose(transcript: &Transcript, draft: &Draft) -> String {
    let (ledger, budget) = (&transcript.ledger, draft.budget);
    let (span, tail) = transcript.surface.split_at(draft.end);
    let previous = transcript.window();
    let kind = match draft.closing {
        Closing::Summary(_) => CheckpointKind::Summary,
        Closing::Rollover { .. } => CheckpointKind::Rollover,
        Closing::Fallback { .. } => CheckpointKind::Fallback,
    };
    let time = transcript.items.last().map_or(0, |item| item.time).max(previous.created_at);
    let attributes = [
        ("window_id", json!(window_id(time, &previous.id))),
        ("index", json!(previous.index + 1)),
        ("previous_window_id", json!(previous.id)),
        ("kind", json!(kind)),
    ];
    let mut out = format!("{}\n{GUIDE}", frame::open(WINDOW_TAG, &attributes));

    out.extend(ledger.pins.all.iter().map(pins::Pin::framed));
    out += &requests::carry(&ledger.asks, tail, bytes_in(budget.requests));
    out += &carried::state(transcript, draft.end, draft.work, bytes_in(budget.lists));
    out.extend(ledger.notes.all.iter().map(notes::Note::framed));
    // A small span must not come back as its own working set.
    out += &working_set::carry(transcript, tail, budget.working_set.min(tokens_of(span) / 3));

    let by_model = ("by", json!(Writer::Model));
    if let Closing::Summary(summary) = draft.closing {
        out += &frame("ck-summary", &[by_model], summary);
    } else if let Some((seq, summary)) = &ledger.summary {
        let summary = text::clip(summary, bytes_in(budget.earlier_summary), &address(*seq));
        out += &frame("ck-summary", &[by_model, ("earlier", true.into())], &summary);
    }
    let new_goal = if let Closing::Rollover { goal, .. } = draft.closing { goal } else { None };
    if let Some(goal) = new_goal.or(ledger.goal.as_ref()) {
        out += &frame(
            "ck-goal",
            &[("by", json!(goal.by)), ("earlier", json!(new_goal.is_none().then_some(true)))],
            &goal.text,
        );
    }
    match draft.closing {
        Closing::Summary(_) => {}
        Closing::Rollover { prompt, .. } => out += &format!("{}\n", frame::escape(prompt)),
        Closing::Fallback { cause } => {
            let cause = text::line(cause, 300);
            out +=
                &frame("ck-no-summary", &[], &format!("The window was full and no summary could be written: {cause}"));
        }
    }
    out + "</" + WINDOW_TAG + ">"
}

/// What a logged checkpoint says of itself.
pub struct Reading {
    pub id: Option<String>,
    pub kind: CheckpointKind,
    /// A summary that was new in it.
    pub summary: Option<String>,
    pub goal: Option<Goal>,
}

impl Reading {
    pub fn of(message: &str) -> Self {
        let inner = message.split_once("<compacted-summary>").map_or(message, |(_, inner)| inner);
        let inner = inner.strip_suffix("</compacted-summary>").unwrap_or(inner).trim();
        let Some(window) = frame::find(inner, WINDOW_TAG).next().filter(|window| window.span.start == 0) else {
            return Self { id: None, kind: CheckpointKind::Stock, summary: Some(inner.into()), goal: None };
        };
        let new = |tag| frame::find(inner, tag).find(|found| found.attribute::<bool>("earlier").is_none());
        Self {
            id: window.attribute("window_id"),
            kind: window.attribute("kind").unwrap_or(CheckpointKind::Stock),
            summary: new("ck-summary").map(|found| found.body()),
            goal: new("ck-goal").and_then(|found| Some(Goal { by: found.attribute("by")?, text: found.body() })),
        }
    }
}
