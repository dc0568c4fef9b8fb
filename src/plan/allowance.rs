//! How many tokens a summariser may write, its thinking included.

use crate::text::Measured;
use crate::transcript::{ASSUMED_WINDOW, Model};

/// What the stock engine allows.
const MOST_ALLOWANCE: Measured = Measured(65_536);
/// For a route that states none. A provider may refuse more, so more is asked for only after a cut-off reply.
const USUAL_ALLOWANCE: Measured = Measured(8192);
/// A summary needs this part of a small window, and never more than this.
const NEEDED_SHARE: f64 = 0.125;
const MOST_NEEDED: Measured = Measured(16_384);
/// Beside a part of the history, the allowance takes at most this much of the window.
const SHARE_BESIDE_PART: f64 = 0.25;
/// The rest of the window is left for error in the estimate of the prompt.
const WINDOW_FILL: f64 = 0.96;

#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    window: Measured,
    /// The route's own, which is never exceeded.
    stated: Option<Measured>,
    wanted: Measured,
}

impl Allowance {
    pub fn of(model: Model) -> Self {
        let window = model.window_less_margin(model.window.unwrap_or(ASSUMED_WINDOW));
        let wanted = model.max_tokens.unwrap_or(USUAL_ALLOWANCE).min(MOST_ALLOWANCE);
        Self { window, stated: model.max_tokens, wanted }
    }

    pub fn window(self) -> Measured {
        self.window
    }

    /// The least with which a request is worth making.
    pub fn needed(self) -> Measured {
        self.wanted.min(MOST_NEEDED).min(self.window.share(NEEDED_SHARE))
    }

    /// All the room that a prompt of this size leaves.
    pub fn beside(self, prompt: Measured) -> Measured {
        let room = self.window.share(WINDOW_FILL).saturating_sub(prompt);
        self.wanted.min(room).max(self.needed())
    }

    pub fn beside_part(self) -> Measured {
        self.wanted.min(self.window.share(SHARE_BESIDE_PART))
    }

    pub fn after_cut_off(self) -> Self {
        Self { wanted: self.stated.unwrap_or(self.wanted * 2).min(MOST_ALLOWANCE), ..self }
    }

    /// The window is smaller than the route says, and the allowance counts against it.
    pub fn after_overflow(self) -> Self {
        Self { wanted: (self.wanted / 2).max(self.needed()), ..self }
    }
}
