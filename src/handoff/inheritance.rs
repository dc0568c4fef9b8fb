//! Reading a handoff document back, in the session that began with it.

use serde_json::json;

use crate::checkpoint::notes::Note;
use crate::checkpoint::pins::Pin;
use crate::notice::Topic;
use crate::text;
use crate::text::frame::{self, frame};

/// What a session takes over from the document that it began with.
pub struct Inheritance {
    pub source: Option<String>,
    pub pins: Vec<Pin>,
    pub notes: Vec<Note>,
}

impl Inheritance {
    pub fn read(document: &str) -> Self {
        Self {
            source: frame::find(document, "ck-origin").next().and_then(|origin| origin.attribute("session")),
            pins: frame::find(document, "ck-pin").map(|pin| Pin::unframed(&pin)).collect(),
            notes: frame::find(document, "ck-note").filter_map(|note| Note::unframed(&note)).collect(),
        }
    }
}

/// The document less its pins and notes, which a checkpoint carries as they now are.
pub fn without_inheritance(document: &str) -> String {
    let mut text = Topic::parse(document).map_or(document, |(.., body)| body).to_owned();
    for tag in ["ck-pin", "ck-note"] {
        let spans: Vec<_> = frame::find(&text, tag).map(|found| found.span).collect();
        for span in spans.into_iter().rev() {
            text.replace_range(span, "");
        }
    }
    text
}

/// The document inside a checkpoint. Whole, it keeps its own frames; clipped, they could be left open, so they are escaped.
pub fn carried(document: &str, bytes: usize, at: &str) -> String {
    let attributes = [("at", json!(at))];
    if document.len() > bytes {
        return frame("ck-handoff", &attributes, &text::clip(document, bytes, at));
    }
    format!("{}\n{}\n</ck-handoff>\n", frame::open("ck-handoff", &attributes), document.trim_end())
}
