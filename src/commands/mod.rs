//! The slash commands.

mod ctx;
mod report;

use std::sync::Arc;

use serde::Serialize;

pub use ctx::{CtxCommand, cut};

use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::{handoff, subagents};

#[derive(Serialize)]
pub struct Command {
    pub name: &'static str,
    description: &'static str,
    /// A command with a hint takes input, and holds the input box until it ends.
    hint: Option<&'static str>,
}

pub const COMMANDS: [Command; 4] = [
    Command {
        name: "subagent-compact",
        description: "List this session's subagents, or compact them",
        hint: Some("[id | label | all]"),
    },
    Command {
        name: "subagent-compact-all",
        description: "Compact every subagent, leaving the input box free",
        hint: None,
    },
    Command {
        name: "ctx",
        description: "See what fills the context window, and steer it",
        hint: Some("[compact | rollover | pin | unpin | notes | search | doctor]"),
    },
    Command { name: "handoff", description: "Go on with this work in a new session", hint: Some("[--preview] [goal]") },
];

pub async fn run(
    engine: &Arc<Engine>,
    session: &str,
    name: &str,
    input: &str,
    command_id: Option<&str>,
) -> Result<String> {
    let session = engine.session(session).await?;
    match (name, input.trim()) {
        ("subagent-compact", "") => subagents::listing(engine, &session).await,
        ("subagent-compact", "all" | "--all") | ("subagent-compact-all", "") => {
            subagents::compact_all(engine, &session).await
        }
        ("subagent-compact", child) => subagents::compact_one(engine, &session, child).await?.for_person(),
        ("subagent-compact-all", _) => Err(Code::Invalid.because("/subagent-compact-all takes no arguments.")),
        ("ctx", input) => ctx::run(engine, &session, CtxCommand::parse(input)?, command_id).await,
        ("handoff", input) => handoff::command(engine, &session, input).await,
        _ => Err(Code::Missing.because(format!("There is no command /{name}."))),
    }
}
