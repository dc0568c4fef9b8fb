//! A session log as it arrives from the host, in terms that hold for every log format.

use serde::{Deserialize, Serialize};

use crate::text::Tokens;

/// A position in a session's log.
pub type Seq = u64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The part of the prompt that missed the cache.
    pub input: Tokens,
    pub cached: Tokens,
    pub output: Tokens,
}

/// Who wrote a message in the user role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    User,
    Parent,
    Keeper,
    Checkpoint,
    Runtime,
    Instructions,
    /// The host's catalog of skills.
    Skills,
    Goal,
    /// The host, saying that a subagent has stopped.
    Settled,
    Other,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Message {
    pub id: String,
    pub author: Author,
    pub text: String,
    pub media: usize,
    pub sender: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct RawCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Todo {
    pub content: String,
    pub status: String,
}

/// What ended a turn that failed.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    pub code: String,
    pub status: Option<u64>,
    pub request_id: Option<String>,
}

/// The settings of the latest model request.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub route: Route,
    pub max_tokens: Option<Tokens>,
    pub reasoning_effort: Option<String>,
    pub system_bytes: usize,
    pub schema_bytes: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Queue {
    NextTurn,
    NextStep,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Splice {
    pub queue: Queue,
    pub start: usize,
    pub removed: usize,
    pub inserted: Vec<Message>,
    pub cancelled: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Fact {
    Message(Message),
    System { text: String },
    Reply { text: String, reasoning: String, calls: Vec<RawCall>, usage: Option<Usage> },
    Result { call_id: String, text: String, error: bool, media: usize, exact: bool },
    Nested { call: RawCall, text: String, error: bool },
    CallBegun,
    Finish { reason: String },
    Request(Request),
    Window { tokens: Option<Tokens> },
    TurnEnd { reason: String, error: Option<TurnError> },
    Inbox(Splice),
    Todos { todos: Vec<Todo> },
    CommandRun { id: String, name: String, args: String },
    CommandDone { id: String, success: bool, text: String },
    Descriptor { continuable: bool },
    PlanMode { active: bool },
    Permission,
    Title { text: String },
}

#[derive(Clone, Debug, Deserialize)]
pub struct Entry {
    pub seq: Seq,
    pub time: u64,
    /// The first and last of the window's items that this one takes the place of.
    pub replaces: Option<(Seq, Seq)>,
    #[serde(flatten)]
    pub fact: Fact,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format: i64,
    pub created_at: u64,
    pub cwd: Option<String>,
    pub parent: Option<String>,
    pub subagent: bool,
    /// How many events were copied from the session that this one was forked from.
    pub inherited: Seq,
}

/// What a loaded session's compaction engine is to us.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum EngineState {
    /// The stock engine, with its trigger in our hands.
    Held,
    /// The stock engine, whose trigger still fires at these settings.
    Unheld {
        ratio: f64,
        headroom: Tokens,
    },
    Foreign {
        name: String,
    },
    /// The preset has none, so a stock one is borrowed.
    None,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Live {
    pub running: bool,
    pub engine: EngineState,
}

/// The page that follows our last read, sent with a step to spare it a call.
#[derive(Clone, Debug, Deserialize)]
pub struct News {
    pub from: Seq,
    pub page: Page,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Page {
    pub header: Header,
    pub entries: Vec<Entry>,
    pub next: Seq,
    pub more: bool,
    pub live: Option<Live>,
}
