//! One piece of history: a message, a reply or a tool result.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Author, RawCall, Seq};
use crate::text::{self, Tokens};

/// Role and separator tokens, per message.
const OVERHEAD: Tokens = 4;
/// Providers charge from a few hundred to a few thousand tokens for an image.
const MEDIA_TOKENS: Tokens = 1200;
/// The arguments that say what a call is about, best first.
const TELLING_ARGUMENTS: [&str; 6] = ["command", "pattern", "query", "url", "description", "title"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Edit,
    Write,
}

#[derive(Debug, Default)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: String,
    /// The file that it works on, for the host's file tools.
    pub file: Option<(Access, String)>,
}

impl From<RawCall> for Call {
    fn from(RawCall { id, name, arguments }: RawCall) -> Self {
        Self { file: file_of(&name, &arguments), id, name, arguments }
    }
}

fn file_of(tool: &str, arguments: &str) -> Option<(Access, String)> {
    #[derive(Deserialize)]
    struct Target {
        file_path: Option<String>,
        path: Option<String>,
        command: Option<String>,
    }
    if !["read", "edit", "write", "str_replace_editor"].contains(&tool) {
        return None;
    }
    let target: Target = serde_json::from_str(arguments).ok()?;
    let access = match (tool, target.command.as_deref()) {
        ("read", _) | ("str_replace_editor", Some("view")) => Access::Read,
        ("write", _) | ("str_replace_editor", Some("create")) => Access::Write,
        _ => Access::Edit,
    };
    Some((access, target.file_path.or(target.path)?))
}

#[derive(Debug)]
pub enum Kind {
    Message(Author),
    System,
    Reply { reasoning: String, calls: Vec<Arc<Call>> },
    Result(Outcome),
}

#[derive(Debug)]
pub struct Outcome {
    pub call: Arc<Call>,
    pub error: bool,
    /// Whether the item's text is all of the result, so that replacing it loses nothing.
    pub exact: bool,
    /// The result that this one was put in the place of.
    pub original: Option<Seq>,
    /// Made from inside `run_code`: in the log, but never in the window.
    pub nested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    Tool,
    System,
    Notice,
    Checkpoint,
}

#[derive(Debug)]
pub struct Item {
    pub seq: Seq,
    pub time: u64,
    pub kind: Kind,
    pub text: String,
    pub media: usize,
    /// Our estimate.
    pub tokens: Tokens,
    /// A lower bound of the host's estimate, which a checkpoint has to undercut.
    pub weight: Tokens,
}

pub fn message_tokens(bytes: usize, media: usize) -> Tokens {
    text::tokens_in(bytes) + media * MEDIA_TOKENS + OVERHEAD
}

impl Item {
    pub fn new(seq: Seq, time: u64, kind: Kind, text: String, media: usize) -> Self {
        let mut parts = vec![text.as_str()];
        if let Kind::Reply { reasoning, calls } = &kind {
            parts.push(reasoning);
            parts.extend(calls.iter().flat_map(|call| [call.name.as_str(), &call.arguments]));
        }
        let tokens = message_tokens(parts.iter().map(|part| part.len()).sum(), media);
        let weight = parts.iter().map(|part| part.chars().count()).sum::<usize>() / 4 + OVERHEAD;
        Self { seq, time, kind, text, media, tokens, weight }
    }

    pub fn author(&self) -> Option<Author> {
        if let Kind::Message(author) = self.kind { Some(author) } else { None }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        if let Kind::Result(outcome) = &self.kind { Some(outcome) } else { None }
    }

    pub fn calls(&self) -> &[Arc<Call>] {
        if let Kind::Reply { calls, .. } = &self.kind { calls } else { &[] }
    }

    pub fn role(&self) -> Role {
        match self.kind {
            Kind::Message(Author::User | Author::Parent) => Role::User,
            Kind::Message(Author::Checkpoint) => Role::Checkpoint,
            Kind::Message(_) => Role::Notice,
            Kind::System => Role::System,
            Kind::Reply { .. } => Role::Assistant,
            Kind::Result(_) => Role::Tool,
        }
    }

    /// All of the item as one text: a reply with its reasoning and calls, a nested result with its call.
    pub fn whole(&self) -> Cow<'_, str> {
        let call = |call: &Call| format!("\n[call {}] {}", call.name, call.arguments);
        match &self.kind {
            Kind::Reply { reasoning, calls } if !reasoning.is_empty() || !calls.is_empty() => {
                let mut out = self.text.clone();
                out.extend(calls.iter().map(|made| call(made)));
                if !reasoning.is_empty() {
                    out.extend(["\n[reasoning] ", reasoning]);
                }
                out.into()
            }
            Kind::Result(outcome) if outcome.nested => format!("{}{}", self.text, call(&outcome.call)).into(),
            _ => self.text.as_str().into(),
        }
    }

    /// A few words that tell a person which item this is.
    pub fn label(&self) -> String {
        const CHARS: usize = 80;
        let call = |call: &Call| {
            let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap_or_default();
            let telling = TELLING_ARGUMENTS.iter().find_map(|key| arguments[key].as_str());
            let target = call.file.as_ref().map(|(_, path)| path.as_str()).or(telling).unwrap_or(&call.arguments);
            format!("{} {}", call.name, text::head(target, 4 * CHARS))
        };
        match (&self.kind, self.calls().first()) {
            (Kind::Result(outcome), _) => text::line(&call(&outcome.call), CHARS),
            (Kind::Message(Author::Checkpoint), _) => "checkpoint".into(),
            (_, Some(first)) if self.text.trim().is_empty() => text::line(&call(first), CHARS),
            _ => text::line(&self.text, CHARS),
        }
    }
}
