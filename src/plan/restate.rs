//! The host's standing messages that a cut took out, and that the host will not say again in time.

use crate::format::Seq;
use crate::transcript::{Author, Surface, Transcript};

/// The host decides whether to send its runtime context before our cut, so it does not notice that the cut took it.
pub fn before_a_step(transcript: &Transcript) -> Option<Seq> {
    let latest = transcript.items().iter().rfind(|item| item.author() == Some(Author::Runtime))?;
    transcript.surface().position(latest.seq).is_none().then_some(latest.seq)
}

/// The host repeats its messages only before a step, and a refused request is sent again within its step.
pub fn within_a_step(before: &Surface, after: &Surface) -> Vec<Seq> {
    let by = |author| before.iter().filter(move |item| item.author() == Some(author)).map(|item| item.seq);
    let is_removed = |seq: &Seq| after.position(*seq).is_none();
    let mut removed = Vec::new();
    // Later instructions amend earlier ones, so they keep their order.
    if by(Author::Instructions).any(|seq| is_removed(&seq)) {
        removed.extend(by(Author::Instructions));
    }
    removed.extend(by(Author::Skills).next_back().filter(is_removed));
    removed.extend(by(Author::Runtime).next_back().filter(is_removed));
    removed
}
