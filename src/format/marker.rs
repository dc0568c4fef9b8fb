//! The marks left in a tool result where text was removed.

use std::sync::LazyLock;

use regex::Regex;

use super::tool::Tool;
use crate::text;

const OPENING: &str = "[context-keeper ";
const EVICTED: &str = "evicted ";
const PAGED: &str = "paged: ";
const PATH: &str = "path: ";
const DIGEST: &str = "sha256: ";
/// A footer holds a path, which may be long.
const MOST_FOOTER_BYTES: usize = 8192;
const MOST_PAGED_MARK_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Shortening {
    Folded,
    Spilled,
}

/// The closing lines of a folded or spilled result.
#[derive(Debug, PartialEq, Eq)]
pub struct Footer<'a> {
    pub shortening: Shortening,
    pub bytes: usize,
    pub path: &'a str,
    pub sha256: &'a str,
}

impl<'a> Footer<'a> {
    pub fn parse(result: &'a str) -> Option<Self> {
        let mut lines = text::tail(result, MOST_FOOTER_BYTES).rsplit('\n');
        let sha256 = lines.next()?.strip_prefix(DIGEST)?;
        let path = lines.next()?.strip_prefix(PATH)?;
        let mut words = lines.next()?.strip_prefix(OPENING)?.split(' ');
        let shortening = words.next()?.parse().ok()?;
        let bytes = words.next()?.parse::<u32>().ok()? as usize;
        Some(Self { shortening, bytes, path, sha256 })
    }
}

impl std::fmt::Display for Footer<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { shortening, bytes, path, sha256 } = self;
        writeln!(out, "\n{OPENING}{shortening} {bytes} bytes; {} reads all of it]", Tool::Restore)?;
        write!(out, "{PATH}{path}\n{DIGEST}{sha256}")
    }
}

/// A tool may print an earlier result's footer last. With a line end after it, it is not read as this result's own.
pub fn without_false_footer(result: &str) -> Option<String> {
    Footer::parse(result).map(|_| format!("{result}\n"))
}

pub fn evicted(pointer: &str) -> String {
    format!("{OPENING}{EVICTED}this old result; {} reads it at {pointer}]", Tool::Restore)
}

pub fn is_evicted(result: &str) -> bool {
    result.strip_prefix(OPENING).is_some_and(|rest| rest.starts_with(EVICTED))
}

pub fn paged(pointer: &str) -> String {
    format!("\n{OPENING}{PAGED}this result does not fit the window; {} reads all of it at {pointer}]", Tool::Restore)
}

pub fn is_paged(result: &str) -> bool {
    text::tail(result, MOST_PAGED_MARK_BYTES).contains(&format!("\n{OPENING}{PAGED}"))
}

/// The closing line of a restored page.
pub fn page_end(bytes: std::ops::Range<usize>, total_bytes: usize) -> String {
    let next_offset = (bytes.end < total_bytes).then_some(bytes.end);
    format!("\n[bytes {} to {} of {total_bytes}; {}]", bytes.start, bytes.end, onward(next_offset))
}

/// The closing line of a page that was asked for by lines.
pub fn lines_end(lines: std::ops::RangeInclusive<usize>, total_lines: usize, next_offset: Option<usize>) -> String {
    let rest = next_offset.map_or(String::new(), |next| format!("; next offset {next}"));
    format!("\n[lines {} to {} of {total_lines}{rest}]", lines.start(), lines.end())
}

pub fn onward(next_offset: Option<usize>) -> String {
    next_offset.map_or("the end".into(), |next| format!("next offset {next}"))
}

pub fn holds_page_end(result: &str) -> bool {
    static PAGE_END: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[(?:bytes|lines) [0-9]+ to [0-9]+ of [0-9]+(?:; the end|; next offset [0-9]+)?\]").unwrap()
    });
    PAGE_END.is_match(result)
}
