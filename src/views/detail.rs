//! A session in detail, for the Context tab.

use serde::Serialize;

use crate::checkpoint::notes::Note;
use crate::checkpoint::pins::Pin;
use crate::engine::Engine;
use crate::session::Session;
use crate::subagents::{self, Subagent};
use crate::text::{self, Tokens, name_of, tokens_in};
use crate::transcript::{Item, Opening, Prompt, Seq, Transcript};

const CHART_POINTS: usize = 400;
const ITEMS: usize = 40;
const WHOLE_PATH_BYTES: usize = 36;

#[derive(Serialize)]
pub struct Share {
    pub seq: Option<Seq>,
    pub role: String,
    pub label: String,
    pub tokens: Tokens,
}

#[derive(Serialize)]
struct Checkpoint {
    id: String,
    index: usize,
    time: u64,
    #[serde(flatten)]
    opening: Opening,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    prompts: Vec<Prompt>,
    evictions: Vec<Seq>,
    cache_hit_rate: Option<f64>,
    items: Vec<Share>,
    checkpoints: Vec<Checkpoint>,
    pins: Vec<Pin>,
    notes: Vec<Note>,
    subagents: Vec<Subagent>,
}

impl Detail {
    pub async fn of(engine: &Engine, session: &Session) -> Self {
        let subagents = subagents::roster(engine, session).await.unwrap_or_default();
        let transcript = session.transcript();
        let counted = transcript.meter.counted;
        let checkpoints = transcript.windows.iter().filter_map(|window| {
            Some(Checkpoint {
                id: window.id.clone(),
                index: window.index,
                time: window.created_at,
                opening: window.opening?,
            })
        });
        Self {
            prompts: thinned(&transcript.meter.prompts),
            evictions: evictions(&transcript),
            cache_hit_rate: Some(counted.input + counted.cached)
                .filter(|&all| all > 0)
                .map(|all| counted.cached as f64 / all as f64),
            items: largest_items(&transcript, ITEMS),
            checkpoints: checkpoints.collect(),
            pins: transcript.ledger.pins.all.clone(),
            notes: transcript.ledger.notes.all.iter().rev().cloned().collect(),
            subagents,
        }
    }
}

pub fn largest_items(transcript: &Transcript, count: usize) -> Vec<Share> {
    let mut items: Vec<_> = transcript.surface.iter().collect();
    items.sort_by_key(|item| std::cmp::Reverse(item.tokens));
    let share = |seq, role, label, tokens| Share { seq, role, label, tokens: transcript.meter.scaled(tokens) };
    let mut shares: Vec<_> = items
        .iter()
        .take(count)
        .map(|item| share(Some(item.seq), name_of(item.role()), label(item), item.tokens))
        .collect();
    if let Some(request) = &transcript.request {
        let fixed =
            [("system", "System prompt", request.system_bytes), ("tools", "Tool schemas", request.schema_bytes)];
        let present = fixed.into_iter().filter(|(.., bytes)| *bytes > 0);
        shares.extend(present.map(|(role, label, bytes)| share(None, role.into(), label.into(), tokens_in(bytes))));
    }
    shares.sort_by_key(|share| std::cmp::Reverse(share.tokens));
    shares.truncate(count);
    shares
}

/// A long path is shown by its end, since a narrow column would otherwise keep only the part that all paths share.
fn label(item: &Item) -> String {
    let silent_call = || item.calls().first().filter(|_| item.text.trim().is_empty());
    let shortened = item.outcome().map(|outcome| &outcome.call).or_else(silent_call).and_then(|call| {
        let (_, path) = call.file.as_ref().filter(|(_, path)| path.len() > WHOLE_PATH_BYTES)?;
        let (start, _) = path.rmatch_indices(['/', '\\']).nth(1)?;
        Some(text::line(&format!("{} …{}", call.name, &path[start..]), 80))
    });
    shortened.unwrap_or_else(|| item.label())
}

/// Where each batch of results was replaced: the first of a run of replacements with no other item between them.
fn evictions(transcript: &Transcript) -> Vec<Seq> {
    let replaces = |item: &Item| item.outcome().is_some_and(|outcome| outcome.original.is_some());
    let starts = transcript.items.windows(2).filter(|pair| !replaces(&pair[0]) && replaces(&pair[1]));
    starts.map(|pair| pair[1].seq).collect()
}

/// Keeps the lowest and highest prompt of each stretch, so that no cut is smoothed away.
fn thinned(prompts: &[Prompt]) -> Vec<Prompt> {
    if prompts.len() <= CHART_POINTS {
        return prompts.to_vec();
    }
    let stretches = prompts.chunks(prompts.len().div_ceil(CHART_POINTS / 2 - 1));
    let extremes = stretches
        .flat_map(|stretch| [stretch.iter().min_by_key(|p| p.tokens), stretch.iter().max_by_key(|p| p.tokens)]);
    let mut kept: Vec<Prompt> = extremes.chain([prompts.last()]).flatten().copied().collect();
    kept.sort_by_key(|prompt| prompt.seq);
    kept.dedup_by_key(|prompt| prompt.seq);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_each_peak_each_trough_and_the_latest_prompt() {
        let saw: Vec<_> =
            (0..10_007).map(|step| Prompt { seq: step, time: 0, tokens: step as Tokens % 1000, cached: 0 }).collect();
        let kept = thinned(&saw);
        let count = |tokens| kept.iter().filter(|prompt| prompt.tokens == tokens).count();
        assert!(kept.len() <= CHART_POINTS);
        assert!(kept.is_sorted_by_key(|prompt| prompt.seq));
        assert_eq!((count(999), count(0)), (10, 11));
        assert_eq!(kept.last().map(|prompt| prompt.seq), Some(10_006));
    }
}
