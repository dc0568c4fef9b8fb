//! How much of the window one tool result may take.

use super::Room;
use crate::settings::Settings;
use crate::transcript::Transcript;

/// A result may take this part of what is left below the cut line.
const SHARE_OF_LEFT: f64 = 0.5;
/// However little is left, a cut is about to make room, and can keep this part of it.
const SHARE_AFTER_CUT: f64 = 0.25;
/// The model has asked for a page, so that may take more. It still fits beside a checkpoint, and is not paged again.
const PAGE_SHARE_OF_LEFT: f64 = 0.75;
const PAGE_SHARE_AFTER_CUT: f64 = 0.33;
const LEAST_PAGE_BYTES: usize = 1000;
/// The stock spill policy cuts a result from 50,000. This stays below it even if `run_code` quotes the page.
const MOST_PAGE_BYTES: usize = 40_000;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct ResultRoom {
    pub first_look: usize,
    /// For text that is read back.
    pub page: usize,
}

impl ResultRoom {
    pub fn of(settings: &Settings, transcript: &Transcript) -> Self {
        let room = Room::at_rest(settings, transcript);
        let left = room.line.saturating_sub(transcript.meter().estimated());
        let first_look = left.share(SHARE_OF_LEFT).max(room.free().share(SHARE_AFTER_CUT));
        let until_full = room.full.saturating_sub(room.fixed);
        let page = left.share(PAGE_SHARE_OF_LEFT).max(until_full.share(PAGE_SHARE_AFTER_CUT));
        Self { first_look: first_look.bytes(), page: page.bytes().clamp(LEAST_PAGE_BYTES, MOST_PAGE_BYTES) }
    }
}
