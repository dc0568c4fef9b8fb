//! How each log entry changes a transcript.

use std::sync::Arc;

use super::{
    Author, Call, CutOff, Entry, Fact, Item, Kind, Message, Opening, Outcome, Page, Recovery, Seq, Transcript, Window,
    tokens_of, window_id,
};
use crate::checkpoint::Reading;
use crate::notice::Topic;
use crate::recall::marker::{self, Archived, Tier};
use crate::text::{Tokens, tokens_in};

impl Transcript {
    pub fn absorb(&mut self, session: &str, page: Page) {
        if self.windows.is_empty() {
            let (id, created_at) = (window_id(page.header.created_at, session), page.header.created_at);
            self.windows.push(Window { id, index: 0, previous_id: None, created_at, opening: None });
        }
        (self.header, self.live, self.next) = (page.header, page.live, page.next);
        for entry in page.entries {
            self.apply(entry);
        }
    }

    fn apply(&mut self, Entry { seq, time, replaces, fact }: Entry) {
        let own = seq >= self.header.inherited;
        let item = |kind, text, media| Arc::new(Item::new(seq, time, kind, text, media));
        match fact {
            Fact::Message(Message { author, text, media, .. }) => {
                self.message(item(Kind::Message(author), text, media), author, replaces);
            }
            Fact::System { text } => {
                self.place(item(Kind::System, text, 0), replaces);
            }
            Fact::Reply { text, reasoning, calls, usage } => {
                let calls = calls.into_iter().map(|call| Arc::new(call.into())).collect();
                let reply = item(Kind::Reply { reasoning, calls }, text, 0);
                self.place(reply.clone(), replaces);
                if replaces.is_none() {
                    self.meter.reply(seq, time, reply.tokens, usage);
                    self.replied(reply);
                }
            }
            Fact::Result { call_id, text, error, media, exact } => {
                let earlier = replaces.and_then(|(seq, _)| self.item(seq)).map(|item| self.original(item));
                let call = match earlier.and_then(|item| item.outcome()) {
                    Some(outcome) => outcome.call.clone(),
                    None => self.call(&call_id),
                };
                let outcome = Outcome { call, error, exact, original: earlier.map(|item| item.seq), nested: false };
                self.result(item(Kind::Result(outcome), text, media), replaces);
            }
            Fact::Nested { call, text, error } => {
                let outcome = Outcome { call: Arc::new(call.into()), error, exact: true, original: None, nested: true };
                let result = item(Kind::Result(outcome), text, 0);
                self.record_call(&result);
                self.items.push(result);
            }
            Fact::CallBegun => self.call_begun = true,
            Fact::Finish { reason } => {
                let in_call = std::mem::take(&mut self.call_begun);
                if reason == "max-tokens" {
                    self.cut_off = Some(CutOff { in_call, reply: None });
                }
            }
            Fact::Request(request) => {
                if self.request.as_ref().is_some_and(|last| last.route != request.route) {
                    self.meter.forget_count();
                }
                self.meter.header = tokens_in(request.system_bytes + request.schema_bytes);
                self.request = Some(request);
            }
            Fact::Window { tokens } => self.context_window = tokens.filter(|&tokens| tokens > 0),
            Fact::TurnEnd { reason, error } => {
                self.ledger.turn_ended(self.last_reply.as_ref().filter(|_| reason == "completed"));
                self.inbox.turn_ended(&reason);
                (self.cut_off, self.call_begun) = (None, false);
                (self.stop_reason, self.stop_error) = (own.then_some(reason), error);
            }
            Fact::Inbox(splice) if own => {
                let is_recovery = |message: &Message| {
                    message.author == Author::Keeper
                        && matches!(Topic::parse(&message.text), Some((Topic::Continue, ..)))
                };
                if splice.inserted.iter().any(is_recovery) {
                    let first_part = self.cut_off.as_ref().and_then(|cut| cut.reply.clone());
                    self.recovery = Some(Recovery { first_part });
                }
                self.inbox.splice(seq, time, splice);
            }
            Fact::Todos { todos } => self.ledger.todos = todos,
            Fact::CommandRun { id, name, args } if own || name == "ctx" => self.ledger.command_began(id, name, args),
            Fact::CommandDone { id, success, text } => self.ledger.command_ended(seq, &id, success.then_some(&text)),
            Fact::Descriptor { continuable } if own => self.continuable = continuable,
            Fact::PlanMode { active } => self.ledger.plan_mode = active,
            Fact::Permission => self.ledger.has_permissions = true,
            Fact::Title { text } => self.ledger.title = Some(text),
            Fact::Inbox(_) | Fact::CommandRun { .. } | Fact::Descriptor { .. } => {}
        }
    }

    /// Puts an item on the surface, and returns the estimated size of what it replaced.
    fn place(&mut self, item: Arc<Item>, replaces: Option<(Seq, Seq)>) -> Tokens {
        self.items.push(item.clone());
        let span = replaces.and_then(|(first, last)| Some(self.position(first)?..self.position(last)? + 1));
        let Some(span) = span.filter(|span| !span.is_empty()) else {
            self.meter.append(item.tokens);
            self.surface.push(item);
            return 0;
        };
        let removed = tokens_of(&self.surface[span.clone()]);
        self.meter.replace(removed, item.tokens);
        self.surface.splice(span, [item]);
        self.generation += 1;
        removed
    }

    fn message(&mut self, item: Arc<Item>, author: Author, replaces: Option<(Seq, Seq)>) {
        let before = self.meter.tokens();
        self.place(item.clone(), replaces);
        if replaces.is_some() {
            if author == Author::Checkpoint {
                self.open_window(&item, before);
            }
            return;
        }
        self.inbox.delivered();
        match author {
            // A host that signs every message to a child with the parent's name does so with our wake message too.
            Author::Parent if item.text.contains(&Topic::Wake.notice("", "").text) => {}
            Author::User | Author::Parent => {
                let own = item.seq >= self.header.inherited;
                let is_brief = self.header.subagent && own && !std::mem::replace(&mut self.briefed, true);
                self.ledger.ask(&item, if is_brief { Author::Parent } else { author }, is_brief);
            }
            Author::Settled => self.ledger.has_delegated = true,
            Author::Goal => self.ledger.host_goal = Some(item),
            Author::Keeper => match Topic::parse(&item.text) {
                Some((Topic::Handoff, ..)) => self.ledger.inherit(&item, &self.window().id.clone()),
                Some((Topic::Pins, ..)) => self.ledger.pins.delivered(&item.text),
                Some((topic, subject, _)) => _ = self.said.insert((topic, subject.to_owned())),
                None => {}
            },
            _ => {}
        }
    }

    fn open_window(&mut self, checkpoint: &Item, tokens_before: Tokens) {
        let Reading { id, kind, summary, goal } = Reading::of(&checkpoint.text);
        let (previous, tokens_after) = (self.window().id.clone(), self.meter.tokens());
        self.windows.push(Window {
            id: id.unwrap_or_else(|| window_id(checkpoint.time, &previous)),
            index: self.windows.len(),
            previous_id: Some(previous),
            created_at: checkpoint.time,
            opening: Some(Opening { seq: checkpoint.seq, kind, tokens_before, tokens_after }),
        });
        self.tiers.cut.add(1, tokens_before, tokens_after);
        self.said.retain(|(_, subject)| !subject.is_empty());
        self.ledger.wanted_window = None;
        self.ledger.summary = summary.map(|text| (checkpoint.seq, text)).or(self.ledger.summary.take());
        self.ledger.goal = goal.or(self.ledger.goal.take());
    }

    fn replied(&mut self, reply: Arc<Item>) {
        if let Some(cut_off) = &mut self.cut_off {
            cut_off.reply.get_or_insert_with(|| reply.clone());
        }
        self.inbox.delivered();
        (self.ledger.wanted_window, self.evicting) = (None, false);
        self.last_reply = Some(reply);
    }

    fn call(&self, id: &str) -> Arc<Call> {
        let calls = self.last_reply.as_ref().map_or(&[][..], |reply| reply.calls());
        calls.iter().find(|call| call.id == id).cloned().unwrap_or_default()
    }

    fn result(&mut self, item: Arc<Item>, replaces: Option<(Seq, Seq)>) {
        let removed = self.place(item.clone(), replaces);
        if replaces.is_none() {
            self.record_call(&item);
            if let Some(Archived { tier, bytes, .. }) = Archived::parse(&item.text) {
                let tally = if tier == Tier::Fold { &mut self.tiers.fold } else { &mut self.tiers.spill };
                tally.add(1, tokens_in(bytes), item.tokens);
            }
        } else if marker::is_evicted(&item.text) {
            let runs = usize::from(!std::mem::replace(&mut self.evicting, true));
            self.tiers.evict.add(runs, removed, item.tokens);
        } else if marker::is_paged(&item.text) {
            self.tiers.spill.add(1, removed, item.tokens);
        }
    }

    fn record_call(&mut self, item: &Item) {
        if let Some(outcome) = item.outcome().filter(|outcome| !outcome.error) {
            self.ledger.call_succeeded(item, outcome, &self.windows[self.windows.len() - 1].id);
        }
    }
}
