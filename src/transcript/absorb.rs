//! How each log entry changes a transcript.

use std::sync::Arc;

use super::turn::Stop;
use super::{
    Author, Entry, Fact, Item, Kind, LogPage, Message, Opening, RequestHeader, Splice, StopReason, ToolResult,
    Transcript, Usage, Window,
};
use crate::format::checkpoint::Reading;
use crate::format::command::Command;
use crate::format::{Seq, Topic};
use crate::text::{Estimated, Measured};

type Replaces = Option<(Seq, Seq)>;

impl Transcript {
    /// Takes in the page that follows what was read so far.
    pub fn absorb(&mut self, session: &str, page: LogPage) {
        if self.windows.is_empty() {
            self.session = session.into();
            self.windows.push(Window::first(session, page.header.created_at));
        }
        self.header = page.header;
        self.live = page.live;
        self.next = page.next;
        for entry in page.entries {
            self.typed.take(entry.seq, entry.time, &entry.fact);
            self.apply(entry);
        }
    }

    fn apply(&mut self, Entry { seq, time, replaces, fact }: Entry) {
        let is_own = self.is_own(seq);
        let item = |kind, text, media| Item::new(seq, time, kind, text, media);
        match fact {
            Fact::Message(Message { author, text, media, .. }) => {
                self.take_message(item(Kind::Message(author), text, media), author, replaces);
            }
            Fact::System { text } => _ = self.place(&item(Kind::System, text, 0), replaces),
            Fact::Reply { text, reasoning, calls, usage } => {
                let calls = calls.into_iter().map(Arc::new).collect();
                self.take_reply(item(Kind::Reply { reasoning, calls }, text, 0), usage, replaces);
            }
            Fact::Result { call_id, text, error, media, exact } => {
                let earlier = replaces.and_then(|(seq, _)| self.item(seq)).map(|item| self.original(item));
                let call = match earlier.and_then(|item| item.result()) {
                    Some(result) => result.call.clone(),
                    None => self.turns.call(&call_id),
                };
                let result = ToolResult { call, error, exact, original: earlier.map(|item| item.seq), nested: false };
                self.take_result(item(Kind::Result(result), text, media), replaces);
            }
            Fact::Nested { call, text, error } => {
                let result = ToolResult { call: Arc::new(call), error, exact: true, original: None, nested: true };
                let result = item(Kind::Result(result), text, 0);
                self.record_call(&result);
                self.items.push(result);
            }
            Fact::Renumbered => self.renumbered = true,
            Fact::CallBegun => self.turns.call_begun(),
            Fact::Finish { reason } => self.turns.stream_ended(&reason),
            Fact::Request(request) => self.take_request(request),
            Fact::Window { tokens } => self.context_window = Some(tokens).filter(|&tokens| tokens > Measured::ZERO),
            Fact::TurnEnd { reason, error } => {
                self.ledger.turn_ended(self.turns.last_reply().filter(|_| reason == StopReason::Completed));
                self.inbox.turn_ended(&reason);
                self.turns.ended(is_own.then_some(Stop { reason, error }));
            }
            Fact::Inbox(splice) if is_own => self.take_splice(seq, time, splice),
            Fact::Todos { todos } => self.ledger.todos = todos,
            // A fork keeps its source's pins, but was not itself handed off.
            Fact::CommandRun { id, name, args } if is_own || name == Command::Ctx.name() => {
                self.ledger.command_began(id, name, args);
            }
            Fact::CommandDone { id, success, text } => self.ledger.command_ended(&id, success.then_some(&text)),
            Fact::Descriptor { continuable } if is_own => self.continuable = continuable,
            Fact::PlanMode { active } => self.ledger.plan_mode = active,
            Fact::Permission => self.ledger.has_permissions = true,
            Fact::Title { text } => self.ledger.title = Some(text),
            Fact::Inbox(_) | Fact::CommandRun { .. } | Fact::Descriptor { .. } => {}
        }
    }

    /// Puts an item on the surface, and returns the size of what it replaced.
    fn place(&mut self, item: &Arc<Item>, replaces: Replaces) -> Estimated {
        self.items.push(item.clone());
        let removed = self.surface.place(item.clone(), replaces);
        match removed {
            Some(removed) => self.meter.replace(removed, item.tokens),
            None => self.meter.append(item.tokens),
        }
        removed.unwrap_or_default()
    }

    fn take_request(&mut self, request: RequestHeader) {
        if self.route().is_some_and(|last| *last != request.route) {
            self.meter.forget_count();
        }
        self.meter.set_header(Estimated::of_bytes(request.system_bytes + request.schema_bytes));
        self.request = Some(request);
    }

    fn take_splice(&mut self, seq: Seq, time: u64, splice: Splice) {
        let ours = splice.inserted.iter().filter(|message| message.author == Author::Keeper);
        if ours.filter_map(|message| Topic::parse(&message.text)).any(|notice| notice.topic == Topic::Watchdog) {
            self.turns.recovery_queued();
        }
        self.inbox.splice(seq, time, splice);
    }

    fn take_message(&mut self, item: Arc<Item>, author: Author, replaces: Replaces) {
        let tokens_before = self.meter.tokens();
        self.place(&item, replaces);
        if replaces.is_some() {
            if author == Author::Checkpoint {
                self.open_window(&item, tokens_before);
            }
            return;
        }
        self.inbox.delivered();
        match author {
            // A host that signs every message to a child with the parent's name does so with our wake message too.
            Author::Parent if Topic::Wake.is_in(&item.text) => {}
            Author::User | Author::Parent => {
                let is_brief = self.header.subagent && self.is_own(item.seq) && !self.briefed;
                self.briefed |= is_brief;
                self.ledger.ask(&item, if is_brief { Author::Parent } else { author }, is_brief);
            }
            Author::Settled => self.ledger.has_delegated = true,
            Author::Goal => self.ledger.host_goal = Some(item),
            Author::Keeper => self.take_notice(&item),
            _ => {}
        }
    }

    fn take_notice(&mut self, item: &Arc<Item>) {
        let Some(notice) = Topic::parse(&item.text) else { return };
        match notice.topic {
            Topic::Handoff => self.ledger.inherit(item, &self.window().id.clone()),
            Topic::Pins => self.ledger.pins.delivered(&item.text),
            topic => _ = self.said.insert((topic, notice.subject.to_owned())),
        }
    }

    fn open_window(&mut self, checkpoint: &Item, tokens_before: Measured) {
        let Reading { id, kind, summary, goal } = Reading::of(&checkpoint.text);
        let tokens_after = self.meter.tokens();
        let opening = Opening { seq: checkpoint.seq, kind, tokens_before, tokens_after };
        self.windows.push(self.window().next(id, checkpoint.time, opening));
        self.tiers.cut(tokens_before, tokens_after);
        self.said.retain(|(_, subject)| !subject.is_empty());
        self.ledger.wanted_window = None;
        self.ledger.summary = summary.map(|text| (checkpoint.seq, text)).or(self.ledger.summary.take());
        self.ledger.goal = goal.or(self.ledger.goal.take());
    }

    fn take_reply(&mut self, reply: Arc<Item>, usage: Option<Usage>, replaces: Replaces) {
        self.place(&reply, replaces);
        if replaces.is_none() {
            self.meter.replied(&reply, usage);
            self.turns.replied(&reply);
            self.tiers.replied();
            self.inbox.delivered();
            self.ledger.wanted_window = None;
        }
    }

    fn take_result(&mut self, item: Arc<Item>, replaces: Replaces) {
        let removed = self.place(&item, replaces);
        if replaces.is_some() {
            self.tiers.replaced(removed, &item);
        } else {
            self.tiers.appended(&item);
            self.record_call(&item);
        }
    }

    fn record_call(&mut self, item: &Item) {
        if let Some(result) = item.result().filter(|result| !result.error) {
            self.ledger.call_succeeded(item, result, &self.windows[self.windows.len() - 1].id);
        }
    }
}
