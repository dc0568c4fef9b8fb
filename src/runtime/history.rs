//! Reading back whatever left the window: from the archive, or from a session's own log.

use std::sync::Arc;

use super::session::Session;
use super::{Engine, files, subagents};
use crate::error::{Code, Result};
use crate::format::{Notice, Seq, pointer};
use crate::phrase::HistoryPhrase;
use crate::search::{self, Hits, Search};
use crate::transcript::Message;

/// How many handoffs back a lookup reaches.
pub const MAX_PREDECESSORS: usize = 20;

pub async fn search(engine: &Engine, session: &Session, wanted: Search) -> Result<Hits> {
    let transcript = session.transcript();
    let archive = engine.archive();
    files::off_thread(move || search::search(&transcript, &wanted, &|path| archive.peek(path))).await?
}

pub async fn matching_lines(whole: String, query: String, offset: usize) -> Result<String> {
    files::off_thread(move || search::matching_lines(&whole, &query, offset)).await?
}

/// What history adds to the coming step.
pub async fn notices_for_step(_engine: &Engine, _session: &Session, _arriving: &[&Message]) -> Vec<Notice> {
    Vec::new()
}

/// The original text at a log address. `None` if `address` is no log address at all.
pub async fn pointed_at(engine: &Engine, session: &Session, address: &str) -> Result<Option<String>> {
    match pointer::parse(address) {
        Some(Ok(seq)) => original(engine, session, seq).await.map(Some),
        Some(Err(_)) => Err(Code::Invalid.saying("A log address is log: and a whole number.")),
        None => Ok(None),
    }
}

/// An event's text as it first was.
pub async fn original(engine: &Engine, session: &Session, seq: Seq) -> Result<String> {
    let transcript = session.transcript();
    let item = transcript.original(transcript.item(seq).ok_or(Code::Missing.because(HistoryPhrase::NoSuchEvent(seq)))?);
    match item.footer() {
        Some(footer) => archived(engine, footer.path.into(), footer.sha256.into()).await,
        None => Ok(item.whole().into_owned()),
    }
}

pub async fn archived(engine: &Engine, path: String, sha256: String) -> Result<String> {
    let archive = engine.archive();
    files::off_thread(move || archive.read(&path, &sha256)).await?
}

/// The session that handed off to this one, if the host can still read it.
pub async fn predecessor(engine: &Engine, session: &Session) -> Option<Arc<Session>> {
    let id = session.transcript().ledger().predecessor.clone()?;
    engine.session(&id).await.ok()
}

/// The session that `id` names, if the caller may read it.
pub async fn readable(engine: &Engine, caller: &Arc<Session>, id: &str) -> Result<Arc<Session>> {
    let mut session = caller.clone();
    for _ in 0..=MAX_PREDECESSORS {
        if session.id() == id {
            return Ok(session);
        }
        let Some(earlier) = predecessor(engine, &session).await else { break };
        session = earlier;
    }
    let child = subagents::find(engine, caller, id).await.map_err(|error| {
        let advice = "session_id takes a direct subagent, or a session that handed off to this one.";
        error.code.saying(format!("{error} {advice}"))
    })?;
    engine.session(&child.id).await
}
