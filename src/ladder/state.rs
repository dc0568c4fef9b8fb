//! What the ladder remembers of a session between steps.

use serde::Serialize;
use tokio::sync::oneshot;

use super::ahead::Ahead;
use super::health::Health;
use crate::checkpoint::Intent;
use crate::error::Result;
use crate::host::Cut;
use crate::transcript::Route;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trouble {
    Summary,
    Fallback,
    Stuck,
    Cut,
    Archive,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub kind: Trouble,
    pub cause: String,
}

/// A cut that waits for a busy agent's next step.
pub struct Order {
    pub intent: Intent,
    /// Whoever waits for the result. The cut is dropped if they stop waiting.
    pub waiter: Option<oneshot::Sender<Result<Cut>>>,
}

#[derive(Default)]
pub struct LadderState {
    pub order: Option<Order>,
    pub failure: Option<Failure>,
    /// When the summary that the agent waits for began, and when the one made ahead did.
    pub summarizing: [Option<u64>; 2],
    pub(super) ahead: Option<Ahead>,
    /// The last window in which a summary was started ahead.
    pub(super) ahead_window: Option<usize>,
    /// Whether the session has taken a step since it was loaded.
    pub(super) stepped: bool,
    pub(super) health: Health,
    /// The route that the last step announced.
    pub(super) route: Option<Route>,
    /// The same, during the one step that moves the session to it.
    pub(super) switching_to: Option<Route>,
    /// The step that overflowed last, and how often.
    pub(super) overflows: (usize, usize),
    failed_cuts: u32,
    /// No automatic cut is tried before this step unless the window is full.
    pub(super) paused_until: usize,
}

impl LadderState {
    pub(super) fn fail(&mut self, kind: Trouble, cause: &str) {
        let failure = Some(Failure { kind, cause: crate::text::line(cause, 500) });
        if self.failure != failure {
            tracing::warn!("{cause}");
            self.failure = failure;
        }
    }

    pub(super) fn has(&self, kind: Trouble) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == kind)
    }

    pub(super) fn recover(&mut self, kind: Trouble) {
        self.failure.take_if(|failure| failure.kind == kind);
    }

    /// Waits 4, 8, and up to 64 steps after failures in a row.
    pub(super) fn back_off(&mut self, step: usize) {
        self.paused_until = step + (4 << self.failed_cuts.min(4));
        self.failed_cuts += 1;
    }

    pub(super) fn cut_made(&mut self) {
        self.failure.take_if(|failure| !matches!(failure.kind, Trouble::Archive | Trouble::Stuck));
        (self.ahead, self.failed_cuts, self.paused_until) = (None, 0, 0);
    }
}
