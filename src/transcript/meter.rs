//! How large the next prompt is: the provider's last count, plus an estimate of what changed since.

use super::{Seq, Usage};
use crate::text::{Tokens, share};

/// A count below this part of our estimate is taken for a gateway's placeholder.
const LEAST_BELIEVABLE: f64 = 0.4;
const MOST_SCALE: f64 = 3.0;
/// The growth assumed of a session that has too few steps to tell.
const USUAL_GROWTH: Tokens = 1000;
const USUAL_GROWTH_STEPS: usize = 10;

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Prompt {
    pub seq: Seq,
    pub time: u64,
    pub tokens: Tokens,
    pub cached: Tokens,
}

#[derive(Clone, Copy, Debug)]
struct Anchor {
    measured: Tokens,
    estimated: Tokens,
}

#[derive(Debug, Default)]
pub struct Meter {
    /// Estimated: the tool schemas, and the system prompt where it is not an item.
    pub header: Tokens,
    /// Estimated: all items in the window.
    pub items: Tokens,
    pub prompts: Vec<Prompt>,
    /// Sums over the requests that the provider counted.
    pub counted: Usage,
    appended: Tokens,
    anchor: Option<Anchor>,
    /// Measured tokens per estimated token.
    scale: Option<f64>,
}

impl Meter {
    pub fn estimated(&self) -> Tokens {
        self.header + self.items
    }

    pub fn tokens(&self) -> Tokens {
        match self.anchor {
            Some(Anchor { measured, estimated }) if self.estimated() >= estimated => {
                measured + share(self.estimated() - estimated, self.caution())
            }
            _ => self.scaled(self.estimated()),
        }
    }

    /// An estimate, corrected by how the provider has counted this session.
    pub fn scaled(&self, estimate: Tokens) -> Tokens {
        share(estimate, self.scale.unwrap_or(1.0))
    }

    /// The correction for text that the provider has not counted yet. It never lowers an estimate.
    pub fn caution(&self) -> f64 {
        self.scale.unwrap_or(1.0).max(1.0)
    }

    /// Estimated tokens added per step, on average.
    pub fn growth(&self) -> Tokens {
        (self.appended + USUAL_GROWTH * USUAL_GROWTH_STEPS) / (self.prompts.len() + USUAL_GROWTH_STEPS)
    }

    pub fn append(&mut self, tokens: Tokens) {
        self.items += tokens;
        self.appended += tokens;
    }

    pub fn replace(&mut self, removed: Tokens, added: Tokens) {
        self.items = self.items + added - removed;
        self.forget_count();
    }

    /// The last count no longer describes the prompt. What it taught about the scale is kept.
    pub fn forget_count(&mut self) {
        self.anchor = None;
    }

    /// Takes in a reply, which must already be appended.
    pub fn reply(&mut self, seq: Seq, time: u64, reply_tokens: Tokens, usage: Option<Usage>) {
        let estimated = self.estimated();
        let believable =
            |usage: &Usage| usage.input + usage.cached >= share(estimated - reply_tokens, LEAST_BELIEVABLE);
        let Some(usage) = usage.filter(believable) else {
            self.prompts.push(Prompt { seq, time, tokens: self.tokens().saturating_sub(reply_tokens), cached: 0 });
            return;
        };
        let prompt = usage.input + usage.cached;
        let measured = prompt + usage.output;
        self.anchor = Some(Anchor { measured, estimated });
        self.scale = Some((prompt as f64 / (estimated - reply_tokens).max(1) as f64).min(MOST_SCALE));
        self.counted.input += usage.input;
        self.counted.cached += usage.cached;
        self.prompts.push(Prompt { seq, time, tokens: prompt, cached: usage.cached });
    }
}
