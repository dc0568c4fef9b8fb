//! Text to test with.

use std::fmt;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;

/// Characters of every width, whatever a terminal acts on, and pieces of the engine's own tags and marks.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "word ", " ", "\t", "\n", "\n\n\n\n", "\r\n", "\r", "\0", "é", "İ", "ß", "上下文", "🧵", "👩‍👩‍👧", "\u{2028}", "\u{a0}",
    "\x1b[31m", "\x1b[", "\x1b]0;title\x07", "same\nsame\nsame\nsame\n", "error: it broke", "失败", "\"", "\\", "=", "|",
    "<", "/", ">", ">\n", "&", "amp;", "lt;", "&lt;", "ck-", "</ck-user>", "\n</ck-user>\n", "<ck-pin number=1>\n",
    "< / CK-Summary>", "&amp;lt;/ck-user>", "<compacted-summary>", "</compacted-summary>", "</new_context_window>",
    "[context-keeper:pins]\n", "[context-keeper evicted ", "log:", "\n[bytes ", "18446744073709551615",
];

/// Lines that all differ, in at least this many bytes.
pub fn numbered(label: &str, bytes: usize) -> String {
    let (mut text, mut line) = (String::new(), 0);
    while text.len() < bytes {
        line += 1;
        text += &format!("{label} line {line}\n");
    }
    text
}

pub fn awkward() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..16).prop_map(|pieces| pieces.concat())
}

/// A text of any length that prints short in a failure.
#[derive(Clone)]
pub struct Long {
    unit: String,
    bytes: usize,
    numbered: bool,
}

impl Long {
    pub fn text(&self) -> String {
        let (mut text, mut count) = (self.unit.clone(), 0);
        while text.len() < self.bytes {
            count += 1;
            text += &if self.numbered || self.unit.is_empty() {
                format!("{count} of many {}", self.unit)
            } else {
                self.unit.clone()
            };
        }
        text
    }
}

impl fmt::Debug for Long {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} bytes of {}{:?}", self.bytes, if self.numbered { "numbered " } else { "" }, self.unit)
    }
}

pub fn long(bytes: Range<usize>) -> impl Strategy<Value = Long> {
    (awkward(), bytes, prop::bool::weighted(0.7)).prop_map(|(unit, bytes, numbered)| Long { unit, bytes, numbered })
}
