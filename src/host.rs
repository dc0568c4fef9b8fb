//! The port: all that the engine may ask of DSH. Dropping one of these futures aborts the host's work.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::checkpoint::Intent;
use crate::error::Result;
use crate::notice::Notice;
use crate::text::Tokens;
use crate::transcript::{Page, Route, Seq, Usage};

#[async_trait]
pub trait Host: Send + Sync {
    /// The log from `from` on, of a loaded or a stored session.
    async fn read(&self, session: &str, from: Seq) -> Result<Page>;
    async fn model(&self, route: &Route) -> Result<Model>;
    async fn complete(&self, request: &Completion<'_>) -> Result<Completed>;
    /// Inside a turn, replaces the window up to `through` with the checkpoint.
    async fn cut(&self, session: &str, through: Seq, checkpoint: &Checkpoint) -> Result<Cut>;
    /// Has an idle agent's engine choose the span. The host then asks us for the checkpoint, with `intent`.
    async fn cut_idle(&self, session: &str, intent: &Intent, command_id: Option<&str>) -> Result<Cut>;
    /// As [`Host::cut_idle`], for an unloaded child, which is opened for it and closed again with no turn.
    /// It gives way, with `Resident`, to a message from the user that has waited for `patience`.
    async fn cut_settled(&self, parent: &str, session: &str, intent: &Intent, patience: Duration) -> Result<Cut>;
    /// As [`Host::cut_settled`], while `notice` resumes the child. An outer error means that no message was delivered.
    async fn cut_waking(
        &self,
        parent: &str,
        session: &str,
        intent: &Intent,
        notice: &Notice,
        patience: Duration,
    ) -> Result<Result<Cut>>;
    /// Inside a step, puts copies of these messages of the host's at the end of the window.
    async fn restate(&self, session: &str, messages: &[Seq]) -> Result<()>;
    /// Inside a turn, gives tool results new text.
    async fn rewrite(&self, session: &str, results: &[Rewrite]) -> Result<()>;
    /// The direct subagents, in catalog order.
    async fn children(&self, session: &str) -> Result<Vec<Child>>;
    /// The pool of active subagents that this session's children draw on.
    async fn pool(&self, session: &str) -> Result<Pool>;
    async fn jobs(&self, session: &str) -> Result<Vec<Job>>;
    /// Queues a turn, and returns once the message is on disk.
    async fn send(&self, session: &str, notice: &Notice) -> Result<()>;
    async fn profile(&self, session: &str) -> Result<Profile>;
    /// Creates the session and starts it on the document, unless its profile comes out different.
    async fn succeed(&self, successor: &Successor) -> Result<()>;
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub window: Option<Tokens>,
    /// The output allowance of a request.
    pub max_tokens: Option<Tokens>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completion<'a> {
    pub session: &'a str,
    pub route: &'a Route,
    pub max_tokens: Tokens,
    /// Repeats the session's own prompt up to this item before `prompt`, so that the provider's cache serves it.
    pub through: Option<Seq>,
    pub prompt: &'a str,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Completed {
    pub text: String,
    pub finish: String,
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checkpoint {
    pub text: String,
    pub route: Route,
    pub usage: Option<Usage>,
}

/// What the host says of a cut that it wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cut {
    pub summary_seq: Seq,
    pub items: usize,
    /// The replaced span by the host's own estimate.
    pub tokens: Tokens,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rewrite {
    pub seq: Seq,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Child {
    pub id: String,
    pub label: String,
    /// What a model calls it, on a host that names subagents.
    pub name: Option<String>,
    pub continuable: bool,
    pub loaded: bool,
    pub running: bool,
    pub unreadable: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Pool {
    /// `None` if the host has no limit, or does not tell it.
    pub size: Option<usize>,
    /// The subagents that hold a place.
    pub holders: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Job {
    pub id: String,
    pub label: String,
    pub status: String,
}

/// What decides which tools a session has and what they may do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub agent_preset: Option<String>,
    pub permission_preset: Option<String>,
    pub plan_mode: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Successor {
    pub source: String,
    pub session: String,
    pub profile: Profile,
    pub route: Route,
    pub reasoning_effort: Option<String>,
    pub title: String,
    pub document: Notice,
}
