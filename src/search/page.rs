//! Long text in pages. Offsets count UTF-8 bytes.

use serde::Serialize;

use crate::error::{Code, Result};
use crate::format::marker;
use crate::phrase::HistoryPhrase;
use crate::text;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TextPage {
    pub text: String,
    /// The one asked for, moved back to the start of a character.
    pub offset: usize,
    pub total_bytes: usize,
    pub next_offset: Option<usize>,
}

impl TextPage {
    /// With its closing line, a page stays under the 8,192 characters from which the stock pruner shortens a result.
    pub const FOR_MODEL: usize = 7000;
    pub const FOR_PERSON: usize = 64_000;

    pub fn of(whole: &str, offset: usize, bytes: usize) -> Result<Self> {
        let offset = start_of_page(whole, offset)?;
        let text = text::head(&whole[offset..], bytes);
        let end = offset + text.len();
        Ok(Self {
            text: text.into(),
            offset,
            total_bytes: whole.len(),
            next_offset: (end < whole.len()).then_some(end),
        })
    }

    pub fn with_closing_line(self) -> String {
        let closing = marker::page_end(self.offset..self.offset + self.text.len(), self.total_bytes);
        self.text + &closing
    }
}

pub(super) fn start_of_page(whole: &str, offset: usize) -> Result<usize> {
    if offset > whole.len() {
        return Err(Code::Invalid.because(HistoryPhrase::OffsetPastEnd { offset, bytes: whole.len() }));
    }
    Ok(text::floor_boundary(whole, offset))
}
