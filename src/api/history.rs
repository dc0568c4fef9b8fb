//! The `/ctx` subcommands that reach into history.

use crate::error::Result;
use crate::runtime::session::Session;
use crate::runtime::{Engine, history};
use crate::search::{Hits, Search, TextPage};

const HITS: usize = 20;

pub enum HistoryReply {
    Search(Hits),
    Recalled,
}

pub async fn search(engine: &Engine, session: &Session, query: &str) -> Result<HistoryReply> {
    let wanted = Search::everywhere(session.id(), query, 0, HITS);
    Ok(HistoryReply::Search(history::search(engine, session, wanted).await?))
}

/// The host logs the command when it succeeds, and the next step finds it there.
pub async fn recall(engine: &Engine, session: &Session, input: &str) -> Result<HistoryReply> {
    session.transcript().check_writable()?;
    history::recalled(engine, session, input, TextPage::FOR_MODEL).await?;
    Ok(HistoryReply::Recalled)
}
