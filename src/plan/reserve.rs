//! How much of the window is kept free for the answer.

use crate::text::Measured;
use crate::transcript::Model;

/// Kept free on a route that names no allowance.
const UNNAMED_ALLOWANCE: Measured = Measured(8192);
/// An allowance that leaves less than this for history, and less than it takes itself, is taken for a ceiling which the
/// server lowers to fit. A server that insists on it refuses a prompt instead, and that is recovered from.
const LEAST_HISTORY: Measured = Measured(12_000);
/// An answer then keeps this part of what the fixed prompt leaves, which also holds a summary of the cached prompt.
const ANSWER_SHARE: f64 = 0.25;
const SHORT_ANSWER: Measured = Measured(1024);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reserve {
    /// The largest prompt that leaves the answer its room.
    pub usable: Measured,
    /// If the allowance had to give way to history: the largest prompt that leaves room for a short answer.
    pub brim: Option<Measured>,
}

impl Reserve {
    /// For prompts that begin with `fixed` tokens which no cut removes.
    pub fn new(window: Measured, model: Model, fixed: Measured) -> Self {
        let window = model.window_less_margin(window);
        let wanted = model.max_tokens.unwrap_or(UNNAMED_ALLOWANCE).min(window / 2);
        let room = window.saturating_sub(fixed);
        let least = room.share(ANSWER_SHARE).max(SHORT_ANSWER);
        let history = room.saturating_sub(wanted);
        let kept = if history >= LEAST_HISTORY.min(wanted) { wanted } else { least.min(wanted) };
        let brim = (kept < wanted).then(|| window - SHORT_ANSWER);
        Self { usable: window - kept, brim }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(window: usize, max_tokens: Option<usize>, margin: usize) -> (usize, Option<usize>) {
        let model = Model { window: None, max_tokens: max_tokens.map(Measured), margin: Measured(margin) };
        let Reserve { usable, brim } = Reserve::new(Measured(window), model, Measured(8000));
        (usable.0, brim.map(|brim| brim.0))
    }

    #[test]
    fn an_allowance_is_kept_free_while_it_leaves_room_for_history() {
        assert_eq!(limits(128_000, Some(8000), 0), (120_000, None));
        assert_eq!(limits(40_000, Some(18_000), 0), (22_000, None));
        assert_eq!(limits(16_000, Some(4000), 0), (12_000, None));
    }

    #[test]
    fn in_a_small_window_it_gives_way_down_to_a_part_of_the_room() {
        assert_eq!(limits(32_000, Some(16_384), 0), (26_000, Some(30_976)));
        assert_eq!(limits(20_000, Some(16_384), 0), (17_000, Some(18_976)));
        assert_eq!(limits(9000, Some(256_000), 0), (7976, Some(7976)));
    }

    #[test]
    fn a_route_with_no_allowance_still_gets_room_to_answer_beside_its_margin() {
        assert_eq!(limits(64_000, None, 4096), (51_712, None));
    }
}
