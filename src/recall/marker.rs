//! The marks left where text was removed. They are in users' logs, so old spellings must always stay readable.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::Page;
use crate::transcript::Seq;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Fold,
    Spill,
}

const EVICTED: &str = "[context-keeper evicted ";
const PAGED: &str = "\n[context-keeper paged: ";

/// The closing lines of a folded or spilled result.
#[derive(Debug, PartialEq, Eq)]
pub struct Archived<'a> {
    pub tier: Tier,
    pub bytes: usize,
    pub path: &'a str,
    pub sha256: &'a str,
}

impl<'a> Archived<'a> {
    pub fn footer(tier: Tier, bytes: usize, path: &Path, sha256: &str) -> String {
        let verb = if tier == Tier::Fold { "folded" } else { "spilled" };
        format!(
            "\n[context-keeper {verb} {bytes} bytes; tiered_restore reads all of it]\npath: {}\nsha256: {sha256}",
            path.display()
        )
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        let mut lines = crate::text::tail(text, 8192).rsplit('\n');
        let sha256 = lines.next()?.strip_prefix("sha256: ")?;
        let path = lines.next()?.strip_prefix("path: ")?;
        let mut words = lines.next()?.strip_prefix("[context-keeper ")?.split(' ');
        let tier = if words.next()? == "folded" { Tier::Fold } else { Tier::Spill };
        Some(Self { tier, bytes: words.next()?.parse::<u32>().ok()? as usize, path, sha256 })
    }
}

/// The address that `tiered_restore` takes for an event of the caller's own log.
pub fn address(seq: Seq) -> String {
    format!("log:{seq}")
}

pub fn evicted(seq: Seq) -> String {
    format!("{EVICTED}this old result; tiered_restore reads it at {}]", address(seq))
}

pub fn is_evicted(text: &str) -> bool {
    text.starts_with(EVICTED)
}

pub fn paged(seq: Seq) -> String {
    format!("{PAGED}this result does not fit the window; tiered_restore reads all of it at {}]", address(seq))
}

pub fn is_paged(text: &str) -> bool {
    crate::text::tail(text, 200).contains(PAGED)
}

/// The closing line of a restored page.
pub fn page_end(page: &Page) -> String {
    let (from, to) = (page.offset, page.offset + page.text.len());
    format!("\n[bytes {from} to {to} of {}; {}]", page.total_bytes, onward(page.next_offset))
}

pub fn onward(next_offset: Option<usize>) -> String {
    next_offset.map_or("the end".into(), |next| format!("next offset {next}"))
}

/// Whether a result is a restored page that another tool passes on, as `run_code` does. Quoting may have doubled it.
pub fn relays_page(text: &str) -> bool {
    static PAGE_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[bytes [0-9]+ to [0-9]+ of [0-9]+; (?:the end|next offset [0-9]+)\]").unwrap());
    text.len() <= 3 * Page::FOR_MODEL && PAGE_END.is_match(text)
}
