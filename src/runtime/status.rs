//! A session's figures at a glance, for the status line and `/ctx`.

use serde::Serialize;

use super::doctor;
use super::session::{Session, Summarizing};
use crate::format::checkpoint::CheckpointKind;
use crate::phrase::Phrase;
use crate::plan::{self, Failure, Limits, Trouble};
use crate::settings::{Finding, Level, Settings, Strategy};
use crate::text::Measured;
use crate::transcript::{Tiers, Transcript};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The next prompt's size: the provider's last count plus an estimate of what changed since.
    pub tokens: Measured,
    /// The model's whole window. `None` before the first request.
    pub window: Option<Measured>,
    /// `None` when the window is unknown, or no automatic cut will be made.
    pub rungs: Option<Limits>,
    pub strategy: Strategy,
    /// Counts from 0, and goes up at each cut.
    pub window_index: usize,
    pub tiers: Tiers,
    pub summarizing: Option<Summarizing>,
    /// Idle and over the cut line: the cut comes with the next message.
    pub waiting: bool,
    /// A manual cut waits for the next step.
    pub queued: bool,
    /// The latest trouble, until a later cut succeeds.
    pub failure: Option<Failure>,
    /// The doctor's findings that are not `ok`.
    pub problems: Vec<Finding>,
}

impl Status {
    pub fn of(settings: &Settings, session: &Session) -> Self {
        let transcript = session.transcript();
        let tokens = transcript.meter().tokens();
        let rungs = Limits::in_force(settings, &transcript).filter(|_| plan::is_automatic(settings, &transcript));
        let is_over_the_line = rungs.is_some_and(|rungs| tokens >= rungs.cut);
        let mut problems = doctor::examine(settings, Some(&transcript));
        problems.retain(|finding| finding.level == Level::Warn);
        session.ladder().read(|ladder| {
            let is_cutting = ladder.summarizing().is_some_and(|summarizing| !summarizing.ahead);
            let is_stuck = ladder.state().is_in(Trouble::Stuck);
            Self {
                tokens,
                window: transcript.model().window,
                rungs,
                strategy: settings.policy(transcript.route()).strategy,
                window_index: transcript.window().index,
                tiers: transcript.tiers(),
                summarizing: ladder.summarizing(),
                waiting: is_over_the_line && !transcript.is_running() && !is_stuck && !is_cutting,
                queued: ladder.queued().is_some(),
                failure: ladder.state().failure().cloned().or_else(|| logged_failure(&transcript)),
                problems,
            }
        })
    }
}

/// This one failure shows in the log, so it is still told after a restart.
fn logged_failure(transcript: &Transcript) -> Option<Failure> {
    let fell_back = transcript.window().opening?.kind == CheckpointKind::Fallback;
    fell_back.then_some(Failure { kind: Trouble::Fallback, cause: Phrase::OpenedWithNoSummary })
}
