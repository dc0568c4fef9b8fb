//! One pass of the ladder, before one request: how full the window is, and which rungs have had their turn.

use super::{Action, Limits, Room};
use crate::settings::{Settings, Strategy};
use crate::text::{Estimated, Measured};
use crate::transcript::Transcript;

/// After the provider refuses a prompt, whatever our count says, the next try is at most this part of it.
const AFTER_OVERFLOW: f64 = 0.75;
/// A cut is pointless if the window reopens above this part of the cut line.
pub(super) const STUCK_RATIO: f64 = 0.9;
/// The agent should be able to work this many average steps while a summary is written ahead.
const LEAD_STEPS: f64 = 12.0;
/// All that is done meanwhile stays as the tail, so the lead is at least a useful tail and at most a part of the room.
const LEAST_LEAD: Measured = Measured(4000);
const MOST_LEAD: f64 = 0.2;

/// The coming prompt, beside its limits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gauge {
    pub tokens: Measured,
    pub limits: Limits,
    /// The prompt size from which a summary is started ahead.
    pub ahead_line: Measured,
}

/// Each has one turn in a pass, in this order, so every pass ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rung {
    Evict,
    SummariseAhead,
    UseAhead,
    ReportNoRoom,
    Page,
    Last,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    strategy: Strategy,
    room: Room,
    /// `None` when the provider has refused the prompt, whatever our count says.
    gauge: Option<Gauge>,
    latest_rung: Option<Rung>,
}

impl Step {
    pub fn before_request(transcript: &Transcript, strategy: Strategy, limits: Limits, incoming: Estimated) -> Self {
        let meter = transcript.meter();
        let tokens = meter.tokens() + meter.scale().cautious().measure(incoming);
        let gauge = Gauge { tokens, limits, ahead_line: ahead_line(transcript, limits) };
        Self { strategy, room: Room::new(transcript, Some(limits), incoming), gauge: Some(gauge), latest_rung: None }
    }

    pub fn after_refusal(transcript: &Transcript, settings: &Settings) -> Self {
        let mut room = Room::at_rest(settings, transcript);
        let refused_history = transcript.meter().estimated() - room.fixed;
        room.full = room.full.min(room.fixed + refused_history.share(AFTER_OVERFLOW));
        room.line = room.line.min(room.full);
        Self { strategy: settings.policy(transcript.route()).strategy, room, gauge: None, latest_rung: None }
    }

    pub fn room(&self) -> Room {
        self.room
    }

    /// Notes that an action is being carried out, so that the next decision goes on from there.
    pub fn taking(&mut self, action: &Action) {
        self.latest_rung = Some(match action {
            Action::Evict(_) => Rung::Evict,
            Action::SummariseAhead { .. } => Rung::SummariseAhead,
            Action::DropAhead | Action::CutWithAhead { .. } => Rung::UseAhead,
            Action::ReportNoRoom { .. } => Rung::ReportNoRoom,
            Action::Page(_) => Rung::Page,
            Action::Proceed | Action::Remind(_) | Action::Cut { .. } => Rung::Last,
        });
    }

    pub(super) fn strategy(&self) -> Strategy {
        self.strategy
    }

    pub(super) fn gauge(&self) -> Option<Gauge> {
        self.gauge
    }

    pub(super) fn is_open(&self, rung: Rung) -> bool {
        self.latest_rung < Some(rung)
    }
}

/// As late as will do: a session that ends first has paid for nothing, and the agent may also work past the cut line
/// while it waits.
fn ahead_line(transcript: &Transcript, limits: Limits) -> Measured {
    let scale = transcript.meter().scale().cautious();
    let room = limits.cut.saturating_sub(scale.measure(transcript.fixed_tokens()));
    let while_written = scale.measure(transcript.meter().growth()).share(LEAD_STEPS);
    let lead = while_written.saturating_sub(limits.patient - limits.cut);
    limits.cut - lead.max(LEAST_LEAD).min(room.share(MOST_LEAD))
}
