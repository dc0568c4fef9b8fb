//! `tiered_restore`: the original of anything that was folded, spilled, evicted or cut.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Result};
use crate::runtime::session::Session;
use crate::runtime::{Engine, history};
use crate::search::TextPage;

#[derive(Deserialize, JsonSchema)]
pub struct Restore {
    /// An archive path, or log:<seq>
    path: String,
    /// Required with an archive path
    sha256: Option<String>,
    offset: Option<usize>,
    /// Return only matching lines
    query: Option<String>,
}

pub async fn run(
    engine: &Engine,
    session: &Session,
    Restore { path, sha256, offset, query }: Restore,
) -> Result<String> {
    let whole = match (history::pointed_at(engine, session, &path).await?, sha256) {
        (Some(original), _) => original,
        (None, Some(sha256)) => history::archived(engine, path, sha256).await?,
        (None, None) => return Err(Code::Invalid.saying("An archive path needs the sha256 printed with it.")),
    };
    let offset = offset.unwrap_or(0);
    match query.filter(|query| !query.is_empty()) {
        Some(query) => history::matching_lines(whole, query, offset).await,
        None => Ok(TextPage::of(&whole, offset, TextPage::FOR_MODEL)?.with_closing_line()),
    }
}
