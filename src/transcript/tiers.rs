//! What each tier has done in a session, counted from the marks that it leaves in the log.

use serde::Serialize;

use super::Item;
use crate::format::marker::{self, Shortening};
use crate::text::{Estimated, Measured};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Tally<Tokens> {
    pub runs: usize,
    pub saved_tokens: Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tiers {
    pub fold: Tally<Estimated>,
    pub spill: Tally<Estimated>,
    pub evict: Tally<Estimated>,
    pub cut: Tally<Measured>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TierCounter {
    tiers: Tiers,
    /// All that is evicted between two replies is one run.
    is_evicting: bool,
}

impl TierCounter {
    pub fn tiers(&self) -> Tiers {
        self.tiers
    }

    pub fn appended(&mut self, result: &Item) {
        // A result that only quotes a footer is sent whole, with a footer of its own.
        let Some(footer) = result.footer().filter(|footer| footer.bytes > result.text.len()) else { return };
        let tally = match footer.shortening {
            Shortening::Folded => &mut self.tiers.fold,
            Shortening::Spilled => &mut self.tiers.spill,
        };
        tally.runs += 1;
        tally.saved_tokens += Estimated::of_bytes(footer.bytes).saturating_sub(result.tokens);
    }

    pub fn replaced(&mut self, removed: Estimated, stand_in: &Item) {
        let saved = removed.saturating_sub(stand_in.tokens);
        if marker::is_evicted(&stand_in.text) {
            self.tiers.evict.runs += usize::from(!self.is_evicting);
            self.tiers.evict.saved_tokens += saved;
            self.is_evicting = true;
        } else if marker::is_paged(&stand_in.text) {
            self.tiers.spill.runs += 1;
            self.tiers.spill.saved_tokens += saved;
        }
    }

    pub fn cut(&mut self, before: Measured, after: Measured) {
        self.tiers.cut.runs += 1;
        self.tiers.cut.saved_tokens += before.saturating_sub(after);
    }

    pub fn replied(&mut self) {
        self.is_evicting = false;
    }
}
