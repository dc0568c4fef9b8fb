//! Where the rungs stand for one session and model.

use crate::brief::checkpoint::Space;
use crate::settings::{Policy, Settings, Strategy};
use crate::text::{Estimated, Measured};
use crate::transcript::{ASSUMED_WINDOW, EngineState, Model, Transcript};

/// The rest of the usable window is left for error in the estimate of the newest step.
const FULL_RATIO: f64 = 0.96;
/// How far past the cut line the agent may work while a summary is finished or notes are written.
const PATIENCE: f64 = 1.15;
/// The defaults of the plugins that this one replaces, as parts of the usable window.
const REMIND_BEFORE_SUMMARY: f64 = 0.70;
const REMIND_BEFORE_ROLLOVER: f64 = 0.75;
const EVICT_RATIO: f64 = 0.80;
/// A model that states no window is taken to hold this many of the budget that the user gave it.
const BUDGETS_PER_WINDOW: usize = 4;
/// Where nothing gives a cut line, a checkpoint is sized as if it stood at this part of the assumed window.
const ASSUMED_CUT_RATIO: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Limits {
    pub remind: Measured,
    pub evict: Measured,
    pub cut: Measured,
    /// The window less the output allowance.
    pub usable: Measured,
    /// Below this, a cut that is due may wait a step.
    #[serde(skip)]
    pub patient: Measured,
    /// From here, something has to go.
    #[serde(skip)]
    pub full: Measured,
}

impl Limits {
    /// `None` when neither the model nor the settings give a size.
    pub fn new(policy: &Policy, model: Model, engine: Option<&EngineState>) -> Option<Self> {
        let window = model.window.or(policy.budget_tokens.map(|budget| budget * BUDGETS_PER_WINDOW))?;
        let allowance = model.max_tokens.unwrap_or_default();
        let usable = window - allowance.min(window / 2);
        let full = stock_line(engine, window, allowance).map_or(usable, |line| line.min(usable)).share(FULL_RATIO);

        let by_ratio = usable.share(cut_ratio(policy, policy.strategy));
        let by_headroom = policy.headroom_tokens.map(|headroom| usable - headroom.min(usable / 2));
        let cut = [Some(by_ratio), by_headroom, policy.budget_tokens].into_iter().flatten().fold(full, Measured::min);

        // A rung that is not set comes down with the cut line.
        let default_cut = usable.share(cut_ratio(&Policy::default(), policy.strategy));
        let lowered = cut.part_of(default_cut).min(1.0);
        let rung = |set: Option<f64>, default: f64| usable.share(set.unwrap_or(default * lowered)).min(cut);
        let remind_ratio = match policy.strategy {
            Strategy::Summary => REMIND_BEFORE_SUMMARY,
            Strategy::Rollover => REMIND_BEFORE_ROLLOVER,
        };
        Some(Self {
            remind: rung(policy.reminder_threshold_ratio, remind_ratio),
            evict: rung(policy.evict_threshold_ratio, EVICT_RATIO),
            cut,
            usable,
            patient: cut.share(PATIENCE).min(full),
            full,
        })
    }

    /// For the model of the session's latest request.
    pub fn in_force(settings: &Settings, transcript: &Transcript) -> Option<Self> {
        Self::new(&settings.policy(transcript.route()), transcript.model(), transcript.engine())
    }
}

fn cut_ratio(policy: &Policy, strategy: Strategy) -> f64 {
    match strategy {
        Strategy::Summary => policy.threshold_ratio,
        Strategy::Rollover => policy.overflow_threshold_ratio,
    }
}

/// Where the stock engine cuts, if its trigger is not in our hands.
fn stock_line(engine: Option<&EngineState>, window: Measured, allowance: Measured) -> Option<Measured> {
    let &EngineState::Unheld { ratio, headroom } = engine? else { return None };
    let by_headroom = window.saturating_sub(allowance + headroom);
    let has_headroom_line = headroom > Measured::ZERO && by_headroom > Measured::ZERO;
    Some(if has_headroom_line { window.share(ratio).min(by_headroom) } else { window.share(ratio) })
}

/// The limits in the unit that items are counted in.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub fixed: Estimated,
    /// The messages that the next step adds.
    pub incoming: Estimated,
    pub line: Estimated,
    pub full: Estimated,
}

impl Room {
    pub fn new(transcript: &Transcript, limits: Option<Limits>, incoming: Estimated) -> Self {
        let scale = transcript.meter().scale().cautious();
        let line = limits.map_or(ASSUMED_WINDOW.share(ASSUMED_CUT_RATIO), |limits| limits.cut);
        let full = limits.map_or(ASSUMED_WINDOW, |limits| limits.full);
        Self { fixed: transcript.fixed_tokens(), incoming, line: scale.estimate(line), full: scale.estimate(full) }
    }

    /// The room of a session between steps.
    pub fn at_rest(settings: &Settings, transcript: &Transcript) -> Self {
        Self::new(transcript, Limits::in_force(settings, transcript), Estimated::ZERO)
    }

    /// Between the fixed part and the cut line.
    pub fn free(&self) -> Estimated {
        self.line.saturating_sub(self.fixed)
    }

    pub fn space(&self) -> Space {
        // A prompt that cannot fit at all is clipped by a later cut, so nothing is given up for it here.
        Space { free: self.free(), most: self.full.checked_sub(self.fixed + self.incoming) }
    }
}
