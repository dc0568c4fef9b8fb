//! The way out when the newest step alone is too large: its results are shortened in place, each with a pointer.

use super::preview::preview;
use crate::host::Rewrite;
use crate::recall::marker;
use crate::text::{Tokens, bytes_in};
use crate::transcript::Transcript;

/// The first look that every result gets, however many there are.
const LEAST_TOKENS: Tokens = 200;
const MARK_TOKENS: Tokens = 50;

/// Rewrites that take about `excess` tokens out of the unseen results, from the largest down.
pub fn page(transcript: &Transcript, excess: Tokens) -> Vec<Rewrite> {
    let unseen = &transcript.surface[transcript.unseen_start()..];
    let mut results: Vec<_> = unseen.iter().filter(|item| item.outcome().is_some() && item.media == 0).collect();
    results.sort_by_key(|item| item.tokens);
    let mut left = results.iter().map(|item| item.tokens).sum::<Tokens>().saturating_sub(excess);
    let mut rewrites = Vec::new();
    for (index, item) in results.iter().enumerate() {
        let allowed = (left / (results.len() - index)).max(LEAST_TOKENS);
        left = left.saturating_sub(allowed.min(item.tokens));
        if item.tokens > allowed + MARK_TOKENS {
            let text =
                preview(&item.text, bytes_in(allowed - MARK_TOKENS)) + &marker::paged(transcript.original(item).seq);
            rewrites.push(Rewrite { seq: item.seq, text });
        }
    }
    rewrites
}
