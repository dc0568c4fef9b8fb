//! The working set: the latest views of the files in hand, kept across a cut so that the next edit is not made blind.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use crate::recall::marker::address;
use crate::text::frame::frame;
use crate::text::{Tokens, tokens_in};
use crate::transcript::{Access, Call, Item, Seq, Transcript};

const FRAME_TOKENS: Tokens = 30;
/// Interest in a view falls by a factor of e over this many budgets of later history.
const FADE: f64 = 4.0;
/// The worth of a file that has not been edited since it was read, beside one that has.
const ONLY_READ: f64 = 0.5;

/// The text that a write or an edit left in a file.
#[derive(Deserialize)]
struct Written {
    #[serde(alias = "content", alias = "new_str", alias = "file_text")]
    new_string: String,
}

struct View<'a> {
    item: &'a Item,
    access: Access,
    path: &'a str,
    text: String,
    /// The chance that it is needed again, per token that it costs. Only its order matters.
    worth: f64,
}

impl View<'_> {
    fn tokens(&self) -> Tokens {
        tokens_in(self.text.len() + self.path.len()) + FRAME_TOKENS
    }
}

pub(super) fn carry(transcript: &Transcript, tail: &[Arc<Item>], budget: Tokens) -> String {
    let mut views = candidates(transcript, tail, budget);
    views.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let mut left = budget;
    views.retain(|view| left.checked_sub(view.tokens()).map(|rest| left = rest).is_some());
    views.sort_by_key(|view| (view.path, view.item.seq));
    let framed = |view: &View| {
        let changed = transcript.ledger.files.get(view.path).and_then(|file| file.changed);
        let attributes = [
            ("path", json!(view.path)),
            ("as", json!(if view.access == Access::Read { "read" } else { "written" })),
            ("at", json!(address(view.item.seq))),
            ("changed_since", json!(changed.filter(|&seq| seq > view.item.seq).map(|_| true))),
        ];
        frame("ck-file", &attributes, &view.text)
    };
    views.iter().map(framed).collect()
}

/// Recent views that nothing later replaces and that the tail does not hold.
fn candidates<'a>(transcript: &'a Transcript, tail: &[Arc<Item>], budget: Tokens) -> Vec<View<'a>> {
    let in_tail: HashSet<Seq> = tail.iter().map(|item| item.seq).collect();
    let fade = FADE * budget as f64;
    let (mut rewritten, mut read_again, mut edited) = (HashSet::new(), HashSet::new(), HashSet::new());
    let (mut views, mut age) = (Vec::new(), 0);
    for item in transcript.items.iter().rev() {
        age += item.tokens;
        if age as f64 > 5.0 * fade {
            break;
        }
        let Some(outcome) = item.outcome().filter(|outcome| !outcome.error && outcome.original.is_none()) else {
            continue;
        };
        let Call { file: Some((access, path)), arguments, .. } = &*outcome.call else { continue };
        let superseded = rewritten.contains(path) || (*access == Access::Read && !read_again.insert(arguments));
        match access {
            Access::Write => _ = (rewritten.insert(path), edited.insert(path)),
            Access::Edit => _ = edited.insert(path),
            Access::Read => {}
        }
        if superseded || outcome.nested || in_tail.contains(&item.seq) {
            continue;
        }
        let text = match access {
            Access::Read if item.tokens <= budget => item.text.clone(),
            Access::Read => continue,
            _ => serde_json::from_str::<Written>(arguments).map(|written| written.new_string).unwrap_or_default(),
        };
        if !text.trim().is_empty() {
            let mut view = View { item, access: *access, path, text, worth: 0.0 };
            let in_hand = if edited.contains(path) { 1.0 } else { ONLY_READ };
            // A view twice as large is more likely to hold the next edit's target, but not twice as likely.
            view.worth = in_hand * (-(age as f64) / fade).exp() / (view.tokens() as f64).sqrt();
            views.push(view);
        }
    }
    views
}
