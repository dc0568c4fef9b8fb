//! Messages from the plugin to a model. The first line of each is a tag, so the log shows what was already said.

use serde::Serialize;

use crate::text;

/// The host's limit for the caption of a chat row.
const CAPTION_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notice {
    pub text: String,
    pub summary: String,
}

/// What a notice is about. These names are in users' logs, and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Reminder,
    Stuck,
    Fallback,
    NoCut,
    Pins,
    Wake,
    Continue,
    FirstPart,
    GaveUp,
    Handoff,
}

const NAMES: [(Topic, &str); 10] = [
    (Topic::Reminder, "reminder"),
    (Topic::Stuck, "stuck"),
    (Topic::Fallback, "fallback"),
    (Topic::NoCut, "no-cut"),
    (Topic::Pins, "pins"),
    (Topic::Wake, "wake"),
    (Topic::Continue, "watchdog"),
    (Topic::FirstPart, "first-part"),
    (Topic::GaveUp, "gave-up"),
    (Topic::Handoff, "handoff"),
];

impl Topic {
    pub fn notice(self, caption: &str, body: &str) -> Notice {
        self.about("", caption, body)
    }

    /// A notice whose tag also names what it concerns, such as a subagent's id.
    pub fn about(self, subject: &str, caption: &str, body: &str) -> Notice {
        let name = NAMES.iter().find(|(topic, _)| *topic == self).map_or("", |(_, name)| name);
        let tag = format!("{name} {subject}");
        Notice {
            text: format!("[context-keeper:{}]\n{body}", tag.trim_end()),
            summary: text::line(caption, CAPTION_CHARS),
        }
    }

    /// The topic, subject and body of one of our messages.
    pub fn parse(message: &str) -> Option<(Self, &str, &str)> {
        let (tag, body) = message.strip_prefix("[context-keeper:")?.split_once("]\n")?;
        let (name, subject) = tag.split_once(' ').unwrap_or((tag, ""));
        NAMES.iter().find(|(_, known)| *known == name).map(|(topic, _)| (*topic, subject, body))
    }
}
