//! The working set: the latest views of the files in hand, kept across a cut so that the next edit is not made blind.
//!
//! Every carried token is paid for in each later request, so most of the budget is open only to files that are being
//! edited again and again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::recall::marker::address;
use crate::text::frame::frame;
use crate::text::{Tokens, share, tokens_in};
use crate::transcript::{Access, Call, Item, Role, Seq, Transcript};

const FRAME_TOKENS: Tokens = 30;
/// Interest in a file falls by a factor of e over this many tokens of later history.
const FADE: f64 = 25_000.0;
/// Older views are not looked at.
const HORIZON: Tokens = 150_000;
/// A file's heat is the sum of its touches, faded by their age. An edit counts 1, and a read this.
const READ_HEAT: f64 = 0.3;
/// From this heat a file counts as being edited.
const HOT: f64 = 3.0;
/// The part of the budget that other files may fill.
const COOL_SHARE: f64 = 0.2;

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
    /// 1 for the newest item, falling toward 0.
    freshness: f64,
}

impl View<'_> {
    fn tokens(&self) -> Tokens {
        tokens_in(self.text.len() + self.path.len()) + FRAME_TOKENS
    }
}

pub(super) fn carry(transcript: &Transcript, tail: &[Arc<Item>], budget: Tokens) -> String {
    let (mut views, heat) = candidates(transcript, tail, budget);
    // A view twice as large is more likely to hold the next edit's target, but not twice as likely.
    let worth = |view: &View| heat[view.path] * (view.freshness / view.tokens() as f64).sqrt();
    views.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let (mut left, mut left_for_cool) = (budget, share(budget, COOL_SHARE));
    views.retain(|view| {
        let cool = if heat[view.path] < HOT { view.tokens() } else { 0 };
        let rest = left.checked_sub(view.tokens()).zip(left_for_cool.checked_sub(cool));
        rest.map(|rest| (left, left_for_cool) = rest).is_some()
    });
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

/// Recent views that nothing later replaces and that the tail does not hold, and the heat of their files.
fn candidates<'a>(
    transcript: &'a Transcript,
    tail: &[Arc<Item>],
    budget: Tokens,
) -> (Vec<View<'a>>, HashMap<&'a str, f64>) {
    let in_tail: HashSet<Seq> = tail.iter().map(|item| item.seq).collect();
    let (mut seen_whole, mut read_again) = (HashSet::new(), HashSet::new());
    let (mut views, mut heat, mut age) = (Vec::new(), HashMap::new(), 0);
    for item in transcript.items.iter().rev().filter(|item| item.role() != Role::Checkpoint) {
        age += item.tokens;
        if age > HORIZON {
            break;
        }
        let Some(outcome) = item.outcome().filter(|outcome| !outcome.error && outcome.original.is_none()) else {
            continue;
        };
        let Call { file: Some((access, path)), arguments, .. } = &*outcome.call else { continue };
        let (is_read, freshness) = (*access == Access::Read, (-(age as f64) / FADE).exp());
        *heat.entry(path.as_str()).or_default() += if is_read { READ_HEAT * freshness } else { freshness };

        let unusable = outcome.nested || (is_read && item.tokens > budget);
        let superseded = seen_whole.contains(path) || (is_read && !read_again.insert(arguments));
        if *access == Access::Write || (is_read && !unusable && !is_ranged(arguments)) {
            seen_whole.insert(path);
        }
        if unusable || superseded || in_tail.contains(&item.seq) {
            continue;
        }
        let text = if is_read {
            item.text.clone()
        } else {
            serde_json::from_str::<Written>(arguments).map(|written| written.new_string).unwrap_or_default()
        };
        if !text.trim().is_empty() {
            views.push(View { item, access: *access, path, text, freshness });
        }
    }
    (views, heat)
}

/// Whether a read asked for only some of the file's lines.
fn is_ranged(arguments: &str) -> bool {
    serde_json::from_str::<Map<String, Value>>(arguments)
        .is_ok_and(|given| ["offset", "limit", "view_range"].iter().any(|key| given.contains_key(*key)))
}
