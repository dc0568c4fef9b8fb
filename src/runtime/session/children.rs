//! What a parent remembers of its subagents, and of compacting them.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::host::Cut;
use crate::plan::Wakes;
use crate::text::Measured;
use crate::transcript::{StopReason, Transcript};

/// How many commands' receipts are kept for the page.
const KEPT_COMMANDS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    WaitingStep,
    WaitingCapacity,
    Compacting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReceiptOutcome {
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

impl From<Code> for ReceiptOutcome {
    fn from(code: Code) -> Self {
        match code {
            Code::Nothing => Self::NothingToCompact,
            Code::Busy | Code::Resident => Self::Busy,
            Code::Missing => Self::NotResident,
            Code::NotResumable => Self::NotResumable,
            Code::Unsupported => Self::Unsupported,
            Code::Capacity | Code::CapacityTimeout => Self::CapacityTimeout,
            Code::Cancelled => Self::Cancelled,
            Code::Summary | Code::Overflow | Code::Images | Code::Recovered => Self::Summary,
            Code::Changed => Self::Changed,
            Code::Invalid | Code::Refused | Code::Failed => Self::Failed,
        }
    }
}

/// How a child was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Live,
    Quiet,
    /// A wake message was delivered.
    Woken,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Shrunk {
    pub cut: Cut,
    pub tokens_before: Measured,
    pub tokens_after: Measured,
}

/// How one child's compaction ended. It has either `shrunk` or `error`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Receipt {
    pub id: String,
    pub label: String,
    pub reach: Reach,
    pub outcome: ReceiptOutcome,
    pub shrunk: Option<Shrunk>,
    pub error: Option<Error>,
}

impl Receipt {
    pub fn new(id: &str, label: &str, reach: Reach, result: Result<Shrunk>) -> Self {
        Self {
            id: id.into(),
            label: label.into(),
            reach,
            outcome: result.as_ref().map_or_else(|error| error.code.into(), |_| ReceiptOutcome::Compacted),
            shrunk: result.as_ref().ok().copied(),
            error: result.err(),
        }
    }
}

/// What a child's log says of it.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ChildFigures {
    /// How its last turn ended.
    pub stop_reason: Option<StopReason>,
    pub tokens: Option<Measured>,
    pub window: Option<Measured>,
}

impl ChildFigures {
    pub fn of(child: &Transcript) -> Self {
        Self {
            stop_reason: child.turns().last_stop().map(|stop| stop.reason.clone()),
            tokens: Some(child.meter().tokens()),
            window: child.model().window,
        }
    }
}

#[derive(Default)]
pub struct Children {
    /// Set for as long as a compaction has the child, which is also what keeps a second one out.
    progress: HashMap<String, Progress>,
    latest_receipts: HashMap<String, Receipt>,
    /// Of settled children. They hold until the child is loaded again.
    figures: HashMap<String, ChildFigures>,
    by_command: VecDeque<(String, Vec<Receipt>)>,
    wakes: Wakes,
}

impl Children {
    pub fn progress(&self, child: &str) -> Option<Progress> {
        self.progress.get(child).copied()
    }

    pub fn latest_receipt(&self, child: &str) -> Option<Receipt> {
        self.latest_receipts.get(child).cloned()
    }

    pub fn figures(&self, child: &str) -> Option<ChildFigures> {
        self.figures.get(child).cloned()
    }

    pub fn wakes(&mut self) -> &mut Wakes {
        &mut self.wakes
    }

    /// Whether the child was free for a compaction, which now has it.
    pub fn claim(&mut self, child: &str) -> bool {
        let is_free = !self.progress.contains_key(child);
        if is_free {
            self.show(child, Progress::Compacting);
        }
        is_free
    }

    pub fn show(&mut self, child: &str, progress: Progress) {
        self.progress.insert(child.into(), progress);
    }

    pub fn release(&mut self, receipt: Receipt) {
        self.progress.remove(&receipt.id);
        self.forget_figures(&receipt.id);
        self.latest_receipts.insert(receipt.id.clone(), receipt);
    }

    pub fn keep_figures(&mut self, child: &str, figures: ChildFigures) {
        self.figures.insert(child.into(), figures);
    }

    pub fn forget_figures(&mut self, child: &str) {
        self.figures.remove(child);
    }

    pub(super) fn receipts_of(&self, command_id: &str) -> Option<Vec<Receipt>> {
        self.by_command.iter().find(|(id, _)| id == command_id).map(|(_, receipts)| receipts.clone())
    }

    pub(super) fn keep_receipts(&mut self, command_id: &str, receipts: &[Receipt]) {
        self.by_command.push_front((command_id.into(), receipts.to_vec()));
        self.by_command.truncate(KEPT_COMMANDS);
    }
}
