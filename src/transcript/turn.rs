//! The latest reply, how the latest turn ended, and what the output limit has cut off.

use std::sync::Arc;

use super::{Call, Item, StopReason, TurnError};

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

#[derive(Clone, Debug)]
pub struct Stop {
    pub reason: StopReason,
    pub error: Option<TurnError>,
}

#[derive(Clone, Debug, Default)]
pub struct Turns {
    last_reply: Option<Arc<Item>>,
    open_calls: Vec<Arc<Call>>,
    last_stop: Option<Stop>,
    cut_off: Option<CutOff>,
    recovery: Option<Recovery>,
    /// Whether the reply that is streaming has begun a tool call.
    is_in_call: bool,
}

impl Turns {
    pub fn last_reply(&self) -> Option<&Arc<Item>> {
        self.last_reply.as_ref()
    }

    /// `None` until a turn of the session's own, not an inherited one, has ended.
    pub fn last_stop(&self) -> Option<&Stop> {
        self.last_stop.as_ref()
    }

    /// Set from a cut-off reply to the next reply, or the end of its turn.
    pub fn cut_off(&self) -> Option<&CutOff> {
        self.cut_off.as_ref()
    }

    pub fn recovery(&self) -> Option<&Recovery> {
        self.recovery.as_ref()
    }

    /// The latest reply's calls that have no result yet.
    pub fn open_calls(&self) -> &[Arc<Call>] {
        &self.open_calls
    }

    /// The call that a result answers, or a nameless one.
    pub(super) fn answered(&mut self, id: &str) -> Arc<Call> {
        let position = self.open_calls.iter().position(|call| call.id == id);
        position.map(|position| self.open_calls.remove(position)).unwrap_or_default()
    }

    pub(super) fn call_begun(&mut self) {
        self.is_in_call = true;
    }

    pub(super) fn stream_ended(&mut self, reason: &StopReason) {
        if *reason == StopReason::MaxTokens {
            self.cut_off = Some(CutOff { in_call: self.is_in_call, reply: None });
        }
        self.is_in_call = false;
    }

    pub(super) fn replied(&mut self, reply: &Arc<Item>) {
        // A message that was waiting can make the turn go on. Then what was cut off is no longer the last word.
        self.cut_off.take_if(|cut_off| cut_off.reply.is_some());
        if let Some(cut_off) = &mut self.cut_off {
            cut_off.reply = Some(reply.clone());
        }
        self.open_calls = reply.calls().to_vec();
        self.last_reply = Some(reply.clone());
    }

    pub(super) fn recovery_queued(&mut self) {
        let first_part = self.cut_off.as_ref().and_then(|cut_off| cut_off.reply.clone());
        self.recovery = Some(Recovery { first_part });
    }

    pub(super) fn ended(&mut self, stop: Option<Stop>) {
        self.cut_off = None;
        self.is_in_call = false;
        self.last_stop = stop;
    }
}
