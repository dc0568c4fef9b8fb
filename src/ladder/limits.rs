//! Where the rungs stand for one session and model.

use crate::checkpoint::Budget;
use crate::checkpoint::summary::ASSUMED_WINDOW;
use crate::host::Model;
use crate::settings::{Policy, Strategy};
use crate::text::{Tokens, share};
use crate::transcript::{EngineState, Transcript};

/// The rest of the usable window is left for error in the estimate of the newest step.
const FULL_RATIO: f64 = 0.96;
/// How far past the cut line the agent may work while a summary is finished or notes are written.
const PATIENCE: f64 = 1.15;

/// In the provider's tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Limits {
    pub remind: Tokens,
    pub evict: Tokens,
    pub cut: Tokens,
    pub usable: Tokens,
    /// Below this, a cut that is due may wait a step.
    #[serde(skip)]
    pub patient: Tokens,
    /// From here, something has to go.
    #[serde(skip)]
    pub full: Tokens,
}

impl Limits {
    /// `None` when neither the model nor the settings give a size.
    pub fn new(policy: &Policy, model: Model, engine: Option<&EngineState>) -> Option<Self> {
        let window = model.window.or(policy.budget_tokens.map(|budget| 4 * budget))?;
        let allowance = model.max_tokens.unwrap_or(0);
        let usable = window - allowance.min(window / 2);
        let defaults = Policy::default();
        let (ratio, default_ratio, remind_ratio) = match policy.strategy {
            Strategy::Summary => (policy.threshold_ratio, defaults.threshold_ratio, 0.70),
            Strategy::Rollover => (policy.overflow_threshold_ratio, defaults.overflow_threshold_ratio, 0.75),
        };
        let mut full = share(usable, FULL_RATIO);
        if let Some(&EngineState::Unheld { ratio, headroom }) = engine {
            let by_headroom = window.checked_sub(allowance + headroom).filter(|&line| headroom > 0 && line > 0);
            full = full.min(share(share(window, ratio).min(by_headroom.unwrap_or(window)), FULL_RATIO));
        }
        let by_headroom = policy.headroom_tokens.map(|headroom| usable - headroom.min(usable / 2));
        let cut =
            [by_headroom, policy.budget_tokens].into_iter().flatten().fold(share(usable, ratio).min(full), Tokens::min);
        let lowered = (cut as f64 / share(usable, default_ratio).max(1) as f64).min(1.0);
        let rung = |set: Option<f64>, default: f64| share(usable, set.unwrap_or(default * lowered)).min(cut);
        Some(Self {
            remind: rung(policy.reminder_threshold_ratio, remind_ratio),
            evict: rung(policy.evict_threshold_ratio, 0.80),
            cut,
            usable,
            patient: share(cut, PATIENCE).min(full),
            full,
        })
    }

    pub fn of(policy: &Policy, transcript: &Transcript, model: Model) -> Option<Self> {
        Self::new(policy, model, transcript.live.as_ref().map(|live| &live.engine))
    }
}

/// The same in estimated tokens, which is what items are measured in.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub fixed: Tokens,
    /// The messages that the next step adds.
    pub incoming: Tokens,
    pub line: Tokens,
    pub full: Tokens,
}

impl Room {
    pub fn new(transcript: &Transcript, limits: Option<Limits>, incoming: Tokens) -> Self {
        let (line, full) =
            limits.map_or((share(ASSUMED_WINDOW, 0.8), ASSUMED_WINDOW), |limits| (limits.cut, limits.full));
        let estimated = |tokens| share(tokens, 1.0 / transcript.meter.caution());
        Self { fixed: transcript.fixed_tokens(), incoming, line: estimated(line), full: estimated(full) }
    }

    /// Between the fixed part and the cut line.
    pub fn free(&self) -> Tokens {
        self.line.saturating_sub(self.fixed)
    }

    pub fn budget(&self) -> Budget {
        // A prompt that cannot fit at all is clipped by a later cut, so nothing is given up for it here.
        let space = self.full.checked_sub(self.fixed + self.incoming);
        Budget::of(self.free()).within(space.unwrap_or(Tokens::MAX))
    }
}
