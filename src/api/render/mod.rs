//! The text of every command's reply. Nothing else in the engine words one.

mod ctx;
mod history;
mod subagents;
mod table;

use serde::Serialize;

pub use subagents::receipt_line;

use super::Reply;
use crate::error::Result;
use crate::format::command::{self, Command};
use crate::runtime::handoff::{GoalMove, HandedOff};
use crate::text;

const UNPINNED_CHARS: usize = 100;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum CommandResult {
    Success { text: String },
    Error { text: String },
}

impl CommandResult {
    pub fn of(reply: &Result<Reply>) -> Self {
        match reply {
            Ok(reply) if reply.is_success() => Self::Success { text: text(reply) },
            Ok(reply) => Self::Error { text: text(reply) },
            Err(error) => Self::Error { text: error.to_string() },
        }
    }
}

pub fn description_and_hint(command: Command) -> (&'static str, Option<&'static str>) {
    match command {
        Command::SubagentCompact => ("List this session's subagents, or compact them", Some("[id | label | all]")),
        Command::SubagentCompactAll => ("Compact every subagent, leaving the input box free", None),
        Command::Ctx => (
            "See what fills the context window, and steer it",
            Some("[compact | rollover | pin | unpin | notes | search | doctor]"),
        ),
        Command::Handoff => ("Go on with this work in a new session", Some("[--preview] [goal]")),
    }
}

pub fn text(reply: &Reply) -> String {
    match reply {
        Reply::Status { status, largest } => ctx::status(status, largest),
        Reply::Doctor(findings) => ctx::doctor(findings),
        Reply::Notes { pins, notes } => ctx::notes(pins, notes),
        Reply::History(reply) => history::text(reply, crate::settings::Language::En),
        Reply::Cut(cut) => ctx::cut(cut),
        Reply::Pinned => {
            "Pinned. The model gets it with its next request, and again after every cut. /ctx notes lists the pins."
                .into()
        }
        Reply::PinnedAlready { number } => format!("That is pin {number} already."),
        Reply::Unpinned(pin) => format!("Unpinned {}: {}", pin.number, text::line(&pin.text, UNPINNED_CHARS)),
        Reply::Subagents(all) => subagents::listing(all),
        Reply::CompactedOne(receipt) => receipt_line(receipt),
        Reply::CompactedAll(receipts) => subagents::report(receipts),
        Reply::Preview(document) => document.clone(),
        Reply::HandedOff(handed_off) => handoff(handed_off),
    }
}

fn handoff(handed_off: &HandedOff) -> String {
    let (session, title, bus_name, source_is_working, goal, schedules) = match handed_off {
        HandedOff::Now { session, title, bus_name, source_is_working, goal, schedules } => (session, title, bus_name, source_is_working, goal, schedules),
        HandedOff::Earlier { session } => {
            return format!("{} (made earlier).\nThis session was handed off already.", command::moved_to(session));
        }
    };
    let mut lines = vec![format!("{} ({title}).", command::moved_to(session))];
    match bus_name {
        Ok(Some(name)) => lines.push(format!("Its name on the session bus is {name}.")),
        Ok(None) => {}
        Err(error) => lines.push(format!("It got no name on the session bus: {error}")),
    }
    lines.extend(goal.map(|goal| match goal {
        GoalMove::Moved => "The goal is paused here and goes on in the new session.".into(),
        GoalMove::Paused => "The goal is paused here, and is not running in the new session. Set it there with /goal.".into(),
        GoalMove::Stayed => "The goal could not be paused and still runs here. Pause it with /goal pause.".into(),
    }));
    if *schedules > 0 {
        lines.push(format!("Schedules that still run in this session: {schedules}. The new session is told of them."));
    }
    if *source_is_working {
        lines.push("This session is still working. Stop it, unless both are meant to run.".into());
    }
    lines.join("\n")
}
