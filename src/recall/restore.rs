//! `tiered_restore`: the original of anything that was folded, spilled, evicted or cut.

use std::sync::Arc;

use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::marker::{Archived, onward, page_end};
use super::search::pattern;
use super::{Archive, Page};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::session::Session;
use crate::text;
use crate::transcript::{Item, Seq};

const MATCH_BYTES: usize = 400;

#[derive(Deserialize)]
pub struct Restore {
    path: String,
    sha256: Option<String>,
    offset: Option<usize>,
    query: Option<String>,
}

pub async fn restore(
    engine: &Engine,
    session: &Session,
    Restore { path, sha256, offset, query }: Restore,
) -> Result<String> {
    let whole = if let Some(seq) = path.trim().strip_prefix("log:") {
        let seq = seq.trim().parse().map_err(|_| Code::Invalid.because("A log address is log: and a whole number."))?;
        original(engine, session, seq).await?
    } else {
        let sha256 =
            sha256.ok_or_else(|| Code::Invalid.because("An archive path needs the sha256 printed with it."))?;
        let config = engine.config();
        spawn_blocking(move || config.archive.read(&path, &sha256)).await??
    };
    let offset = offset.unwrap_or(0);
    if let Some(query) = query.filter(|query| !query.is_empty()) {
        return spawn_blocking(move || matching_lines(&whole, &query, offset)).await?;
    }
    let page = Page::of(&whole, offset, Page::FOR_MODEL)?;
    Ok(format!("{}{}", page.text, page_end(&page)))
}

/// An event's text as it first was.
pub async fn original(engine: &Engine, session: &Session, seq: Seq) -> Result<String> {
    let item: Arc<Item> = {
        let transcript = session.transcript();
        let missing = || Code::Missing.because(format!("This session's log has no message or result at {seq}."));
        transcript.original(transcript.item(seq).ok_or_else(missing)?).clone()
    };
    let config = engine.config();
    spawn_blocking(move || first_text(&config.archive, &item)).await?
}

fn first_text(archive: &Archive, item: &Item) -> Result<String> {
    match item.outcome().and_then(|_| Archived::parse(&item.text)) {
        Some(Archived { path, sha256, .. }) => archive.read(path, sha256),
        None => Ok(item.whole().into_owned()),
    }
}

fn matching_lines(whole: &str, query: &str, offset: usize) -> Result<String> {
    let pattern = pattern(query)?;
    let (mut from, mut counted, mut number) = (Page::start(whole, offset)?, 0, 1);
    let mut out = String::new();
    while let Some(found) = pattern.find_at(whole, from) {
        if out.len() + 2 * MATCH_BYTES > Page::FOR_MODEL {
            return Ok(format!("{out}[more lines match; {}]", onward(Some(from))));
        }
        let start = whole[..found.start()].rfind('\n').map_or(0, |at| at + 1);
        let end = whole[found.end()..].find('\n').map_or(whole.len(), |at| found.end() + at);
        number += whole[counted..start].matches('\n').count();
        let (shown_at, shown) = text::around(&whole[start..end], found.start() - start, MATCH_BYTES);
        out += &format!("line {number}, offset {}: {shown}\n", start + shown_at);
        (from, counted) = (end, start);
    }
    Ok(if out.is_empty() {
        format!("No line holds {:?}.", text::line(query, 100))
    } else {
        format!("{out}[{}]", onward(None))
    })
}
