//! What `/ctx` prints.

use super::table::table;
use crate::api::views::ItemSize;
use crate::format::checkpoint::CheckpointKind;
use crate::format::{Note, Pin};
use crate::runtime::ladder::CutReply;
use crate::runtime::status::Status;
use crate::settings::{Finding, Level};
use crate::text::{grouped, percent};
use crate::transcript::{Tally, Tiers};

pub fn status(status: &Status, largest: &[ItemSize]) -> String {
    let mut lines = vec![fullness(status), next_rungs(status)];
    lines.extend(status.failure.iter().map(|failure| failure.cause.to_string()));
    lines.extend(status.problems.iter().map(|finding| finding.text.to_string()));
    let item_row = |item: &ItemSize| {
        let seq = item.seq.map_or("-".into(), |seq| seq.to_string());
        [item.tokens.to_string(), item.role.clone(), seq, item.label.clone()]
    };
    let items = table(["Tokens", "Role", "Seq", "Largest items"], largest.iter().map(item_row));
    [lines.join("\n"), tiers(status.tiers), items].join("\n\n")
}

fn fullness(&Status { tokens, window, window_index, .. }: &Status) -> String {
    // People count windows from 1, as the web UI does.
    let number = window_index + 1;
    match window {
        Some(window) => format!("Window {number}: {tokens} of {window} tokens ({}).", percent(tokens, window)),
        None => format!("Window {number}: about {tokens} tokens. The model's window is not known."),
    }
}

fn next_rungs(&Status { tokens, rungs, strategy, .. }: &Status) -> String {
    let Some(rungs) = rungs else { return "No automatic cut will be made.".into() };
    if tokens >= rungs.cut {
        return format!("Over the cut line of {} tokens: the cut comes with the next step.", rungs.cut);
    }
    let cut = format!("cut ({strategy})");
    let named = [("reminder", rungs.remind), ("eviction", rungs.evict), (&cut, rungs.cut)];
    let ahead = named.into_iter().filter(|&(_, at)| at > tokens);
    let distances: Vec<_> = ahead.map(|(name, at)| format!("{name} in {} tokens, at {at}", at - tokens)).collect();
    format!("Next: {}.", distances.join("; "))
}

fn tiers(Tiers { fold, spill, evict, cut }: Tiers) -> String {
    fn row(name: &str, tally: Tally<impl ToString>) -> [String; 3] {
        [name.into(), grouped(tally.runs), tally.saved_tokens.to_string()]
    }
    table(
        ["Tier", "Runs", "Tokens saved"],
        [row("Fold", fold), row("Spill", spill), row("Evict", evict), row("Cut", cut)],
    )
}

pub fn doctor(findings: &[Finding]) -> String {
    let headline = match findings.iter().filter(|finding| finding.level == Level::Warn).count() {
        0 => "No problems found.".into(),
        count => format!("Problems found: {count}."),
    };
    let row = |finding: &Finding| [finding.level.to_string(), finding.subject.clone(), finding.text.to_string()];
    format!("{headline}\n\n{}", table(["Status", "Subject", "Finding"], findings.iter().map(row)))
}

pub fn notes(pins: &[Pin], notes: &[Note]) -> String {
    let pins = match pins {
        [] => "No pins. Add one with /ctx pin <text>.".into(),
        _ => table(["Pin", "Text"], pins.iter().map(|pin| [pin.number.to_string(), pin.text.clone()])),
    };
    let note_row = |note: &Note| [note.id.clone(), note.title.clone(), note.content.clone()];
    let notes = match notes {
        [] => "The model has written no notes.".into(),
        _ => table(["Note", "Title", "Content"], notes.iter().map(note_row)),
    };
    format!("{pins}\n\n{notes}")
}

pub fn cut(reply: &CutReply) -> String {
    match reply {
        CutReply::Made { items, opening } => format!(
            "{} Replaced {items} items: {} → {} tokens. All of it can still be searched.",
            if opening.kind == CheckpointKind::Rollover { "A new window is open." } else { "Compacted." },
            opening.tokens_before,
            opening.tokens_after,
        ),
        CutReply::Queued => "The agent is working, so the cut is queued for its next step.".into(),
        CutReply::NoGain { reason, had_goal } => {
            let advice = if *had_goal { " The model was not given the goal: send it as a message." } else { "" };
            format!("Nothing was cut: it would free nothing. {reason}{advice}")
        }
    }
}
