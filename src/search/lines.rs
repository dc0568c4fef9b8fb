//! The lines of one text that hold a query: as it was typed if any does, and otherwise as words in any order.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::TextPage;
use super::page::start_of_page;
use super::passage::line_at;
use super::query::{Held, Query};
use crate::error::{Code, Result};
use crate::format::marker::onward;
use crate::text;

const MATCH_BYTES: usize = 400;
const SHOWN_QUERY_CHARS: usize = 100;

pub fn matching_lines(whole: &str, typed: &str, offset: usize) -> Result<String> {
    let query = Query::parse(typed)?;
    let literal = literal(typed)?;
    let is_literal = !typed.contains('|') && literal.is_match(whole);
    let next_match = |from| match is_literal {
        true => literal.find_at(whole, from).map(|found| found.range()),
        false => in_next_line(whole, from, &query),
    };
    let mut from = start_of_page(whole, offset)?;
    let mut counted = 0;
    let mut number = 1;
    let mut out = String::new();
    while let Some(found) = next_match(from) {
        if out.len() + 2 * MATCH_BYTES > TextPage::FOR_MODEL {
            return Ok(format!("{out}[more lines match; {}]", onward(Some(from))));
        }
        let start = line_at(whole, found.start).start;
        let end = line_at(whole, found.end).end;
        number += whole[counted..start].matches('\n').count();
        let (shown_at, shown) = text::around(&whole[start..end], found.start - start, MATCH_BYTES);
        out += &format!("line {number}, offset {}: {shown}\n", start + shown_at);
        from = end;
        counted = start;
    }
    if out.is_empty() {
        let shown = text::line(typed, SHOWN_QUERY_CHARS);
        return Ok(format!("No line holds {shown:?}. A line must hold every word: try fewer, or a|b for either."));
    }
    Ok(format!("{out}[{}]", onward(None)))
}

/// The first match in the next line that holds all the words.
fn in_next_line(whole: &str, from: usize, query: &Query) -> Option<Range<usize>> {
    let mut start = from;
    for line in whole[from..].split_inclusive('\n') {
        let text = line.trim_end_matches('\n');
        let held = query.held_in(text, Held::MAX);
        if query.holds_all(held) {
            let found = query.patterns(held).find_map(|(_, pattern)| pattern.find(text))?;
            return Some(start + found.start()..start + found.end());
        }
        start += line.len();
    }
    None
}

/// Matches the query as it stands, and as it would stand inside a call's JSON arguments, where some models write
/// everything outside ASCII as `\u` escapes.
fn literal(query: &str) -> Result<Regex> {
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

#[cfg(test)]
mod tests {
    use super::literal;

    #[test]
    fn a_query_matches_arguments_that_a_model_wrote_in_ascii() {
        let pattern = literal("迁移 \"😀\"").unwrap();
        assert!(pattern.is_match(r#"{"text":"\u8FC1\u79fb \"\ud83d\ude00\""}"#));
        assert!(!pattern.is_match(r#"{"text":"\u8fc1 \"\ud83d\ude00\""}"#));
    }
}
