//! A session as the engine sees it: a pure fold over the log, fed with new entries only.

mod entry;
mod fold;
mod inbox;
mod item;
mod ledger;
mod meter;
mod tally;
mod windows;

use std::collections::HashSet;
use std::sync::Arc;

pub use entry::*;
pub use inbox::{Inbox, Queued};
pub use item::{Access, Call, Item, Kind, Outcome, Role, message_tokens};
pub use ledger::{Ask, HandedOff, Ledger};
pub use meter::{Meter, Prompt};
pub use tally::Tiers;
pub use windows::{CheckpointKind, Opening, Window, window_id};

use crate::error::{Code, Result};
use crate::host::Model;
use crate::notice::Topic;
use crate::text::Tokens;

/// The log formats whose rules we know. On any other, we ask the host to write nothing.
const KNOWN_FORMATS: [i64; 2] = [0, 4];

/// A reply that hit the output limit.
#[derive(Clone, Debug)]
pub struct CutOff {
    /// Whether the host dropped a tool call with it.
    pub in_call: bool,
    pub reply: Option<Arc<Item>>,
}

/// A subagent's one recovery from its output limit.
#[derive(Clone, Debug)]
pub struct Recovery {
    pub first_part: Option<Arc<Item>>,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub header: Header,
    pub live: Option<Live>,
    /// The first position not read yet.
    pub next: Seq,
    /// All history, in log order.
    pub items: Vec<Arc<Item>>,
    /// What the model sees, in the model's order, which is not log order once anything was replaced.
    pub surface: Vec<Arc<Item>>,
    /// Goes up whenever anything on the surface is replaced.
    pub generation: usize,
    pub request: Option<Request>,
    pub context_window: Option<Tokens>,
    pub meter: Meter,
    pub ledger: Ledger,
    pub inbox: Inbox,
    pub tiers: Tiers,
    pub windows: Vec<Window>,
    pub continuable: bool,
    /// How the latest turn ended.
    pub stop_reason: Option<String>,
    pub stop_error: Option<TurnError>,
    /// Set from a cut-off reply to the end of its turn.
    pub cut_off: Option<CutOff>,
    pub recovery: Option<Recovery>,
    pub last_reply: Option<Arc<Item>>,
    /// The notices that were delivered, by topic and subject. Those with no subject are forgotten at each cut.
    said: HashSet<(Topic, String)>,
    call_begun: bool,
    /// Whether the step now open has had its eviction counted.
    evicting: bool,
    /// Whether a subagent's first message, which its parent wrote, has been seen.
    briefed: bool,
}

impl Transcript {
    pub fn item(&self, seq: Seq) -> Option<&Arc<Item>> {
        match self.items.binary_search_by_key(&seq, |item| item.seq) {
            Ok(index) => Some(&self.items[index]),
            Err(_) => self.inbox.stranded_items().find(|item| item.seq == seq),
        }
    }

    /// The item as it first was, before any eviction.
    pub fn original<'a>(&'a self, item: &'a Arc<Item>) -> &'a Arc<Item> {
        item.outcome().and_then(|outcome| self.item(outcome.original?)).unwrap_or(item)
    }

    pub fn position(&self, seq: Seq) -> Option<usize> {
        self.surface.iter().position(|item| item.seq == seq)
    }

    /// The window that is open now. There is one from the first page on.
    pub fn window(&self) -> &Window {
        &self.windows[self.windows.len() - 1]
    }

    /// The size of this window's latest request, or 0 before its first.
    pub fn last_prompt_in_window(&self) -> Tokens {
        let opened = self.window().opening.map_or(0, |opening| opening.seq);
        self.meter.prompts.last().filter(|prompt| prompt.seq > opened).map_or(0, |prompt| prompt.tokens)
    }

    pub fn route(&self) -> Option<&Route> {
        self.request.as_ref().map(|request| &request.route)
    }

    pub fn model(&self) -> Model {
        Model { window: self.context_window, max_tokens: self.request.as_ref().and_then(|request| request.max_tokens) }
    }

    pub fn is_running(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.running)
    }

    pub fn has_said(&self, topic: Topic, subject: &str) -> bool {
        self.said.contains(&(topic, subject.to_owned()))
    }

    pub fn is_child_of(&self, parent: &str) -> bool {
        self.header.subagent && self.header.parent.as_deref() == Some(parent)
    }

    /// The first surface position that a cut may replace. A system prompt before it stays.
    pub fn first_cuttable(&self) -> usize {
        usize::from(self.surface.first().is_some_and(|item| item.role() == Role::System))
    }

    /// Estimated tokens that no cut removes.
    pub fn fixed_tokens(&self) -> Tokens {
        self.meter.header + tokens_of(&self.surface[..self.first_cuttable()])
    }

    /// Whether a cut just before this position keeps every call with its result.
    pub fn is_boundary(&self, position: usize) -> bool {
        self.surface.get(position).is_none_or(|item| item.outcome().is_none())
    }

    /// Where the items that the model has not seen yet begin, counting the reply whose calls they answer.
    pub fn unseen_start(&self) -> usize {
        match self.surface.iter().rposition(|item| item.role() == Role::Assistant) {
            Some(reply) if self.is_boundary(reply + 1) => reply + 1,
            Some(reply) => reply,
            None => self.surface.iter().rposition(|item| item.role() == Role::Checkpoint).map_or(0, |at| at + 1),
        }
        .max(self.first_cuttable())
    }

    /// Where the last step or message begins: all that the host keeps when it cuts an idle session.
    pub fn last_start(&self) -> usize {
        (0..self.surface.len()).rfind(|&at| self.is_boundary(at)).unwrap_or(0).max(self.first_cuttable())
    }

    /// Whether we may have the host write messages into this log.
    pub fn check_writable(&self) -> Result<()> {
        if KNOWN_FORMATS.contains(&self.header.format) {
            return Ok(());
        }
        let format = self.header.format;
        Err(Code::Unsupported.because(format!(
            "This session's log has format {format}, which the plugin does not know, so it leaves the session alone."
        )))
    }

    /// Whether we may have the host write a checkpoint of ours into this log.
    pub fn check_cuttable(&self) -> Result<()> {
        self.check_writable()?;
        match self.live.as_ref().map(|live| &live.engine) {
            Some(EngineState::Foreign { name }) => Err(Code::Unsupported.because(format!(
                "This session is compacted by another plugin's engine ({name}). Remove that plugin, or its preset, to use this one."
            ))),
            _ => Ok(()),
        }
    }
}

pub fn tokens_of(items: &[Arc<Item>]) -> Tokens {
    items.iter().map(|item| item.tokens).sum()
}
