//! Literal, case-insensitive search of a session's whole history, spilled output included.

use std::collections::HashSet;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use serde::Serialize;

mod lines;
mod page;

pub use lines::matching_lines;
pub use page::TextPage;

use crate::error::{Code, Result};
use crate::format::Seq;
use crate::format::checkpoint::Reading;
use crate::format::tool::Tool;
use crate::phrase::HistoryPhrase;
use crate::text;
use crate::transcript::{Call, Item, Kind, Role, Transcript};

const MAX_QUERY_CHARS: usize = 2000;
const SNIPPET_BYTES: usize = 300;
const OPENING_BYTES: usize = 500;

pub struct Search {
    /// With none, every event in range is a hit.
    pub query: Option<String>,
    pub range: std::ops::RangeInclusive<Seq>,
    pub role: Option<Role>,
    pub newest_first: bool,
    pub skip: usize,
    pub take: usize,
}

impl Search {
    /// Of the whole history, as a person wants it.
    pub fn newest(query: &str, skip: usize, take: usize) -> Self {
        Self { query: Some(query.into()), range: 0..=Seq::MAX, role: None, newest_first: true, skip, take }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Hit {
    pub seq: Seq,
    pub time: u64,
    pub role: Role,
    pub tool: Option<String>,
    pub snippet: String,
    /// Where the snippet starts in the event's original text.
    pub offset: usize,
    /// Whether the model no longer has the text whole.
    pub removed: bool,
}

/// Gives the text of an archived result by its path.
pub type Archived<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug)]
pub struct Hits {
    /// How many events match.
    pub total: usize,
    pub hits: Vec<Hit>,
}

pub fn search(transcript: &Transcript, search: &Search, archive: Archived) -> Result<Hits> {
    let pattern = search.query.as_deref().map(pattern).transpose()?;
    let is_wanted = |item: &&Arc<Item>| {
        search.range.contains(&item.seq)
            && search.role.is_none_or(|role| role == item.role())
            && !item.is_stand_in()
            && pattern.as_ref().is_none_or(|pattern| holds(archive, item, pattern))
    };
    let mut items: Vec<_> =
        transcript.items().iter().chain(transcript.inbox().stranded_items()).filter(is_wanted).collect();
    items.sort_by_key(|item| item.seq);
    if search.newest_first {
        items.reverse();
    }
    let in_window = transcript.surface().iter().map(|item| item.seq).collect();
    let asked_for = items.iter().skip(search.skip).take(search.take);
    Ok(Hits {
        total: items.len(),
        hits: asked_for.map(|item| hit(archive, item, pattern.as_ref(), &in_window)).collect(),
    })
}

/// Matches the query as it stands, and as it would stand inside a call's JSON arguments, where some models write
/// everything outside ASCII as `\u` escapes.
fn pattern(query: &str) -> Result<Regex> {
    if query.trim().is_empty() || query.chars().count() > MAX_QUERY_CHARS {
        return Err(Code::Invalid.because(HistoryPhrase::QueryLength(MAX_QUERY_CHARS)));
    }
    let quoted = serde_json::to_string(query)?;
    let quoted = &quoted[1..quoted.len() - 1];
    let in_ascii = |unit: u16| if unit < 0x80 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    let ascii: String = quoted.encode_utf16().map(in_ascii).collect();
    let mut forms = Vec::from([query, quoted, &ascii].map(regex::escape));
    forms.dedup();
    RegexBuilder::new(&forms.join("|"))
        .case_insensitive(true)
        .build()
        .map_err(|error| Code::Invalid.saying(error.to_string()))
}

/// A search does not find earlier searches, nor a checkpoint's copies of what the log already holds.
fn holds(archive: Archived, item: &Item, pattern: &Regex) -> bool {
    let is_recall = |call: &Call| matches!(Tool::named(&call.name), Some(Tool::Lookup | Tool::Restore));
    let in_call = |call: &Call| !is_recall(call) && pattern.is_match(&call.arguments);
    match &item.kind {
        Kind::Reply { reasoning, calls } => {
            pattern.is_match(&item.text) || pattern.is_match(reasoning) || calls.iter().any(|call| in_call(call))
        }
        Kind::Result(result) if is_recall(&result.call) => false,
        Kind::Result(result) => {
            pattern.is_match(archived(archive, item).as_ref().unwrap_or(&item.text))
                || (result.nested && in_call(&result.call))
        }
        _ if item.role() == Role::Checkpoint => {
            Reading::of(&item.text).summary.is_some_and(|summary| pattern.is_match(&summary))
        }
        _ => pattern.is_match(&item.text),
    }
}

fn archived(archive: Archived, item: &Item) -> Option<String> {
    archive(item.footer()?.path)
}

fn hit(archive: Archived, item: &Item, pattern: Option<&Regex>, in_window: &HashSet<Seq>) -> Hit {
    let stored = archived(archive, item);
    let removed = stored.is_some() || !in_window.contains(&item.seq);
    let whole = stored.map_or_else(|| item.whole(), Into::into);
    let (offset, snippet) = match pattern.and_then(|pattern| pattern.find(&whole)) {
        Some(found) => text::around(&whole, found.start(), SNIPPET_BYTES.max(2 * found.len()).min(OPENING_BYTES)),
        None => (0, text::head(&whole, OPENING_BYTES)),
    };
    let tool = item.result().map(|result| result.call.name.clone());
    Hit { seq: item.seq, time: item.time, role: item.role(), tool, snippet: snippet.into(), offset, removed }
}

#[cfg(test)]
mod tests {
    use super::pattern;

    #[test]
    fn a_query_matches_arguments_that_a_model_wrote_in_ascii() {
        let pattern = pattern("迁移 \"😀\"").unwrap();
        assert!(pattern.is_match(r#"{"text":"\u8FC1\u79fb \"\ud83d\ude00\""}"#));
        assert!(!pattern.is_match(r#"{"text":"\u8fc1 \"\ud83d\ude00\""}"#));
    }
}
