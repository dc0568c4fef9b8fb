//! Saying where a part of a shown text is in the original, in the terms that `tiered_restore` takes.

use std::ops::Range;

use super::fold::Run;

/// How a text stands to the one that its pointer leads to.
#[derive(Clone, Copy)]
pub enum Numbering<'a> {
    Same,
    Folded(&'a [Run]),
    /// It is itself a preview, so its lines are not the original's.
    Unknown,
}

impl<'a> Numbering<'a> {
    pub(super) fn counter(self, text: &'a str) -> LineCounter<'a> {
        LineCounter { numbering: self, text, counted: 0, line: 1 }
    }

    /// Where `text[gap]` is, as a clause.
    pub(super) fn place(self, text: &str, gap: Range<usize>) -> String {
        let mut counter = self.counter(text);
        let first = counter.line_at(gap.start);
        let after = counter.line_at(gap.end);
        let Some((first, after)) = first.zip(after) else { return String::new() };
        let last = after - usize::from(text[..gap.end].ends_with('\n'));
        match self {
            Self::Same if first == last => format!(", from offset {}", gap.start),
            _ => format!(", lines {first}-{last}"),
        }
    }
}

/// Numbers the lines at offsets that are asked for in rising order.
pub(super) struct LineCounter<'a> {
    numbering: Numbering<'a>,
    text: &'a str,
    counted: usize,
    line: usize,
}

impl LineCounter<'_> {
    pub fn line_at(&mut self, at: usize) -> Option<usize> {
        let runs = match self.numbering {
            Numbering::Same => &[],
            Numbering::Folded(runs) => runs,
            Numbering::Unknown => return None,
        };
        self.line += self.text[self.counted..at].matches('\n').count();
        self.counted = at;
        let runs_before = &runs[..runs.partition_point(|run| run.end <= at)];
        Some(self.line + runs_before.last().map_or(0, |run| run.lines_dropped))
    }
}
