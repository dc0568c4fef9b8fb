//! Shortening a tool result before it is first sent, which costs the cache nothing.

mod fold;
mod preview;

use std::path::Path;

use fold::fold;
pub use preview::preview;

use crate::format::files::ArchiveDigest;
use crate::format::marker::{self, Footer, Shortening};
use crate::format::tool::Tool;
use crate::phrase::Feature;
use crate::settings::Settings;

/// With its footer. Counting bytes keeps it within 5,120 characters in any script.
const PREVIEW_BYTES: usize = 5120;
/// Under a low `spillBytes`, a preview takes this part of it.
const PREVIEW_SHARE: f64 = 0.625;
/// A fold has to save more than its footer costs, and enough to be worth a file.
const LEAST_FOLD_BYTES: usize = 400;
/// Folding this much takes microseconds.
const QUICK_BYTES: usize = 8192;
/// A restored page that another tool passes on, as `run_code` does, may have been doubled by quoting.
const MOST_RELAYED_BYTES: usize = 21_000;

/// What a quick look at a result settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glance {
    /// It is not ours to shorten, or too small to look at.
    Exempt,
    /// It needs no shortening.
    Fine,
    Unsettled,
}

pub fn glance(settings: &Settings, tool: &str, text: &str) -> Glance {
    let values = settings.values();
    let is_exempt_tool = Tool::named(tool).is_some() || values.spill_exempt_tools.iter().any(|name| name == tool);
    let relays_page = || text.len() <= MOST_RELAYED_BYTES && marker::holds_page_end(text);
    let is_plain = (text.len() < LEAST_FOLD_BYTES || relays_page()) && !needs_footer(text);
    if !settings.has(Feature::Archive) || is_exempt_tool || is_plain {
        Glance::Exempt
    } else if text.len() <= QUICK_BYTES && is_fine(text, &fold(text), values.spill_bytes) {
        Glance::Fine
    } else {
        Glance::Unsettled
    }
}

/// What to send in place of a result, once its whole text is in the archive.
pub struct Shortened {
    pub text: String,
    pub digest: ArchiveDigest,
}

/// `None` if the result is best sent whole.
pub fn shorten(text: &str, limit: usize, archive_folder: &Path) -> Option<Shortened> {
    let folded = fold(text);
    if is_fine(text, &folded, limit) {
        return None;
    }
    let shown = if fold_saves(text, &folded) { &folded } else { text };
    let shortening = if shown.len() > limit { Shortening::Spilled } else { Shortening::Folded };
    let digest = ArchiveDigest::of(text);
    let path = archive_folder.join(digest.file_name()).display().to_string();
    let footer = Footer { shortening, bytes: text.len(), path: &path, sha256: digest.check() }.to_string();
    let body = match shortening {
        Shortening::Folded => shown.into(),
        Shortening::Spilled => {
            let bytes = PREVIEW_BYTES.min(crate::text::share(limit, PREVIEW_SHARE));
            preview(&folded, bytes.saturating_sub(footer.len()))
        }
    };
    let is_shorter = body.len() + footer.len() < text.len();
    (is_shorter || needs_footer(text)).then(|| Shortened { text: body + &footer, digest })
}

fn is_fine(text: &str, folded: &str, limit: usize) -> bool {
    text.len() <= limit && !fold_saves(text, folded) && !needs_footer(text)
}

fn fold_saves(text: &str, folded: &str) -> bool {
    folded.len() + LEAST_FOLD_BYTES <= text.len()
}

/// A tool may print another result's footer last. That gets a true footer after it, or it would be read as one.
fn needs_footer(text: &str) -> bool {
    Footer::parse(text).is_some()
}
