//! The marks left where text was removed. They are in users' logs, so old spellings must always stay readable.

use std::path::Path;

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
