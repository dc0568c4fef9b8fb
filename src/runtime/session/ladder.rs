//! The ladder's state for one session, with the work that is under way for it.

use std::time::Duration;

use serde::Serialize;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::error::Result;
use crate::format::Seq;
use crate::host::Cut;
use crate::plan::{Health, HealthLine, Intent, LadderState, Shrinking};
use crate::settings::{Route, Settings};
use crate::transcript::{Transcript, Usage};

#[derive(Clone, Debug)]
pub struct Summary {
    pub text: String,
    pub route: Route,
    pub usage: Option<Usage>,
}

/// Dropping this cancels the request.
type SummaryTask = AbortOnDropHandle<Result<Summary>>;

/// A cut that waits for a busy agent's next step.
pub struct QueuedCut {
    pub intent: Intent,
    /// Whoever waits for the result. The cut is dropped if they stop waiting.
    pub waiter: Option<oneshot::Sender<Result<Cut>>>,
    /// How things stood when it was asked for.
    window: usize,
    stopped_turns: usize,
}

impl QueuedCut {
    pub fn new(transcript: &Transcript, intent: Intent, waiter: Option<oneshot::Sender<Result<Cut>>>) -> Self {
        Self { intent, waiter, window: transcript.window().index, stopped_turns: stopped_turns(transcript) }
    }

    /// Stop calls it off. Another cut does its job, unless it has a goal to deliver. Whoever waits decides for themselves.
    fn has_lapsed(&self, transcript: &Transcript) -> bool {
        let was_stopped = stopped_turns(transcript) != self.stopped_turns;
        let has_goal = matches!(self.intent, Intent::Rollover { goal: Some(_) });
        let was_done = transcript.window().index != self.window && !has_goal;
        self.waiter.is_none() && (was_stopped || was_done)
    }
}

fn stopped_turns(transcript: &Transcript) -> usize {
    transcript.inbox().stopped_turns(transcript.is_running())
}

/// Whether the agent stands still for a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Blocking,
    Ahead,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summarizing {
    /// In epoch milliseconds.
    pub since: u64,
    /// Whether the agent goes on meanwhile.
    pub ahead: bool,
}

#[derive(Default)]
pub struct Ladder {
    state: LadderState,
    /// There is one exactly while the state has a summary ahead.
    ahead_task: Option<SummaryTask>,
    queued: Option<QueuedCut>,
    blocking_since: Option<u64>,
    ahead_since: Option<u64>,
    /// Ends the summaries that are under way.
    summaries: CancellationToken,
    health: Health,
}

impl Ladder {
    pub fn state(&self) -> &LadderState {
        &self.state
    }

    pub fn update<R>(&mut self, change: impl FnOnce(&mut LadderState) -> R) -> R {
        let result = change(&mut self.state);
        if !self.state.has_ahead() {
            self.ahead_task = None;
        }
        result
    }

    /// The state to decide on, which knows whether the summary ahead has ended.
    pub fn state_now(&mut self) -> LadderState {
        if self.ahead_task.as_ref().is_some_and(AbortOnDropHandle::is_finished) {
            self.state.ahead_finished();
        }
        self.state.clone()
    }

    pub fn start_ahead(&mut self, transcript: &Transcript, through: Seq, task: SummaryTask) {
        self.state.ahead_started(transcript, through);
        self.ahead_task = Some(task);
    }

    pub fn take_ahead(&mut self) -> Option<SummaryTask> {
        self.state.drop_ahead();
        self.ahead_task.take()
    }

    pub fn queued(&self) -> Option<&QueuedCut> {
        self.queued.as_ref()
    }

    pub fn queue(&mut self, cut: QueuedCut) {
        self.queued = Some(cut);
    }

    pub fn take_queued(&mut self) -> Option<QueuedCut> {
        self.queued.take()
    }

    pub fn drop_lapsed(&mut self, transcript: &Transcript) {
        self.queued.take_if(|cut| cut.has_lapsed(transcript));
    }

    /// Fires when the summaries that are under way now are cancelled.
    pub fn cancellation(&self) -> CancellationToken {
        self.summaries.clone()
    }

    /// Returns whether one was under way. The next is put off, or it would begin with the very next step.
    pub fn cancel_summaries(&mut self, transcript: &Transcript) -> bool {
        if self.summarizing().is_none() {
            return false;
        }
        std::mem::take(&mut self.summaries).cancel();
        self.update(|state| {
            state.drop_ahead();
            state.back_off(transcript);
        });
        true
    }

    /// Whether the agent, or a command, stands still for a summary.
    pub fn is_blocked(&self) -> bool {
        self.blocking_since.is_some()
    }

    /// The summary that was started ahead is now waited for.
    pub fn block_on_ahead(&mut self) {
        self.blocking_since = self.ahead_since;
    }

    /// Drops the queued cut if someone was waiting for it.
    pub fn withdraw_awaited(&mut self) {
        self.queued.take_if(|cut| cut.waiter.is_some());
    }

    pub fn summarizing(&self) -> Option<Summarizing> {
        let blocking = self.blocking_since.map(|since| Summarizing { since, ahead: false });
        blocking.or(self.ahead_since.map(|since| Summarizing { since, ahead: true }))
    }

    pub fn set_summarizing(&mut self, wait: Wait, since: Option<u64>) {
        match wait {
            Wait::Blocking => self.blocking_since = since,
            Wait::Ahead => self.ahead_since = since,
        }
    }

    pub fn count_result(&mut self, shrinking: Shrinking) {
        self.health.count(shrinking);
    }

    pub fn check_health(&mut self, transcript: &Transcript, settings: &Settings, now: Duration) -> Option<HealthLine> {
        self.health.check(transcript, settings, self.state.failure(), now)
    }
}
