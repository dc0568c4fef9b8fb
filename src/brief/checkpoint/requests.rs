//! The messages that set the task, carried word for word as far as the budget goes.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use crate::brief::frame;
use crate::format::frame::Frame;
use crate::format::{Attribute, Tag, handoff, pointer};
use crate::text;
use crate::transcript::{Ask, Author, Item};

/// A message up to this length is kept whole or not at all. A longer one is most likely a paste, and is clipped first.
const SHORT_CHARS: usize = 2000;
const LEAST_CLIP_BYTES: usize = 400;
/// A frame's tags, and a clipped message's mark.
const FRAME_BYTES: usize = 50;
const MARK_BYTES: usize = 70;
const MOST_POINTERS: usize = 60;

/// How many bytes of each text to keep, or `None` to leave it out. Long texts are clipped before any is left out, and
/// then the oldest go. The first always stays, and so does the last if `last_is_latest`.
pub fn allot(texts: &[&str], last_is_latest: bool, budget: usize) -> Vec<Option<usize>> {
    let latest = texts.len().checked_sub(1).filter(|_| last_is_latest);
    let least = |(index, text): (usize, &&str)| {
        let is_short = text.len() <= budget / 4 && text.chars().nth(SHORT_CHARS).is_none();
        let floor = match index {
            _ if Some(index) == latest => budget / 2,
            0 => budget / 4,
            _ if is_short => text.len(),
            _ => LEAST_CLIP_BYTES,
        };
        Some(text.len().min(floor.max(LEAST_CLIP_BYTES)))
    };
    let cost =
        |index: usize, bytes: usize| bytes + FRAME_BYTES + if bytes < texts[index].len() { MARK_BYTES } else { 0 };
    let mut kept: Vec<_> = texts.iter().enumerate().map(least).collect();
    let mut total: usize = kept.iter().flatten().enumerate().map(|(index, &bytes)| cost(index, bytes)).sum();
    for index in (1..texts.len()).filter(|&index| Some(index) != latest) {
        if total > budget {
            total -= kept[index].take().map_or(0, |bytes| cost(index, bytes));
        }
    }
    let mut spare = budget.saturating_sub(total);
    for index in latest.into_iter().chain((0..texts.len()).take(1)).chain((0..texts.len()).rev()) {
        if let Some(bytes) = &mut kept[index] {
            let more = spare.min(texts[index].len() - *bytes);
            (*bytes, spare) = (*bytes + more, spare - more);
        }
    }
    kept
}

/// The frames of all asks that are not in the tail.
pub(super) fn carry(asks: &[Ask], tail: &[Arc<Item>], budget: usize) -> String {
    let in_tail: HashSet<_> = tail.iter().map(|item| item.seq).collect();
    let last_is_latest = asks.last().is_some_and(|ask| !in_tail.contains(&ask.item.seq));
    let asks: Vec<_> = asks.iter().filter(|ask| !in_tail.contains(&ask.item.seq)).collect();
    let document = |ask: &Ask| (ask.author == Author::Keeper).then(|| handoff::without_inheritance(&ask.item.text));
    let documents: Vec<_> = asks.iter().map(|ask| document(ask)).collect();
    let texts: Vec<_> =
        asks.iter().zip(&documents).map(|(ask, document)| document.as_deref().unwrap_or(&ask.item.text)).collect();

    // A forked subagent's first request is its brief, so that is allotted as if it came before what it inherited.
    let brief = asks.iter().rposition(|ask| ask.is_brief).filter(|&at| !last_is_latest || at + 1 < asks.len());
    let (front, mut ranked) = (brief.map_or(0, |at| at + 1), texts.clone());
    ranked[..front].rotate_right(front.min(1));
    let mut allotted = allot(&ranked, last_is_latest, budget);
    allotted[..front].rotate_left(front.min(1));

    let (mut frames, mut left_out) = (Vec::new(), Vec::new());
    for ((ask, text), bytes) in asks.iter().zip(&texts).zip(allotted) {
        let at = pointer::to(ask.item.seq);
        let Some(bytes) = bytes else {
            left_out.push(at);
            continue;
        };
        let attributes = [
            (Attribute::At, json!(at)),
            (Attribute::Answered, json!(ask.answer.as_ref().map(|_| true))),
            (Attribute::Attachments, json!(Some(ask.item.media).filter(|&count| count > 0))),
        ];
        frames.push(match ask.author {
            Author::Keeper => carried_document(text, bytes, &at),
            Author::Parent => frame(Tag::Parent, &attributes, &text::clip(text, bytes, &at)),
            _ => frame(Tag::User, &attributes, &text::clip(text, bytes, &at)),
        });
    }
    if !left_out.is_empty() {
        let listed = left_out[left_out.len().saturating_sub(MOST_POINTERS)..].join(" ");
        let body = format!(
            "{} requests did not fit. lookup_raw_history with filter_role user lists them all; the latest are at {listed}",
            left_out.len()
        );
        frames.insert(1, frame(Tag::LeftOut, &[], &body));
    }
    frames.concat()
}

/// The document inside a checkpoint. Whole, it keeps its own frames; clipped, they could be left open, so they are escaped.
fn carried_document(document: &str, bytes: usize, at: &str) -> String {
    let frame = Frame::new(Tag::Handoff).with(Attribute::At, at);
    if document.len() > bytes {
        frame.around(&text::clip(document, bytes, at))
    } else {
        frame.around_frames(document.trim_end())
    }
}
