//! The working set: the latest views of the files in hand, kept across a cut so that the next edit is not made blind.
//!
//! Every carried token is paid for in each later request, so most of the budget is open only to files that are being
//! edited again and again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::brief::frame;
use crate::format::{Attribute, Seq, Tag, pointer};
use crate::text::Estimated;
use crate::transcript::{Access, Item, Role, Transcript};

const FRAME_TOKENS: Estimated = Estimated(30);
/// Interest in a file falls by a factor of e over this many tokens of later history.
const FADE: f64 = 25_000.0;
/// Older views are not looked at.
const HORIZON: Estimated = Estimated(150_000);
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
    fn tokens(&self) -> Estimated {
        Estimated::of_bytes(self.text.len() + self.path.len()) + FRAME_TOKENS
    }
}

pub(super) fn carry(transcript: &Transcript, tail: &[Arc<Item>], budget: Estimated) -> String {
    let (mut views, heat) = candidates(transcript, tail, budget);
    // A view twice as large is more likely to hold the next edit's target, but not twice as likely.
    let worth = |view: &View| heat[view.path] * (view.freshness / view.tokens().0 as f64).sqrt();
    views.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let (mut left, mut left_for_cool) = (budget, budget.share(COOL_SHARE));
    views.retain(|view| {
        let cool = if heat[view.path] < HOT { view.tokens() } else { Estimated::ZERO };
        let rest = left.checked_sub(view.tokens()).zip(left_for_cool.checked_sub(cool));
        rest.map(|rest| (left, left_for_cool) = rest).is_some()
    });
    views.sort_by_key(|view| (view.path, view.item.seq));
    let framed = |view: &View| {
        let changed = transcript.ledger().files.get(view.path).and_then(|file| file.changed);
        let attributes = [
            (Attribute::Path, json!(view.path)),
            (Attribute::As, json!(if view.access == Access::Read { "read" } else { "written" })),
            (Attribute::At, json!(pointer::to(view.item.seq))),
            (Attribute::ChangedSince, json!(changed.filter(|&seq| seq > view.item.seq).map(|_| true))),
        ];
        frame(Tag::File, &attributes, &view.text)
    };
    views.iter().map(framed).collect()
}

/// Recent views that nothing later replaces and that the tail does not hold, and the heat of their files.
fn candidates<'a>(
    transcript: &'a Transcript,
    tail: &[Arc<Item>],
    budget: Estimated,
) -> (Vec<View<'a>>, HashMap<&'a str, f64>) {
    let in_tail: HashSet<Seq> = tail.iter().map(|item| item.seq).collect();
    let (mut seen_whole, mut read_again) = (HashSet::new(), HashSet::new());
    let (mut views, mut heat, mut age) = (Vec::new(), HashMap::new(), Estimated::ZERO);
    for item in transcript.items().iter().rev().filter(|item| item.role() != Role::Checkpoint) {
        age += item.tokens;
        if age > HORIZON {
            break;
        }
        let Some(result) = item.result().filter(|result| !result.error && result.original.is_none()) else {
            continue;
        };
        let Some((access, path)) = result.call.file() else { continue };
        let arguments = &result.call.arguments;
        let (is_read, freshness) = (access == Access::Read, (-(age.0 as f64) / FADE).exp());
        *heat.entry(path).or_default() += if is_read { READ_HEAT * freshness } else { freshness };

        let unusable = result.nested || (is_read && item.tokens > budget);
        let superseded = seen_whole.contains(path) || (is_read && !read_again.insert(arguments));
        if access == Access::Write || (is_read && !unusable && !is_ranged(arguments)) {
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
            views.push(View { item, access, path, text, freshness });
        }
    }
    (views, heat)
}

/// Whether a read asked for only some of the file's lines.
fn is_ranged(arguments: &str) -> bool {
    serde_json::from_str::<Map<String, Value>>(arguments)
        .is_ok_and(|given| ["offset", "limit", "view_range"].iter().any(|key| given.contains_key(*key)))
}
