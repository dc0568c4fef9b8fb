//! Summarising in the background before the cut line, so that the agent does not wait at it.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::cut;
use super::limits::Limits;
use super::state::Trouble;
use crate::checkpoint::summary::Summary;
use crate::engine::Engine;
use crate::error::Result;
use crate::session::Session;
use crate::text::{Tokens, share};
use crate::transcript::{Seq, Transcript};

/// The agent should be able to work this many average steps while the summary is written.
const LEAD_STEPS: f64 = 12.0;
/// All that is done meanwhile stays as the tail, so the lead is at least a useful tail and at most a part of the room.
const LEAST_LEAD: Tokens = 4000;
const MOST_LEAD: f64 = 0.2;

/// Dropping this cancels the request.
pub struct Ahead {
    pub through: Seq,
    /// The summary holds only while nothing on the surface has been replaced.
    pub generation: usize,
    result: oneshot::Receiver<Result<Summary>>,
    _running: DropGuard,
}

impl Ahead {
    pub fn is_ready(&self) -> bool {
        !self.result.is_empty()
    }

    pub async fn summary(self) -> Option<Summary> {
        self.result.await.ok()?.ok()
    }
}

/// The prompt size from which a summary is started. As late as will do: a session that ends first has paid for nothing,
/// and the agent may also work past the cut line while it waits.
pub fn line(transcript: &Transcript, limits: &Limits) -> Tokens {
    let room = limits.cut.saturating_sub(transcript.fixed_tokens());
    let lead = share(transcript.meter.growth(), LEAD_STEPS).saturating_sub(limits.patient - limits.cut);
    limits.cut - lead.max(LEAST_LEAD).min(share(room, MOST_LEAD))
}

pub fn start(engine: &Arc<Engine>, session: &Arc<Session>, through: Seq, generation: usize) -> Ahead {
    let (cancel, (sender, result)) = (CancellationToken::new(), oneshot::channel());
    let (engine, session, cancelled) = (engine.clone(), session.clone(), cancel.clone());
    tokio::spawn(cancelled.run_until_cancelled_owned(async move {
        let summary = cut::summarise(&engine, &session, through, None, true).await;
        if let Err(error) = &summary {
            session.update(|state| state.ladder.fail(Trouble::Summary, &error.message));
        }
        sender.send(summary).ok();
    }));
    Ahead { through, generation, result, _running: cancel.drop_guard() }
}
