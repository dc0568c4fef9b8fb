//! The model's five tools. The host does not check a call's arguments, so each is parsed here.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::checkpoint::{MAX_GOAL_CHARS, notes};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::{recall, subagents};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    CompactSubagent,
    Restore,
    NoteAction,
    NewContext,
    Lookup,
}

#[derive(Deserialize)]
pub struct NewContext {
    pub next_goal: String,
}

#[derive(Deserialize)]
struct CompactSubagent {
    session_id: String,
}

impl Tool {
    pub const ALL: [Self; 5] = [Self::CompactSubagent, Self::Restore, Self::NoteAction, Self::NewContext, Self::Lookup];

    pub fn name(self) -> &'static str {
        match self {
            Self::CompactSubagent => "compact_subagent",
            Self::Restore => "tiered_restore",
            Self::NoteAction => "note_action",
            Self::NewContext => "new_context",
            Self::Lookup => "lookup_raw_history",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    /// The definitions ride in every request, so together they stay under 900 tokens.
    pub fn definition(self) -> Value {
        let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        let (description, properties, required): (_, _, &[&str]) = match self {
            Self::CompactSubagent => (
                "Shrink the history of one of your direct subagents. It keeps its id and can be messaged as before.",
                json!({ "session_id": { "type": "string", "description": "Its id or label" } }),
                &["session_id"],
            ),
            Self::Restore => (
                "Read back, in pages, text that was shortened or removed from your context.",
                json!({
                    "path": { "type": "string", "description": "An archive path, or log:<seq>" },
                    "sha256": { "type": "string", "description": "Required with an archive path" },
                    "offset": number,
                    "query": { "type": "string", "description": "Return only matching lines" },
                }),
                &["path"],
            ),
            Self::NoteAction => (
                "Keep short notes that are carried into every later context window: decisions, findings, next steps.",
                json!({
                    "action": { "type": "string", "enum": ["create", "update", "get", "delete", "list", "search"] },
                    "id": text, "title": text, "content": text,
                    "tags": { "type": "array", "items": text },
                    "query": text, "limit": number,
                }),
                &["action"],
            ),
            Self::NewContext => (
                "Go on in a fresh context window, at a natural break. The user's requests, todos and notes are kept; save anything else as a note first.",
                json!({ "next_goal": text }),
                &["next_goal"],
            ),
            Self::Lookup => (
                "Search or page through this session's full history, including what left your context. start_seq equal to end_seq reads that event whole.",
                json!({
                    "query": { "type": "string", "description": "Literal text, any case" },
                    "start_seq": number, "end_seq": number,
                    "filter_role": { "type": "string", "enum": ["user", "assistant", "tool"] },
                    "limit": number, "offset": number,
                    "session_id": { "type": "string", "description": "A direct subagent or a session that handed off to you" },
                }),
                &[],
            ),
        };
        let output =
            if self == Self::Restore { text } else { json!({ "type": "object", "additionalProperties": true }) };
        json!({
            "name": self.name(),
            "description": description,
            "parameters": { "type": "object", "properties": properties, "required": required },
            "output": output,
            "concurrent": matches!(self, Self::CompactSubagent | Self::Restore | Self::Lookup),
        })
    }
}

pub async fn run(engine: &Arc<Engine>, session: &str, name: &str, arguments: Value) -> Result<Value> {
    let tool = Tool::named(name).ok_or_else(|| Code::Missing.because(format!("There is no tool {name}.")))?;
    let session = engine.session(session).await?;
    match tool {
        Tool::CompactSubagent => {
            let CompactSubagent { session_id } = parse(tool, arguments)?;
            subagents::compact_one(engine, &session, &session_id).await?.for_model()
        }
        Tool::Restore => Ok(recall::restore(engine, &session, parse(tool, arguments)?).await?.into()),
        Tool::NoteAction => notes::run(&engine.config().settings, &session, parse(tool, arguments)?),
        Tool::Lookup => recall::lookup(engine, session, parse(tool, arguments)?).await,
        // The logged call is the request: the next step finds it there.
        Tool::NewContext => {
            let NewContext { next_goal } = parse(tool, arguments)?;
            if next_goal.trim().is_empty() || next_goal.chars().count() > MAX_GOAL_CHARS {
                return Err(Code::Invalid.because(format!("next_goal must hold 1 to {MAX_GOAL_CHARS} characters.")));
            }
            session.transcript().check_cuttable()?;
            Ok(
                json!({ "success": true, "message": "The new window opens before your next step.", "next_goal": next_goal }),
            )
        }
    }
}

/// A logged call's arguments, as the call was given them. The log has the model's own spelling, which JavaScript
/// reads more leniently than serde does: a repeated key, `10.0` for a count, or half of a surrogate pair.
pub fn logged<T: DeserializeOwned>(arguments: &str) -> Option<T> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").unwrap()
    });
    let mend = |found: &Captures| if found.get(1).is_some() { "\u{fffd}".into() } else { found[0].to_owned() };
    let mut fields: Map<String, Value> = serde_json::from_str(&ESCAPE.replace_all(arguments, mend)).ok()?;
    fields.retain(|_, value| !value.is_f64());
    serde_json::from_value(fields.into()).ok()
}

fn parse<T: DeserializeOwned>(tool: Tool, arguments: Value) -> Result<T> {
    let bad = |why: &dyn std::fmt::Display| Code::Invalid.because(format!("Bad arguments for {}: {why}.", tool.name()));
    let arguments = if arguments.is_null() { json!({}) } else { arguments };
    if !arguments.is_object() {
        return Err(bad(&"they must be an object"));
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| bad(&crate::text::line(&error.to_string(), 300)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logged_arguments_are_read_as_javascript_reads_them() {
        let goal = |arguments| logged::<NewContext>(arguments).map(|call| call.next_goal);
        assert_eq!(goal(r#"{"next_goal":"a","next_goal":"b"}"#).unwrap(), "b");
        assert_eq!(
            goal(r#"{"next_goal":"\uD83D\uDE00 \\ud83d \ude00\ud83d"}"#).unwrap(),
            "😀 \\ud83d \u{fffd}\u{fffd}"
        );
        assert_eq!(goal("{"), None);
        assert!(logged::<notes::Action>(r#"{"action":"delete","id":"note-1","limit":10.0}"#).is_some());
    }
}
