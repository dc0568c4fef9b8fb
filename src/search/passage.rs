//! The places in one text where a query's words stand together.

use std::ops::Range;

use super::query::{Held, Query};
use super::words;
use crate::text;

/// A longer line is taken in stretches of this size.
const STRETCH_BYTES: usize = 420;
/// Words this close to a line count as standing near it.
const NEAR_BYTES: usize = 160;
/// A needle that is found more often than this in one text says nothing more about it.
const MAX_MATCHES: usize = 50_000;

/// A line that holds some of the query.
#[derive(Clone, Debug)]
pub struct Passage {
    /// From its first match to its last.
    pub span: Range<usize>,
    pub in_line: Held,
    /// Those in the line that are not inside a longer word.
    pub as_words: Held,
    pub near: Held,
    pub line_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Anywhere,
    AtWordStarts,
}

struct Match {
    span: Range<usize>,
    needle: Held,
    is_word: bool,
}

/// In the order of the text.
pub fn passages(text: &str, query: &Query, among: Held, matching: Matching) -> Vec<Passage> {
    let matches = matches(text, query, among, matching);
    let mut passages = Vec::new();
    let mut line = 0..0;
    let mut first_near = 0;
    for (index, first) in matches.iter().enumerate() {
        let start = first.span.start;
        let opens_a_line = start >= line.end;
        if opens_a_line {
            line = line_at(text, start);
        } else if line.len() <= STRETCH_BYTES {
            continue;
        }
        let limit = line.end.min(start + STRETCH_BYTES);
        let mut passage =
            Passage { span: first.span.clone(), in_line: 0, as_words: 0, near: 0, line_bytes: line.len() };
        for found in matches[index..].iter().take_while(|found| found.span.start < limit) {
            passage.span.end = passage.span.end.max(found.span.end);
            passage.in_line |= found.needle;
            passage.as_words |= if found.is_word { found.needle } else { 0 };
        }
        while matches[first_near].span.start + NEAR_BYTES < start {
            first_near += 1;
        }
        let near = matches[first_near..].iter().take_while(|found| found.span.start < passage.span.end + NEAR_BYTES);
        passage.near = near.fold(0, |held, found| held | found.needle);
        passages.push(passage);
    }
    passages
}

fn matches(text: &str, query: &Query, among: Held, matching: Matching) -> Vec<Match> {
    let mut matches = Vec::new();
    for (needle, pattern) in query.patterns(among) {
        for found in pattern.find_iter(text).take(MAX_MATCHES) {
            let starts_a_word = words::is_edge(text, found.start());
            if starts_a_word || matching == Matching::Anywhere {
                let is_word = starts_a_word && words::is_edge(text, found.end());
                matches.push(Match { span: found.range(), needle, is_word });
            }
        }
    }
    matches.sort_by_key(|found| found.span.start);
    matches
}

/// The line that this byte is in, without its end.
pub fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
    start..end
}

impl Passage {
    /// At most `bytes` around it, in whole lines where they fit. What follows a match says more than what leads to it.
    pub fn surroundings(&self, text: &str, bytes: usize) -> Range<usize> {
        let line = line_at(text, self.span.start);
        let whole_lines = line.start..line.end.max(self.span.end);
        let core = if whole_lines.len() <= bytes { whole_lines } else { self.span.clone() };
        let spare = bytes.saturating_sub(core.len());
        let before = (spare / 3).max(spare.saturating_sub(text.len() - core.end));
        let mut start = core.start - text::tail(&text[..core.start], before).len();
        if let Some(line_end) = text[start..core.start].find('\n').filter(|_| start > 0) {
            start += line_end + 1;
        }
        let mut end = start + text::head(&text[start..], bytes).len();
        if let Some(line_end) = text[core.end.min(end)..end].rfind('\n').filter(|_| end < text.len()) {
            end = core.end + line_end;
        }
        start..end
    }

    /// Its line, or as much of it as fits.
    pub fn line(&self, text: &str, bytes: usize) -> Range<usize> {
        self.surroundings(text, self.line_bytes.min(bytes))
    }
}
