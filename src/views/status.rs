//! A session's figures at a glance, for the HUD and `/ctx`.

use serde::Serialize;

use crate::doctor::{self, Finding, Level};
use crate::engine::Config;
use crate::ladder::{self, Failure, Limits, Trouble};
use crate::session::Session;
use crate::settings::Strategy;
use crate::text::Tokens;
use crate::transcript::{CheckpointKind, Tiers};

#[derive(Serialize)]
pub struct Summarizing {
    since: u64,
    ahead: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub tokens: Tokens,
    pub window: Option<Tokens>,
    pub rungs: Option<Limits>,
    pub strategy: Strategy,
    pub window_index: usize,
    pub tiers: Tiers,
    pub summarizing: Option<Summarizing>,
    pub waiting: bool,
    pub queued: bool,
    pub failure: Option<Failure>,
    pub problems: Vec<Finding>,
}

impl Status {
    pub fn of(config: &Config, session: &Session) -> Self {
        let (transcript, state, settings) = (session.transcript(), session.state(), &config.settings);
        let (policy, tokens) = (settings.policy(transcript.route()), transcript.meter.tokens());
        let automatic = settings.auto && ladder::governs(settings, &transcript);
        let rungs = Limits::of(&policy, &transcript, transcript.model()).filter(|_| automatic);
        let [awaited, ahead] = state.ladder.summarizing;
        // This one failure shows in the log, so it is still told after a restart.
        let fell_back =
            transcript.window().opening.filter(|opening| opening.kind == CheckpointKind::Fallback).map(|_| Failure {
                kind: Trouble::Fallback,
                cause:
                    "This window was opened with no summary, because summaries failed. Its checkpoint gives the cause."
                        .into(),
            });
        let failure = state.ladder.failure.clone().or(fell_back);
        let stuck = failure.as_ref().is_some_and(|failure| failure.kind == Trouble::Stuck);
        Self {
            tokens,
            window: transcript.context_window,
            rungs,
            strategy: policy.strategy,
            window_index: transcript.window().index,
            tiers: transcript.tiers,
            summarizing: awaited.or(ahead).map(|since| Summarizing { since, ahead: awaited.is_none() }),
            waiting: !transcript.is_running()
                && !stuck
                && awaited.is_none()
                && rungs.is_some_and(|rungs| tokens >= rungs.cut),
            queued: state.ladder.order.is_some(),
            failure,
            problems: doctor::examine(config, Some(&transcript))
                .into_iter()
                .filter(|finding| finding.level == Level::Warn)
                .collect(),
        }
    }
}
