//! What `/subagent-compact` prints. The receipts keep the shape that dsh-subagent-compactor gave them.

use super::table::table;
use crate::runtime::session::{ChildFigures, Reach, Receipt, ReceiptOutcome, Shrunk};
use crate::runtime::subagents::{Subagent, SubagentState};
use crate::text::{self, percent};

const NO_SUBAGENTS: &str = "This session has no subagents.";
const LABEL_CHARS: usize = 60;
const REASON_CHARS: usize = 400;

/// The counts of the summary line.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Heading {
    Compacted,
    NothingToCompact,
    Skipped,
    Failed,
    Cancelled,
}

impl From<ReceiptOutcome> for Heading {
    fn from(outcome: ReceiptOutcome) -> Self {
        use ReceiptOutcome::*;
        match outcome {
            Compacted => Self::Compacted,
            NothingToCompact => Self::NothingToCompact,
            Busy | NotResident | NotResumable | Unsupported => Self::Skipped,
            CapacityTimeout | Summary | Changed | Failed => Self::Failed,
            Cancelled => Self::Cancelled,
        }
    }
}

pub fn listing(subagents: &[Subagent]) -> String {
    if subagents.is_empty() {
        return NO_SUBAGENTS.into();
    }
    let table = table(["Subagent", "Label", "State", "Last stop", "Window"], subagents.iter().map(row));
    format!("{table}\n\nCompact one with /subagent-compact <id or label>, or every one with /subagent-compact all.")
}

fn row(subagent: &Subagent) -> [String; 5] {
    let state = match subagent.state {
        SubagentState::Running => "live (running)",
        SubagentState::Idle => "live (idle)",
        SubagentState::Settled => "persisted (not loaded)",
        SubagentState::Unreadable => "unreadable",
    };
    let kind = if subagent.continuable { "" } else { ", one-shot" };
    let ChildFigures { stop_reason, tokens, window } = &subagent.figures;
    let last_stop = stop_reason.as_ref().map_or("-".into(), ToString::to_string);
    let fullness = match (*tokens, *window) {
        (Some(tokens), Some(window)) => format!("{} ({tokens} of {window})", percent(tokens, window)),
        (Some(tokens), None) => format!("{tokens} tokens"),
        (None, _) => "-".into(),
    };
    [subagent.id.clone(), subagent.label.clone(), format!("{state}{kind}"), last_stop, fullness]
}

pub fn receipt_line(receipt: &Receipt) -> String {
    let sentence = match receipt.shrunk {
        Some(shrunk) => compacted(shrunk, receipt.reach),
        None => not_compacted(receipt),
    };
    match text::line(&receipt.label, LABEL_CHARS).as_str() {
        "" => format!("{}: {sentence}", receipt.id),
        label => format!("{}: {sentence} [{label}]", receipt.id),
    }
}

fn compacted(Shrunk { cut, tokens_before, tokens_after }: Shrunk, reach: Reach) -> String {
    let resumed = if reach == Reach::Live { "" } else { "resumed from settled state and " };
    let replaced = format!("replaced {} items (~{} tokens; summary at seq {})", cut.items, cut.tokens, cut.summary_seq);
    format!("{resumed}compacted — {replaced}, {tokens_before} → {tokens_after} tokens")
}

fn not_compacted(receipt: &Receipt) -> String {
    let outcome = receipt.outcome.to_string();
    let heading = Heading::from(receipt.outcome).to_string();
    let name = if outcome == heading { outcome } else { format!("{heading} ({outcome})") };
    let reason = receipt.error.as_ref().map(ToString::to_string).unwrap_or_default();
    let woken = if receipt.reach == Reach::Woken { " The wake message was delivered all the same." } else { "" };
    format!("{name} — {}{woken}", text::line(&reason, REASON_CHARS))
}

/// A line for each child, and the summary line.
pub fn report(receipts: &[Receipt]) -> String {
    let mut lines: Vec<_> = receipts.iter().map(receipt_line).collect();
    if receipts.is_empty() {
        lines.push(NO_SUBAGENTS.into());
    }
    lines.push(summary_line(receipts));
    lines.join("\n")
}

fn summary_line(receipts: &[Receipt]) -> String {
    let count = |heading| receipts.iter().filter(|receipt| Heading::from(receipt.outcome) == heading).count();
    let total = receipts.len();
    let compacted = count(Heading::Compacted);
    let nothing = count(Heading::NothingToCompact);
    let skipped = count(Heading::Skipped);
    let failed = count(Heading::Failed);
    let cancelled = count(Heading::Cancelled);
    let resumed = receipts.iter().filter(|receipt| receipt.shrunk.is_some() && receipt.reach != Reach::Live).count();
    let status = match (compacted, failed + cancelled) {
        (0, _) => "nothing-compacted",
        (_, 0) => "completed",
        _ => "partial",
    };
    // Every child is started at once, so none is ever left unstarted.
    format!(
        "Summary ({status}) — total {total}: compacted {compacted} ({resumed} after resume), nothing-to-compact {nothing}, \
         skipped {skipped}, failed {failed}, cancelled {cancelled}, not-started: 0."
    )
}
