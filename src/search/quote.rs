//! Choosing what each hit on a page quotes, so that the page shows as many different matching lines as it can.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::hit::SNIPPET_BYTES;
use super::passage::{Matching, Passage};
use super::query::{Held, Query};
use super::rank::{Candidate, Ranking};
use super::readable::Readable;
use super::{Hit, Line, Store};
use crate::text;

const OTHER_LINE_BYTES: usize = 300;
/// For all of a hit's other lines together.
const OTHER_LINES_BYTES: usize = 600;
const MAX_OTHER_LINES: usize = 5;
/// Later hits of a page only count their other lines, so that a long page stays small.
const HITS_WITH_OTHER_LINES: usize = 5;
const MAX_MARKED_WORDS: usize = 12;

pub struct Quoter<'a> {
    ranking: &'a Ranking<'a>,
    reader: &'a str,
    store: &'a dyn Store,
    hits: usize,
    /// The [`gist`] of each line on the page so far.
    shown: HashSet<String>,
}

impl<'a> Quoter<'a> {
    pub fn new(ranking: &'a Ranking<'a>, reader: &'a str, store: &'a dyn Store) -> Self {
        Self { ranking, reader, store, hits: 0, shown: HashSet::new() }
    }

    pub fn next_hit(&mut self, &Candidate { document, held }: &Candidate) -> Hit {
        let query = self.ranking.query();
        let readable = document.read(self.store);
        let text = readable.text();
        let passages = self.ranking.passages(text, held, Matching::Anywhere);
        let Some((_, best)) = passages.first() else { return Hit::of_opening(document, self.reader, self.store) };
        let snippet = best.surroundings(text, SNIPPET_BYTES);
        let line = &text[best.line(text, SNIPPET_BYTES)];
        self.shown.extend(text[snippet.clone()].lines().map(gist));
        self.hits += 1;

        let least_terms = count_terms(query, best.in_line);
        let others = passages.iter().map(|(_, passage)| passage);
        let others = others.filter(|other| count_terms(query, other.in_line) >= least_terms);
        let (other_lines, more_lines) = self.lines_beside(&readable, snippet.clone(), others);
        let lacking = query.terms().iter().filter(|term| !query.is_exact(held) && !term.is_in(held));
        Hit {
            line: line.into(),
            matched: matched_in(line, query, best.in_line),
            other_lines,
            more_lines,
            lacks: lacking.map(|term| term.text().into()).collect(),
            ..Hit::showing(document, self.reader, &text[snippet.clone()], readable.original_offset(snippet.start))
        }
    }

    /// The first lines outside the snippet that are new to the page, and how many passages are left.
    fn lines_beside<'b>(
        &mut self,
        readable: &Readable,
        snippet: Range<usize>,
        passages: impl Iterator<Item = &'b Passage>,
    ) -> (Vec<Line>, usize) {
        let text = readable.text();
        let mut room = if self.hits <= HITS_WITH_OTHER_LINES { OTHER_LINES_BYTES } else { 0 };
        let mut quoted = vec![snippet];
        let mut lines = Vec::new();
        let mut left = 0;
        for passage in passages {
            if quoted.iter().any(|span| span.contains(&passage.span.start)) {
                continue;
            }
            let fits = lines.len() < MAX_OTHER_LINES && passage.line_bytes.min(OTHER_LINE_BYTES) <= room;
            let line = fits.then(|| passage.line(text, OTHER_LINE_BYTES));
            let Some(line) = line.filter(|line| self.shown.insert(gist(&text[line.clone()]))) else {
                left += 1;
                continue;
            };
            room -= line.len();
            lines.push(Line { offset: readable.original_offset(line.start), text: text[line.clone()].into() });
            quoted.push(line);
        }
        (lines, left)
    }
}

/// A line less its number and its spacing, by which two reads of one file differ.
pub fn gist(line: &str) -> String {
    text::one_line(line.trim_start_matches(|character: char| !character.is_alphabetic()))
}

fn count_terms(query: &Query, held: Held) -> usize {
    query.terms().iter().filter(|term| query.is_exact(held) || term.is_in(held)).count()
}

fn matched_in(line: &str, query: &Query, held: Held) -> Vec<String> {
    let mut matched: Vec<_> = query.patterns(held).filter_map(|(_, pattern)| pattern.find(line)).collect();
    matched.sort_by_key(|found| Reverse(found.len()));
    matched.iter().take(MAX_MARKED_WORDS).map(|found| found.as_str().into()).collect()
}
