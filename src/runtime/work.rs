//! Asking the host what it is running for a session.

use super::Engine;
use super::session::Session;
use crate::brief::Work;

/// A list that the host cannot give is left empty: a full window is worse than a shorter checkpoint.
pub async fn of(engine: &Engine, session: &Session) -> Work {
    // To list children the host reads every stored session's header, which a batch of subagents would repeat.
    let is_leaf = session.transcript().header().subagent && !session.transcript().ledger().has_delegated;
    let children = async { if is_leaf { Ok(Vec::new()) } else { engine.host().children(session.id()).await } };
    let (children, jobs) = tokio::join!(children, engine.host().jobs(session.id()));
    Work { children: children.unwrap_or_default(), jobs: jobs.unwrap_or_default() }
}
