//! How long one summary request may take.

use std::time::Duration;

use crate::transcript::{Item, Kind, Transcript};

/// A model that thinks at length needs minutes; a looping one never ends.
pub const DEADLINE: Duration = Duration::from_secs(300);
const LEAST_SILENCE: Duration = Duration::from_secs(60);
/// Some models think unseen, and some gateways send a reply only when it is whole.
const SILENCE_PER_SLOWEST_REPLY: u32 = 3;
const RECENT_ITEMS: usize = 200;

/// How long the session's own model may send nothing, for a prompt that it has cached, while someone waits.
pub fn longest_silence(transcript: &Transcript) -> Duration {
    let recent = transcript.items().windows(2).rev().take(RECENT_ITEMS);
    let slowest = recent.filter_map(|pair| time_to_reply(&pair[0], &pair[1])).max().unwrap_or_default();
    slowest.saturating_mul(SILENCE_PER_SLOWEST_REPLY).clamp(LEAST_SILENCE, DEADLINE)
}

fn time_to_reply(before: &Item, item: &Item) -> Option<Duration> {
    matches!(item.kind, Kind::Reply { .. }).then(|| Duration::from_millis(item.time.saturating_sub(before.time)))
}
