//! Reading back whatever left the window: from the archive, or from a session's own log.

mod reach;

pub use reach::{MAX_PREDECESSORS, locate, predecessor, readable};

use super::session::Session;
use super::{Engine, files};
use crate::error::{Code, Result};
use crate::format::{Notice, Seq};
use crate::phrase::HistoryPhrase;
use crate::search::{self, Hits, Search};
use crate::transcript::Message;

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
    let Some(place) = locate(engine, session, address).await? else { return Ok(None) };
    original(engine, &place.session, place.seq).await.map(Some)
}

/// An event's text as it first was.
pub async fn original(engine: &Engine, session: &Session, seq: Seq) -> Result<String> {
    let transcript = session.transcript();
    let item = transcript.original(
        transcript.item(seq).ok_or(Code::Missing.because(HistoryPhrase::NoSuchEvent(transcript.position(seq))))?,
    );
    match item.footer() {
        Some(footer) => archived(engine, footer.path.into(), footer.sha256.into()).await,
        None => Ok(item.whole().into_owned()),
    }
}

pub async fn archived(engine: &Engine, path: String, sha256: String) -> Result<String> {
    let archive = engine.archive();
    files::off_thread(move || archive.read(&path, &sha256)).await?
}
