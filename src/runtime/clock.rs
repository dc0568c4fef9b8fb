//! The two kinds of time that the core is told.

use std::time::{Duration, UNIX_EPOCH};

use tokio::time::Instant;

/// The time of day, as logs and the page have it.
pub fn epoch_millis() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// A clock that never goes back, for intervals.
pub struct Uptime(Instant);

impl Uptime {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn now(&self) -> Duration {
        self.0.elapsed()
    }
}
