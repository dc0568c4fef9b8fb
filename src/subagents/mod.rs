//! A session's direct subagents: listing them, compacting them, and resuming one that was cut off.

mod capacity;
mod compact;
mod receipt;
mod roster;
pub mod watchdog;

use serde::Serialize;

pub use capacity::Wakes;
pub use compact::{compact_all, compact_one};
pub use roster::{Subagent, find, listing, roster};

const NO_SUBAGENTS: &str = "This session has no subagents.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    WaitingStep,
    WaitingCapacity,
    Compacting,
}

/// What a parent remembers of one child.
#[derive(Default)]
pub struct ChildState {
    /// Set for as long as a compaction has the child, which is also what keeps a second one out.
    progress: Option<Progress>,
    outcome: Option<receipt::Outcome>,
    /// A settled child's figures, which hold until it is loaded again.
    pub digest: Option<roster::Digest>,
}
