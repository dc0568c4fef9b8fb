//! Frames: the tags that say who wrote each part of a checkpoint or a handoff document.
//!
//! Framed text can neither close its frame nor open another. Only the `<` of one of our own tags is escaped, so
//! ordinary text stands word for word, and the escape can be undone exactly.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// What follows the `<` of one of our tags. A model reads past spaces and invisible characters, so those hide nothing.
const TAG: &str =
    r"[/\s\u{ad}\u{200b}-\u{200f}\u{2060}-\u{2064}\u{feff}]*(?i-u:ck-|compacted-summary|new_context_window)";

static UNSAFE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(<|&(?:amp;)*lt;)({TAG})")).unwrap());
static ESCAPED: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("&((?:amp;)*lt;)({TAG})")).unwrap());

pub fn escape(text: &str) -> Cow<'_, str> {
    UNSAFE.replace_all(text, |found: &regex::Captures| match &found[1] {
        "<" => format!("&lt;{}", &found[2]),
        entity => format!("&amp;{}{}", &entity[1..], &found[2]),
    })
}

fn unescape(text: &str) -> Cow<'_, str> {
    ESCAPED.replace_all(text, |found: &regex::Captures| match found[1].strip_prefix("amp;") {
        None => format!("<{}", &found[2]),
        Some(rest) => format!("&{rest}{}", &found[2]),
    })
}

/// An opening tag. Attribute values are JSON; a null one is left out.
pub fn open(tag: &str, attributes: &[(&str, Value)]) -> String {
    let written = attributes
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| format!(" {key}={}", value.to_string().replace('<', "\\u003c").replace('>', "\\u003e")));
    format!("<{tag}{}>", written.collect::<String>())
}

pub fn frame(tag: &str, attributes: &[(&str, Value)], body: &str) -> String {
    format!("{}\n{}\n</{tag}>\n", open(tag, attributes), escape(body))
}

/// A frame that names its writer, or nothing for a blank body.
pub fn framed(tag: &str, by: Option<&str>, body: &str) -> String {
    if body.trim().is_empty() { String::new() } else { frame(tag, &[("by", by.into())], body) }
}

/// A frame read back from text that we wrote.
pub struct Found<'a> {
    attributes: &'a str,
    body: &'a str,
    /// Where the whole frame stands in the text.
    pub span: std::ops::Range<usize>,
}

impl Found<'_> {
    pub fn body(&self) -> String {
        unescape(self.body).into_owned()
    }

    pub fn attribute<T: DeserializeOwned>(&self, wanted: &str) -> Option<T> {
        let mut rest = self.attributes;
        loop {
            let (key, after) = rest.trim_start().split_once('=')?;
            let mut values = serde_json::Deserializer::from_str(after).into_iter::<Value>();
            let value = values.next()?.ok()?;
            if key == wanted {
                return serde_json::from_value(value).ok();
            }
            rest = &after[values.byte_offset()..];
        }
    }
}

/// Every frame with this tag, in order.
pub fn find<'a>(text: &'a str, tag: &str) -> impl Iterator<Item = Found<'a>> + use<'a> {
    let (opening, closing, mut from) = (format!("<{tag}"), format!("\n</{tag}>"), 0);
    std::iter::from_fn(move || {
        let start = from + text[from..].find(&opening)?;
        let (attributes, rest) = text[start + opening.len()..].split_once(">\n")?;
        let (body, after) = rest.split_once(&closing)?;
        from = text.len() - after.len();
        Some(Found { attributes, body, span: start..from })
    })
}
