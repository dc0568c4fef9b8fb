//! An event's text as it is searched and quoted, and the way from a place in it back to the original.

use std::sync::Arc;

use crate::format::Writer;
use crate::format::checkpoint::{CheckpointKind, Reading, after_window};
use crate::format::tool::Tool;
use crate::transcript::{Call, Item, Role};

const UNICODE_ESCAPE_BYTES: usize = r"\u0000".len();

pub enum Readable<'a> {
    Logged(&'a str),
    Archived(Arc<str>),
    Rewritten(Rewritten),
}

#[derive(Default)]
pub struct Rewritten {
    text: String,
    pieces: Vec<Piece>,
}

/// Where a stretch of the text starts, here and in the original.
struct Piece {
    at: usize,
    original_at: usize,
}

impl<'a> Readable<'a> {
    /// Arguments lose their JSON escapes. Earlier searches are left out, and so are a checkpoint's copies of the log.
    pub fn of(item: &'a Item) -> Self {
        if item.role() == Role::Checkpoint {
            return Self::Rewritten(Rewritten::new_in(item));
        }
        let nested = item.result().filter(|result| result.nested).map(|result| &result.call);
        match item.whole() {
            std::borrow::Cow::Borrowed(text) => Self::Logged(text),
            whole => Self::Rewritten(Rewritten::with_calls(&whole, item.text.len(), item.calls().iter().chain(nested))),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Logged(text) => text,
            Self::Archived(text) => text,
            Self::Rewritten(rewritten) => &rewritten.text,
        }
    }

    /// The offset that `tiered_restore` takes for this place.
    pub fn original_offset(&self, at: usize) -> usize {
        let Self::Rewritten(Rewritten { pieces, .. }) = self else { return at };
        let earlier = &pieces[..pieces.partition_point(|piece| piece.at <= at)];
        earlier.last().map_or(at, |piece| piece.original_at + at - piece.at)
    }
}

impl Rewritten {
    fn new_in(checkpoint: &Item) -> Self {
        let Reading { summary, goal, kind, .. } = Reading::of(&checkpoint.text);
        let goal = goal.filter(|goal| goal.by == Writer::Plugin).map(|goal| goal.text);
        let rest = after_window(&checkpoint.text).filter(|_| kind != CheckpointKind::Stock).map(String::from);
        let mut out = Self::default();
        for part in [summary, goal, rest].into_iter().flatten() {
            let opening = part.lines().next().unwrap_or_default();
            let at = checkpoint.text.find(&part).or_else(|| checkpoint.text.find(opening));
            out.push(&part, at.unwrap_or(0));
            out.text.push('\n');
        }
        out
    }

    fn with_calls<'a>(whole: &str, calls_start: usize, calls: impl Iterator<Item = &'a Arc<Call>>) -> Self {
        let mut out = Self::default();
        out.push(&whole[..calls_start], 0);
        let mut done = calls_start;
        for call in calls {
            let Some(start) = whole[done..].find(&call.arguments).map(|at| done + at) else { break };
            if !reads_history(call) {
                out.push(&whole[done..start], done);
                out.push_unescaped(&call.arguments, start);
            }
            done = start + call.arguments.len();
        }
        out.push(&whole[done..], done);
        out
    }

    fn push(&mut self, text: &str, original_at: usize) {
        self.pieces.push(Piece { at: self.text.len(), original_at });
        self.text.push_str(text);
    }

    fn push_unescaped(&mut self, json: &str, original_at: usize) {
        let mut done = 0;
        while let Some(escape) = json[done..].find('\\').map(|at| done + at) {
            self.push(&json[done..escape], original_at + done);
            let (character, bytes) = unescaped(&json[escape..]).unwrap_or(('\\', 1));
            self.text.push(character);
            done = escape + bytes;
        }
        self.push(&json[done..], original_at + done);
    }
}

pub fn reads_history(call: &Call) -> bool {
    matches!(call.tool(), Some(Tool::Lookup | Tool::Restore))
}

/// The character that the escape at the start of `json` stands for, and the escape's length.
fn unescaped(json: &str) -> Option<(char, usize)> {
    let character = match json.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        &plain @ (b'"' | b'\\' | b'/') => char::from(plain),
        _ => {
            let unit = |index: usize| {
                let escape = json.get(index * UNICODE_ESCAPE_BYTES..(index + 1) * UNICODE_ESCAPE_BYTES)?;
                u16::from_str_radix(escape.strip_prefix(r"\u")?, 16).ok()
            };
            let character = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
            return Some((character, character.len_utf16() * UNICODE_ESCAPE_BYTES));
        }
    };
    Some((character, 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_read_without_their_escapes_and_offsets_lead_back() {
        let json = r#"{"text":"\u8FC1\u79fb\n\"\ud83d\ude00\" \ud83d end\"#;
        let mut rewritten = Rewritten::default();
        rewritten.push_unescaped(json, 0);
        let readable = Readable::Rewritten(rewritten);
        assert_eq!(readable.text(), "{\"text\":\"迁移\n\"😀\" \\ud83d end\\");
        assert_eq!(readable.original_offset(readable.text().find("end").unwrap()), json.find("end").unwrap());
    }
}
