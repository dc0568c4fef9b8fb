//! Commands that hold the user's own words, or ask for history. No window has them, and a search finds the words.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Author, Fact, Item, Kind};
use crate::format::Seq;
use crate::format::command::{Command, CtxCommand, HandoffCommand};

/// The host's own command.
const GOAL_COMMAND: &str = "goal";

/// A `/ctx recall` that succeeded.
#[derive(Clone, Debug)]
pub struct RecallRequest {
    /// The command's id, which outlives a renumbering.
    pub id: String,
    pub input: String,
}

#[derive(Clone, Debug)]
enum Running {
    Words(Arc<Item>),
    Recall(String),
}

#[derive(Clone, Debug, Default)]
pub struct Typed {
    running: HashMap<String, Running>,
    words: Vec<Arc<Item>>,
    recalls: Vec<RecallRequest>,
}

impl Typed {
    /// Each goal, focus and pin, as the line that the user typed.
    pub fn words(&self) -> &[Arc<Item>] {
        &self.words
    }

    pub fn recalls(&self) -> &[RecallRequest] {
        &self.recalls
    }

    pub(super) fn take(&mut self, seq: Seq, time: u64, fact: &Fact) {
        match fact {
            Fact::CommandRun { id, name, args } => {
                self.running.extend(Running::of(seq, time, name, args).map(|running| (id.clone(), running)));
            }
            Fact::CommandDone { id, success, .. } => match self.running.remove(id).filter(|_| *success) {
                Some(Running::Words(item)) => self.words.push(item),
                Some(Running::Recall(input)) => self.recalls.push(RecallRequest { id: id.clone(), input }),
                None => {}
            },
            _ => {}
        }
    }
}

impl Running {
    fn of(seq: Seq, time: u64, name: &str, input: &str) -> Option<Self> {
        let words = match name.parse() {
            Ok(Command::Ctx) => match CtxCommand::parse(input).ok()? {
                CtxCommand::Recall(pointer) => return Some(Self::Recall(pointer.into())),
                CtxCommand::Compact(words) | CtxCommand::Rollover(words) | CtxCommand::Pin(words) => words,
                _ => return None,
            },
            Ok(Command::Handoff) => match HandoffCommand::parse(input).ok()? {
                HandoffCommand::Start(request) => request.goal,
                _ => return None,
            },
            _ if name == GOAL_COMMAND => input.trim(),
            _ => return None,
        };
        let line = format!("/{name} {}", input.trim());
        (!words.is_empty()).then(|| Self::Words(Item::new(seq, time, Kind::Message(Author::User), line, 0)))
    }
}
