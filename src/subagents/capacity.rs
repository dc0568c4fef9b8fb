//! Waiting for a place in the host's pool of active subagents.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::error::{Code, Error, Result};

/// In case the host frees a place without saying so.
const PROBE: Duration = Duration::from_secs(2);

pub struct CapacityWait {
    releases: watch::Receiver<()>,
    timeout: Duration,
    deadline: Option<Instant>,
}

impl CapacityWait {
    /// Make this before the first attempt: a release that comes while an attempt is being refused is then not missed.
    pub fn new(releases: watch::Receiver<()>, timeout: Duration) -> Self {
        Self { releases, timeout, deadline: None }
    }

    /// Returns when another attempt is worth making. The deadline runs from the first refusal.
    pub async fn after(&mut self, refusal: &Error) -> Result<()> {
        let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + self.timeout);
        tokio::select! {
            biased;
            () = tokio::time::sleep_until(deadline) => Err(Code::CapacityTimeout.because(format!(
                "No place came free in {} ms, and no wake message was sent. The host said: {refusal}",
                self.timeout.as_millis()
            ))),
            Ok(()) = self.releases.changed() => Ok(()),
            () = tokio::time::sleep(PROBE) => Ok(()),
        }
    }
}
