//! Long text in pages. Offsets count UTF-8 bytes.

use serde::Serialize;

use crate::error::{Code, Result};
use crate::text;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub text: String,
    pub offset: usize,
    pub total_bytes: usize,
    pub next_offset: Option<usize>,
}

impl Page {
    /// With its closing line, a page stays under the 8,192 characters from which the stock pruner shortens a result.
    pub const FOR_MODEL: usize = 7000;
    pub const FOR_PERSON: usize = 64_000;

    pub fn of(whole: &str, offset: usize, bytes: usize) -> Result<Self> {
        let offset = Self::start(whole, offset)?;
        let text = text::head(&whole[offset..], bytes);
        let end = offset + text.len();
        Ok(Self {
            text: text.into(),
            offset,
            total_bytes: whole.len(),
            next_offset: (end < whole.len()).then_some(end),
        })
    }

    pub(super) fn start(whole: &str, offset: usize) -> Result<usize> {
        if offset > whole.len() {
            return Err(
                Code::Invalid.because(format!("offset {offset} is past the end: the text has {} bytes.", whole.len()))
            );
        }
        Ok(text::floor_boundary(whole, offset))
    }
}
