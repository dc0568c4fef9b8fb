//! Reading a handoff document back, in the session that began with it.

use super::frame;
use super::{Attribute, Note, Pin, Tag, Topic};

/// What a session takes over from the document that it began with.
pub struct Inheritance {
    pub source: Option<String>,
    pub pins: Vec<Pin>,
    pub notes: Vec<Note>,
}

impl Inheritance {
    pub fn read(document: &str, window_id: &str, time: u64) -> Self {
        Self {
            source: frame::find(document, Tag::Origin).next().and_then(|origin| origin.attribute(Attribute::Session)),
            pins: frame::find(document, Tag::Pin).map(|pin| Pin::unframed(&pin)).collect(),
            notes: frame::find(document, Tag::Note).filter_map(|note| Note::unframed(&note, window_id, time)).collect(),
        }
    }
}

/// The document less its pins and notes, which a checkpoint carries as they now are.
pub fn without_inheritance(document: &str) -> String {
    let mut text = Topic::parse(document).map_or(document, |notice| notice.body).to_owned();
    for tag in [Tag::Pin, Tag::Note] {
        let spans: Vec<_> = frame::find(&text, tag).map(|found| found.span()).collect();
        for span in spans.into_iter().rev() {
            text.replace_range(span, "");
        }
    }
    text
}
