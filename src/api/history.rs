//! The `/ctx` subcommands that reach into history.

use crate::error::Result;
use crate::runtime::session::Session;
use crate::runtime::{Engine, history};
use crate::search::{Hits, Search};

const HITS: usize = 20;

pub enum HistoryReply {
    Search(Hits),
}

pub async fn search(engine: &Engine, session: &Session, query: &str) -> Result<HistoryReply> {
    Ok(HistoryReply::Search(history::search(engine, session, Search::newest(query, 0, HITS)).await?))
}

pub async fn recall(_engine: &Engine, _session: &Session, pointer: &str) -> Result<HistoryReply> {
    Err(crate::error::Code::Invalid.because(crate::phrase::Phrase::NotUnderstood(format!("recall {pointer}"))))
}
