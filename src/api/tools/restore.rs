//! `tiered_restore`: the original of anything that was folded, spilled, evicted or cut.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Result};
use crate::plan::ResultRoom;
use crate::runtime::session::Session;
use crate::runtime::{Engine, history};
use crate::search::TextPage;
use crate::text;

#[derive(Deserialize, JsonSchema)]
pub struct Restore {
    /// An archive path, or log:<seq>
    path: String,
    /// Required with an archive path
    sha256: Option<String>,
    /// A range, such as 120-340
    lines: Option<String>,
    /// A page's next offset
    offset: Option<usize>,
    /// Return only matching lines
    query: Option<String>,
}

pub async fn run(
    engine: &Engine,
    session: &Session,
    Restore { path, sha256, lines, offset, query }: Restore,
) -> Result<String> {
    let mut whole = match (history::pointed_at(engine, session, &path).await?, sha256) {
        (Some(original), _) => original,
        (None, Some(sha256)) => history::archived(engine, path, sha256).await?,
        (None, None) => return Err(Code::Invalid.saying("An archive path needs the sha256 printed with it.")),
    };
    let offset = offset.unwrap_or(0);
    let bytes = ResultRoom::of(&engine.settings(), &session.transcript()).page;
    let lines = lines.filter(|lines| !text::is_blank(lines));
    match (query.filter(|query| !query.is_empty()), lines) {
        (Some(query), Some(lines)) => {
            let span = TextPage::span_of_lines(&whole, &lines)?;
            whole.truncate(span.end);
            history::matching_lines(whole, query, offset.max(span.start)).await
        }
        (Some(query), None) => history::matching_lines(whole, query, offset).await,
        (None, Some(lines)) => TextPage::of_lines(&whole, &lines, offset, bytes),
        (None, None) => Ok(TextPage::of(&whole, offset, bytes)?.with_closing_line()),
    }
}
