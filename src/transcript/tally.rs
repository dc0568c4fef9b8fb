//! What each tier has done in a session, counted from the marks that it leaves in the log.

use serde::Serialize;

use crate::text::Tokens;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub runs: usize,
    pub saved_tokens: Tokens,
}

impl Tally {
    pub(super) fn add(&mut self, runs: usize, before: Tokens, after: Tokens) {
        self.runs += runs;
        self.saved_tokens += before.saturating_sub(after);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tiers {
    pub fold: Tally,
    pub spill: Tally,
    pub evict: Tally,
    pub cut: Tally,
}
