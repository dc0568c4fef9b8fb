//! The lines of one text that hold a query.

use super::page::start_of_page;
use super::{TextPage, pattern};
use crate::error::Result;
use crate::format::marker::onward;
use crate::text;

const MATCH_BYTES: usize = 400;

pub fn matching_lines(whole: &str, query: &str, offset: usize) -> Result<String> {
    let pattern = pattern(query)?;
    let (mut from, mut counted, mut number) = (start_of_page(whole, offset)?, 0, 1);
    let mut out = String::new();
    while let Some(found) = pattern.find_at(whole, from) {
        if out.len() + 2 * MATCH_BYTES > TextPage::FOR_MODEL {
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
