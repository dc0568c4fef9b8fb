//! How large a result may be before it is shortened, and how much of it is then shown.

use super::noise::is_log;
use crate::settings::{Settings, Values};
use crate::text;

/// With its footer. Counting bytes keeps it within 5,120 characters in any script.
const PREVIEW_BYTES: usize = 5120;
/// Under a low `spillBytes`, a preview takes this part of it.
const PREVIEW_SHARE: f64 = 0.625;
/// A fold has to save more than its footer costs, and enough to be worth a file.
pub const LEAST_FOLD_BYTES: usize = 400;
/// Source text and diffs have equal lines too, and are left as they are unless a fold takes this part off.
const LEAST_CONTENT_FOLD_SHARE: f64 = 0.25;
/// The stock spill policy cuts a result of more UTF-16 units: 12,500 tokens of four each, less its count for framing.
pub const STOCK_LIMIT: usize = 49_984;
/// Content that does not fit is shown in this part of its room, so that a spill always saves something.
const CONTENT_PREVIEW_SHARE: f64 = 0.75;
/// These bring what a person or an agent wrote, however much of a log it quotes. So does any tool with "agent" in its name.
const WRITERS: &[&str] = &["skill", "workflow", "ask_user_question", "exit_plan_mode"];

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    spill_bytes: usize,
    /// What content may take. `None` if the user has asked for `spill_bytes` whatever the text.
    content_bytes: Option<usize>,
    is_from_writer: bool,
}

/// What a rule comes to for one text.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    most_bytes: usize,
    most_units: usize,
    pub preview_bytes: usize,
    pub least_fold_bytes: usize,
}

impl Rule {
    pub fn new(settings: &Settings, tool: &str, room_bytes: usize) -> Self {
        let spill_bytes = settings.values().spill_bytes;
        let is_taken_off_list = Values::default().spill_exempt_tools.iter().any(|name| name == tool);
        let is_fixed = settings.is_given("spillBytes") || is_taken_off_list;
        Self {
            spill_bytes,
            content_bytes: (!is_fixed).then_some(room_bytes.max(spill_bytes)),
            is_from_writer: WRITERS.contains(&tool) || tool.contains("agent"),
        }
    }

    pub(super) fn allowance(self, folded: &str, whole_bytes: usize) -> Allowance {
        match self.content_bytes.filter(|_| self.is_from_writer || !is_log(folded)) {
            Some(bytes) => Allowance {
                most_bytes: bytes,
                most_units: STOCK_LIMIT,
                preview_bytes: text::share(bytes, CONTENT_PREVIEW_SHARE).min(STOCK_LIMIT),
                least_fold_bytes: text::share(whole_bytes, LEAST_CONTENT_FOLD_SHARE).max(LEAST_FOLD_BYTES),
            },
            None => Allowance {
                most_bytes: self.spill_bytes,
                most_units: usize::MAX,
                preview_bytes: text::share(self.spill_bytes, PREVIEW_SHARE).min(PREVIEW_BYTES),
                least_fold_bytes: LEAST_FOLD_BYTES,
            },
        }
    }
}

impl Allowance {
    pub fn holds(self, text: &str) -> bool {
        text.len() <= self.most_bytes && self.escapes_stock(text)
    }

    pub fn escapes_stock(self, text: &str) -> bool {
        text.len() <= self.most_units || text.encode_utf16().nth(self.most_units).is_none()
    }
}
