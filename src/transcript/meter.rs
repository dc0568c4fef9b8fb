//! How large the next prompt is: the provider's last count, plus an estimate of what changed since.

use super::{Item, Usage};
use crate::format::Seq;
use crate::text::{Estimated, Measured, Scale};

/// A count below this part of our estimate is taken for a gateway's placeholder.
const LEAST_BELIEVABLE: f64 = 0.4;
/// The growth assumed of a session that has too few steps to tell.
const USUAL_GROWTH: Estimated = Estimated(1000);
const USUAL_GROWTH_STEPS: usize = 10;

/// The size of one request.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Prompt {
    pub seq: Seq,
    pub time: u64,
    pub tokens: Measured,
    /// The part that hit the cache.
    pub cached: Measured,
}

/// The provider's last count, and our estimate of the same prompt and reply.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    measured: Measured,
    estimated: Estimated,
}

#[derive(Clone, Debug, Default)]
pub struct Meter {
    header: Estimated,
    /// All items in the window.
    items: Estimated,
    /// All items ever appended.
    appended: Estimated,
    prompts: Vec<Prompt>,
    counted: Usage,
    anchor: Option<Anchor>,
    scale: Scale,
}

impl Meter {
    /// The tool schemas, and the system prompt where it is not an item.
    pub fn header(&self) -> Estimated {
        self.header
    }

    pub fn estimated(&self) -> Estimated {
        self.header + self.items
    }

    pub fn tokens(&self) -> Measured {
        let since_anchor = |anchor: Anchor| Some((anchor.measured, self.estimated().checked_sub(anchor.estimated)?));
        match self.anchor.and_then(since_anchor) {
            Some((measured, added)) => measured + self.scale.cautious().measure(added),
            None => self.scale.measure(self.estimated()),
        }
    }

    /// How the provider has counted this session.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// What a step adds, on average.
    pub fn growth(&self) -> Estimated {
        (self.appended + USUAL_GROWTH * USUAL_GROWTH_STEPS) / (self.steps() + USUAL_GROWTH_STEPS)
    }

    pub fn steps(&self) -> usize {
        self.prompts.len()
    }

    pub fn prompts(&self) -> &[Prompt] {
        &self.prompts
    }

    /// Sums over the requests that the provider counted.
    pub fn counted(&self) -> Usage {
        self.counted
    }

    pub(super) fn set_header(&mut self, tokens: Estimated) {
        self.header = tokens;
    }

    pub(super) fn append(&mut self, tokens: Estimated) {
        self.items += tokens;
        self.appended += tokens;
    }

    pub(super) fn replace(&mut self, removed: Estimated, added: Estimated) {
        self.items = self.items + added - removed;
        self.forget_count();
    }

    /// The last count no longer describes the prompt. What it taught about the scale is kept.
    pub(super) fn forget_count(&mut self) {
        self.anchor = None;
    }

    /// Takes in a reply, which must already be appended.
    pub(super) fn replied(&mut self, reply: &Item, usage: Option<Usage>) {
        let Item { seq, time, .. } = *reply;
        let estimated_prompt = self.estimated() - reply.tokens;
        let least = Scale::default().measure(estimated_prompt.share(LEAST_BELIEVABLE));
        let Some(usage) = usage.filter(|usage| usage.prompt() >= least) else {
            let tokens = self.tokens().saturating_sub(self.scale.measure(reply.tokens));
            self.prompts.push(Prompt { seq, time, tokens, cached: Measured::ZERO });
            return;
        };
        self.anchor = Some(Anchor { measured: usage.prompt() + usage.output, estimated: self.estimated() });
        self.scale = Scale::between(usage.prompt(), estimated_prompt);
        self.counted += usage;
        self.prompts.push(Prompt { seq, time, tokens: usage.prompt(), cached: usage.cached });
    }
}
