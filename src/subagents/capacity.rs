//! Waiting for a place in the host's pool of active subagents.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::error::{Code, Error, Result};
use crate::host::Pool;

/// In case the host frees a place without saying so.
const PROBE: Duration = Duration::from_secs(2);
/// The places that several wakes leave free, so that the parent can go on delegating.
const PARENTS_PLACES: usize = 1;
/// A woken child that holds its place for longer than this after its cut has been given other work.
const LONGEST_WAKE_TURN: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wake {
    /// From its admission to the end of its cut. The pool may not show it yet.
    Cutting,
    /// It keeps its place until it has answered the wake message.
    Answering { since: Instant },
}

/// The children of one parent that we have woken.
#[derive(Default)]
pub struct Wakes(HashMap<String, Wake>);

impl Wakes {
    /// Counts `child` as woken, unless that would take a place which is the parent's.
    pub fn admit(&mut self, child: &str, pool: &Pool, in_batch: bool) -> Result<()> {
        if let Some(size) = pool.size {
            let is_one_of_several = in_batch || self.load_pool(pool);
            let spared = if is_one_of_several && size > PARENTS_PLACES { PARENTS_PLACES } else { 0 };
            let arriving = self.0.iter().filter(|(id, wake)| **wake == Wake::Cutting && !pool.holders.contains(id));
            let taken = pool.holders.len() + arriving.count();
            if taken + spared >= size {
                let rest = if taken < size { ", and the rest is left to the parent" } else { "" };
                return Err(Code::Capacity.because(format!("{taken} of the host's {size} places are taken{rest}.")));
            }
        }
        self.0.insert(child.into(), Wake::Cutting);
        Ok(())
    }

    /// The child's cut is over, or it was not woken after all.
    pub fn cut_ended(&mut self, child: &str, woken: bool) {
        if woken {
            self.0.insert(child.into(), Wake::Answering { since: Instant::now() });
        } else {
            self.0.remove(child);
        }
    }

    /// Whether a wake of ours has a place, which will therefore come free.
    pub fn load_pool(&self, pool: &Pool) -> bool {
        self.0.iter().any(|(id, wake)| match wake {
            // Where the size is unknown every wake is admitted, and the host may yet refuse it.
            Wake::Cutting => pool.size.is_some() || pool.holders.contains(id),
            Wake::Answering { since } => pool.holders.contains(id) && since.elapsed() < LONGEST_WAKE_TURN,
        })
    }
}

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

    /// Returns when another attempt is worth making. The deadline runs from the first refusal that our own wakes had
    /// no part in.
    pub async fn after(&mut self, refusal: &Error, behind_own_wakes: bool) -> Result<()> {
        let deadline = self.deadline.unwrap_or_else(|| Instant::now() + self.timeout);
        self.deadline = (!behind_own_wakes).then_some(deadline);
        tokio::select! {
            biased;
            () = tokio::time::sleep_until(deadline), if !behind_own_wakes => Err(Code::CapacityTimeout.because(format!(
                "No place came free in {} ms, and no wake message was sent. {refusal}",
                self.timeout.as_millis()
            ))),
            Ok(()) = self.releases.changed() => Ok(()),
            () = tokio::time::sleep(PROBE) => Ok(()),
        }
    }
}
