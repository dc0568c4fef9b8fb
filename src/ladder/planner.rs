//! Pricing the ways to make room. Nothing here changes anything.
//!
//! An option is priced per step of work that it buys: what it costs once, spread over the steps until the window is
//! back at the cut line, plus the cached prompt that each of those steps pays for.

use std::collections::HashSet;

use super::limits::Room;
use crate::checkpoint::{self, Closing, Draft, Work};
use crate::host::Rewrite;
use crate::recall::marker;
use crate::settings::{Prices, Settings, Strategy};
use crate::text::{Tokens, bytes_in, share, tokens_in};
use crate::transcript::{Access, Item, Transcript, tokens_of};

const EXPECTED_SUMMARY: Tokens = 2000;
/// Dropping a token from just behind the newest step is taken to cost this many cache misses in redone work. The cost
/// falls by a factor of e with each `RECENCY` tokens of depth.
const RELEARNING: f64 = 6.0;
const RECENCY: f64 = 6000.0;
/// Eviction spares this part of the room, counted from the newest item.
const SPARED: f64 = 0.15;
const LEAST_EVICTED: Tokens = 200;
/// An eviction has to free this part of the room, so that the prefix is broken rarely.
const LEAST_BATCH: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct CutPlan {
    /// The surface is replaced up to, and not including, this position.
    pub end: usize,
    /// The next prompt after the cut.
    pub after: Tokens,
    /// The fixed part and the checkpoint: what no cut can get below.
    pub floor: Tokens,
    price: f64,
}

pub struct Planner<'a> {
    pub transcript: &'a Transcript,
    pub settings: &'a Settings,
    pub strategy: Strategy,
    pub room: Room,
}

impl Planner<'_> {
    /// The cheapest cut that leaves the model its first look at new results.
    pub fn cut(&self) -> CutPlan {
        let (transcript, Prices { hit, miss, output }) = (self.transcript, self.settings.prices);
        let (surface, deepest) = (&transcript.surface, transcript.unseen_start());
        let floor = self.floor(deepest);
        // A summary is paid for, and whatever cannot be fetched again is as good as read once more.
        let forgotten: Tokens =
            surface[..deepest].iter().filter(|item| !self.is_evictable(item)).map(|item| item.tokens).sum();
        let summary = match self.strategy {
            Strategy::Summary => hit * transcript.meter.estimated() as f64 + output * self.expected_summary() as f64,
            Strategy::Rollover => 0.0,
        };
        let plan = |end: usize, tail: Tokens| {
            let after = floor + tail + self.room.incoming;
            let relearning = RELEARNING * miss * RECENCY * (-(tail as f64) / RECENCY).exp();
            let once = summary + miss * forgotten as f64 + relearning + (miss - hit) * (after - self.room.fixed) as f64;
            CutPlan { end, after, floor, price: self.per_step(once, after) }
        };
        let mut tail = tokens_of(&surface[deepest..]);
        let mut best = plan(deepest, tail);
        for end in (transcript.first_cuttable() + 1..deepest).rev() {
            tail += surface[end].tokens;
            if tail > self.room.free() / 4 {
                break;
            }
            if transcript.is_boundary(end) && plan(end, tail).price < best.price {
                best = plan(end, tail);
            }
        }
        best
    }

    /// The fixed part and the checkpoint, for a cut at `end`.
    pub fn floor(&self, end: usize) -> Tokens {
        let summary = "-".repeat(bytes_in(self.expected_summary()));
        let closing = match self.strategy {
            Strategy::Summary => Closing::Summary(&summary),
            Strategy::Rollover => Closing::Rollover { goal: None, prompt: &self.settings.seed_goal_prompt },
        };
        let draft = Draft { end, budget: self.room.budget(), work: &Work::default(), closing };
        self.room.fixed + tokens_in(checkpoint::render(self.transcript, &draft).len())
    }

    /// The batch of results to evict, if there is one that beats a cut. Stale reads alone are tried first.
    pub fn eviction(&self) -> Option<Vec<Rewrite>> {
        let (stale, old) = self.evictable();
        let mut all = [stale.clone(), old].concat();
        all.sort_unstable();
        let priced = [stale, all].into_iter().filter_map(|batch| Some((self.price_eviction(&batch)?, batch)));
        let (price, batch) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let rewrite = |position: &usize| {
            let item = &self.transcript.surface[*position];
            Rewrite { seq: item.seq, text: marker::evicted(self.transcript.original(item).seq) }
        };
        (price < self.cut().price).then(|| batch.iter().map(rewrite).collect())
    }

    fn price_eviction(&self, batch: &[usize]) -> Option<f64> {
        let (surface, Prices { hit, miss, .. }) = (&self.transcript.surface, self.settings.prices);
        let pointer = tokens_in(marker::evicted(u64::MAX).len()) + 4;
        let freed: Tokens = batch.iter().map(|&position| surface[position].tokens - pointer).sum();
        let after = self.transcript.meter.estimated() + self.room.incoming - freed;
        let resent = tokens_of(&surface[*batch.first()?..]) - freed;
        (after + share(self.room.free(), LEAST_BATCH) <= self.room.line)
            .then(|| self.per_step((miss - hit) * resent as f64, after))
    }

    /// Positions of old results, in order: those that a later call made stale, and the others. The latest view of a file
    /// that is being edited is in neither.
    fn evictable(&self) -> (Vec<usize>, Vec<usize>) {
        let (transcript, spared) = (self.transcript, share(self.room.free(), SPARED));
        let (mut repeated, mut rewritten, mut edited) = (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut stale, mut old, mut depth, unseen) = (Vec::new(), Vec::new(), 0, transcript.unseen_start());
        for (position, item) in transcript.surface.iter().enumerate().rev() {
            let is_old = depth >= spared && position < unseen;
            depth += item.tokens;
            let Some(call) = item.outcome().filter(|outcome| !outcome.error).map(|outcome| &outcome.call) else {
                continue;
            };
            let path = call.file.as_ref().map(|(_, path)| path);
            let is_stale = !repeated.insert((&call.name, &call.arguments)) || rewritten.contains(&path);
            match call.file {
                Some((Access::Write, _)) => _ = rewritten.insert(path),
                Some((Access::Edit, _)) => _ = edited.insert(path),
                _ => {}
            }
            if is_old && self.is_evictable(item) && (is_stale || !edited.contains(&path)) {
                if is_stale { &mut stale } else { &mut old }.push(position);
            }
        }
        stale.reverse();
        old.reverse();
        (stale, old)
    }

    fn is_evictable(&self, item: &Item) -> bool {
        item.tokens >= LEAST_EVICTED
            && item.outcome().is_some_and(|outcome| {
                !outcome.error && outcome.exact && self.settings.evictable_tools.contains(&outcome.call.name)
            })
    }

    fn expected_summary(&self) -> Tokens {
        EXPECTED_SUMMARY.min(self.room.full / 10)
    }

    fn per_step(&self, once: f64, after: Tokens) -> f64 {
        let steps = self.room.line.saturating_sub(after).max(1) as f64 / self.transcript.meter.growth().max(1) as f64;
        once / steps + self.settings.prices.hit * (after + self.room.line) as f64 / 2.0
    }
}
