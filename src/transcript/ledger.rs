//! The facts that outlive any window: what was asked, pinned, noted, planned and touched.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Access, Author, Effect, Item, Moment, Notes, Pins, Todo, ToolResult};
use crate::format::checkpoint::Goal;
use crate::format::command::{self, Command, CtxCommand};
use crate::format::handoff::Inheritance;
use crate::format::tool::{self, NewContext, NoteAction, Tool};
use crate::format::{Seq, Writer};

/// A message that sets the task: the user's, a parent's, or a handoff document.
#[derive(Clone, Debug)]
pub struct Ask {
    pub item: Arc<Item>,
    pub author: Author,
    /// Whether it started this subagent. In a forked one, the parent's own asks come before it.
    pub is_brief: bool,
    /// The reply that ended its turn normally.
    pub answer: Option<Arc<Item>>,
}

#[derive(Clone, Copy, Debug)]
pub struct FileState {
    pub touched: Seq,
    pub changed: Option<Seq>,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub asks: Vec<Ask>,
    pub pins: Pins,
    pub notes: Notes,
    pub todos: Vec<Todo>,
    pub files: HashMap<String, FileState>,
    pub plan_mode: bool,
    pub title: Option<String>,
    /// Whether the log sets a sandbox mode or an approval policy.
    pub has_permissions: bool,
    /// Whether the log shows a subagent: a call to a tool with `agent` in its name, or word that one has stopped.
    pub has_delegated: bool,
    /// The host's latest reminder of a `/goal`.
    pub host_goal: Option<Arc<Item>>,
    /// The latest summary by any engine, and the checkpoint that holds it.
    pub summary: Option<(Seq, String)>,
    /// The goal of the latest rollover that had one.
    pub goal: Option<Goal>,
    /// The goal of a `new_context` call that no step has followed yet.
    pub wanted_window: Option<Goal>,
    pub predecessor: Option<String>,
    pub handed_off: Option<String>,
    /// Our commands that have not finished, by id: name and input.
    commands: HashMap<String, (String, String)>,
    /// How many asks arrived before the open turn.
    asks_before_turn: usize,
}

impl Ledger {
    pub(super) fn ask(&mut self, item: &Arc<Item>, author: Author, is_brief: bool) {
        self.asks.push(Ask { item: item.clone(), author, is_brief, answer: None });
    }

    pub(super) fn inherit(&mut self, item: &Arc<Item>, window: &str) {
        let Inheritance { source, pins, notes } = Inheritance::read(&item.text, window, item.time);
        self.predecessor = source;
        self.pins.inherit(pins);
        self.notes.inherit(notes);
        self.ask(item, Author::Keeper, false);
    }

    pub(super) fn turn_ended(&mut self, answer: Option<&Arc<Item>>) {
        for ask in &mut self.asks[self.asks_before_turn..] {
            ask.answer = answer.cloned();
        }
        self.asks_before_turn = self.asks.len();
    }

    pub(super) fn call_succeeded(&mut self, item: &Item, ToolResult { call, .. }: &ToolResult, window: &str) {
        self.has_delegated |= matches!(call.effect, Some(Effect::Delegation));
        if let Some((access, path)) = call.file() {
            let file = self.files.entry(path.into()).or_insert(FileState { touched: item.seq, changed: None });
            file.touched = item.seq;
            file.changed = (access != Access::Read).then_some(item.seq).or(file.changed);
        }
        match Tool::named(&call.name) {
            Some(Tool::NoteAction) => {
                if let Some(action) = tool::logged::<NoteAction>(&call.arguments) {
                    self.notes.replay(action, Moment { window_id: window, time: item.time });
                }
            }
            Some(Tool::NewContext) => {
                if let Some(NewContext { next_goal }) = tool::logged(&call.arguments) {
                    self.wanted_window = Some(Goal { by: Writer::Model, text: next_goal });
                }
            }
            _ => {}
        }
    }

    pub(super) fn command_began(&mut self, id: String, name: String, input: String) {
        if matches!(name.parse(), Ok(Command::Ctx | Command::Handoff)) {
            self.commands.insert(id, (name, input));
        }
    }

    pub(super) fn command_ended(&mut self, id: &str, output: Option<&str>) {
        let (Some((name, input)), Some(output)) = (self.commands.remove(id), output) else { return };
        if name == Command::Handoff.name() {
            if let Some(to) = command::successor_in(output) {
                self.handed_off = Some(to.into());
            }
            return;
        }
        match CtxCommand::parse(&input) {
            Ok(CtxCommand::Pin(text)) => self.pins.add(text),
            Ok(CtxCommand::Unpin(number)) => self.pins.remove(number),
            _ => {}
        }
    }
}
