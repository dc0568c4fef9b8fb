//! The slash commands. The host logs each one's input and result, and pins and handoffs are read back from those.

use crate::error::{Code, Result};
use crate::phrase::Phrase;
use crate::text;

/// How the result of a successful `/handoff` begins, in every language.
const MOVED: &str = "The work goes on in session ";
/// No subcommand is longer.
const MOST_WORD_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Command {
    SubagentCompact,
    SubagentCompactAll,
    Ctx,
    Handoff,
}

impl Command {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Pins are rebuilt by parsing logged commands with this, so what it accepts for them may only grow.
#[derive(Debug, PartialEq, Eq)]
pub enum CtxCommand<'a> {
    Status,
    Compact(&'a str),
    Rollover(&'a str),
    Pin(&'a str),
    Unpin(usize),
    Notes,
    Search(&'a str),
    /// Brings what a pointer names back into the window.
    Recall(&'a str),
    Doctor,
}

impl<'a> CtxCommand<'a> {
    pub fn parse(input: &'a str) -> Result<Self> {
        let (word, rest) = text::first_word(input);
        let word = text::head(word, MOST_WORD_BYTES).to_lowercase();
        Ok(match (word.as_str(), rest) {
            ("" | "status", "") => Self::Status,
            ("compact", focus) => Self::Compact(focus),
            ("rollover", goal) => Self::Rollover(goal),
            ("pin" | "search" | "recall", "") => return Err(Code::Invalid.because(Phrase::TextNeeded)),
            ("pin", words) => Self::Pin(words),
            ("unpin", number) => {
                let number = number.trim_start_matches('#').parse();
                Self::Unpin(number.map_err(|_| Code::Invalid.because(Phrase::PinNumberNeeded))?)
            }
            ("notes" | "pins", "") => Self::Notes,
            ("search", query) => Self::Search(query),
            ("recall", pointer) => Self::Recall(pointer),
            ("doctor", "") => Self::Doctor,
            _ => return Err(Code::Invalid.because(Phrase::NotUnderstood(input.into()))),
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum HandoffCommand<'a> {
    Preview {
        goal: &'a str,
    },
    Start {
        goal: &'a str,
    },
    /// Starts from a document that the user has edited.
    Document(&'a str),
}

impl<'a> HandoffCommand<'a> {
    const PREVIEW: &'static str = "--preview";
    const DOCUMENT: &'static str = "--document";
    /// A dash that an editor or an input method made of two hyphens counts too: a mistyped preview must create nothing.
    const DASHES: [char; 4] = ['-', '—', '–', '－'];

    pub fn parse(input: &'a str) -> Result<Self> {
        let input = input.trim();
        let (word, rest) = text::first_word(input);
        let is_option = word.starts_with(Self::DASHES) && word.chars().any(char::is_alphabetic);
        let asks_for_help = rest.is_empty() && ["preview", "help"].contains(&word.to_lowercase().as_str());
        match word {
            Self::PREVIEW => Ok(Self::Preview { goal: rest }),
            Self::DOCUMENT if rest.is_empty() => Err(Code::Invalid.because(Phrase::DocumentEmpty)),
            Self::DOCUMENT => Ok(Self::Document(rest)),
            _ if is_option => Err(Code::Invalid.because(Phrase::NotAnOption(word.into()))),
            _ if asks_for_help => Err(Code::Invalid.because(Phrase::HandoffUsage)),
            _ => Ok(match input.strip_suffix(Self::PREVIEW) {
                Some(goal) => Self::Preview { goal: goal.trim() },
                None => Self::Start { goal: input },
            }),
        }
    }
}

/// The opening of a `/handoff` result.
pub fn moved_to(session: &str) -> String {
    format!("{MOVED}{session}")
}

/// The session that a `/handoff` result names.
pub fn successor_in(result: &str) -> Option<&str> {
    result.strip_prefix(MOVED)?.split_whitespace().next()
}
