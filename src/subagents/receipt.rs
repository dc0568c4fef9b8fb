//! What a compaction of subagents reports, to a person and to a model.

use serde::Serialize;
use serde_json::{Value, json};

use super::NO_SUBAGENTS;
use crate::error::{Code, Result};
use crate::host::{Child, Cut};
use crate::text::{self, Tokens, grouped, name_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Compacted,
    NothingToCompact,
    Busy,
    NotResident,
    NotResumable,
    Unsupported,
    CapacityTimeout,
    Cancelled,
    Summary,
    Changed,
    Failed,
}

/// How the child was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Live,
    Quiet,
    /// A wake message was delivered.
    Woken,
}

pub struct Shrunk {
    pub cut: Cut,
    /// The child's prompt before and after.
    pub tokens: (Tokens, Tokens),
}

pub struct Receipt {
    id: String,
    label: String,
    way: Way,
    result: Result<Shrunk>,
}

impl Outcome {
    /// The count in the summary line that it goes under.
    fn heading(self) -> &'static str {
        match self {
            Self::Compacted => "compacted",
            Self::NothingToCompact => "nothing-to-compact",
            Self::Busy | Self::NotResident | Self::NotResumable | Self::Unsupported => "skipped",
            Self::CapacityTimeout | Self::Summary | Self::Changed | Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Receipt {
    pub(super) fn new(child: &Child, way: Way, result: Result<Shrunk>) -> Self {
        Self { id: child.id.clone(), label: text::line(&child.label, 60), way, result }
    }

    pub fn outcome(&self) -> Outcome {
        let Err(error) = &self.result else { return Outcome::Compacted };
        match error.code {
            Code::Nothing => Outcome::NothingToCompact,
            Code::Busy | Code::Resident => Outcome::Busy,
            Code::Missing => Outcome::NotResident,
            Code::NotResumable => Outcome::NotResumable,
            Code::Unsupported => Outcome::Unsupported,
            Code::Capacity | Code::CapacityTimeout => Outcome::CapacityTimeout,
            Code::Cancelled => Outcome::Cancelled,
            Code::Summary | Code::Overflow | Code::Images | Code::Recovered => Outcome::Summary,
            Code::Changed => Outcome::Changed,
            Code::Invalid | Code::Refused | Code::Failed => Outcome::Failed,
        }
    }

    fn line(&self) -> String {
        let label = if self.label.is_empty() { String::new() } else { format!(" [{}]", self.label) };
        let outcome = self.outcome();
        let sentence = match &self.result {
            Ok(Shrunk { cut, tokens: (before, after) }) => format!(
                "{}compacted — replaced {} items (~{} tokens; summary at seq {}), {} → {} tokens",
                if self.way == Way::Live { "" } else { "resumed from settled state and " },
                cut.items,
                grouped(cut.tokens),
                cut.summary_seq,
                grouped(*before),
                grouped(*after),
            ),
            Err(error) => {
                let (name, heading) = (name_of(outcome), outcome.heading());
                let name = if name == heading { name } else { format!("{heading} ({name})") };
                let woken = if self.way == Way::Woken { " The wake message was delivered all the same." } else { "" };
                format!("{name} — {}{woken}", text::line(&error.message, 400))
            }
        };
        format!("{}: {sentence}{label}", self.id)
    }

    /// The receipt of a single child. As with a batch, it is an error unless the child was compacted.
    pub fn for_person(&self) -> Result<String> {
        match &self.result {
            Ok(_) => Ok(self.line()),
            Err(error) => Err(error.code.because(self.line())),
        }
    }

    /// A child with nothing to compact is a result and not an error, so that the model does not try again.
    pub fn for_model(&self) -> Result<Value> {
        Ok(match &self.result {
            Ok(Shrunk { cut, tokens: (before, after) }) => json!({
                "outcome": self.outcome(),
                "target_session_id": self.id,
                "summary_seq": cut.summary_seq,
                "replaced_items": cut.items,
                "replaced_tokens": cut.tokens,
                "tokens_before": before,
                "tokens_after": after,
                "resumed": self.way != Way::Live,
            }),
            Err(error) if error.code == Code::Nothing => {
                json!({ "outcome": self.outcome(), "target_session_id": self.id, "message": error.message })
            }
            Err(error) => return Err(error.code.because(self.line())),
        })
    }
}

/// A line for each child and the summary line. A run that compacted nothing is an error.
pub(super) fn report(receipts: &[Receipt]) -> Result<String> {
    let count = |heading| receipts.iter().filter(|receipt| receipt.outcome().heading() == heading).count();
    let resumed = receipts.iter().filter(|receipt| receipt.result.is_ok() && receipt.way != Way::Live).count();
    let [compacted, nothing, skipped, failed, cancelled] =
        ["compacted", "nothing-to-compact", "skipped", "failed", "cancelled"].map(count);
    let status = match (compacted, failed + cancelled) {
        (0, _) => "nothing-compacted",
        (_, 0) => "completed",
        _ => "partial",
    };
    // Every child is started at once, so none is ever left unstarted. The count keeps the line's known shape.
    let summary = format!(
        "Summary ({status}) — total {}: compacted {compacted} ({resumed} after resume), nothing-to-compact {nothing}, \
         skipped {skipped}, failed {failed}, cancelled {cancelled}, not-started: 0.",
        receipts.len()
    );
    let none = receipts.is_empty().then(|| NO_SUBAGENTS.to_owned());
    let text = receipts.iter().map(Receipt::line).chain(none).chain([summary]).collect::<Vec<_>>().join("\n");
    if compacted == 0 { Err(Code::Nothing.because(text)) } else { Ok(text) }
}
