//! The host port over one JavaScript callback.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use napi::bindgen_prelude::Promise;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Callback;
use crate::checkpoint::Intent;
use crate::error::{Answer, Code, Result};
use crate::host::{Checkpoint, Child, Completed, Completion, Cut, Host, Job, Model, Pool, Profile, Rewrite, Successor};
use crate::notice::Notice;
use crate::transcript::{Page, Route, Seq};

pub struct Port {
    callback: Weak<Callback<Promise<String>>>,
    next_id: AtomicU64,
}

impl Port {
    pub fn new(callback: &Arc<Callback<Promise<String>>>) -> Self {
        Self { callback: Arc::downgrade(callback), next_id: AtomicU64::new(1) }
    }

    async fn ask<T: DeserializeOwned>(&self, op: &str, mut request: Value) -> Result<T> {
        let callback = self.callback.upgrade().ok_or_else(|| Code::Cancelled.because("The plugin was unloaded."))?;
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        (request["id"], request["op"]) = (id.into(), op.into());
        let abandoned = scopeguard::guard((), |()| {
            let abort = json!({ "id": id, "op": "abort" }).to_string();
            callback.call_with_return_value(abort, ThreadsafeFunctionCallMode::NonBlocking, |_, _| Ok(()));
        });
        // The `catch` form turns a synchronous throw into an error, where the plain one would end the process.
        let answer = async { callback.call_async_catch(request.to_string()).await?.await }.await;
        scopeguard::ScopeGuard::into_inner(abandoned);
        let failed = |why: &dyn std::fmt::Display| Code::Failed.because(format!("The host's {op} failed: {why}"));
        let answer = answer.map_err(|error| failed(&error.reason))?;
        serde_json::from_str::<Answer<T>>(&answer).map_err(|error| failed(&error))?.into()
    }
}

#[async_trait]
impl Host for Port {
    async fn read(&self, session: &str, from: Seq) -> Result<Page> {
        self.ask("read", json!({ "session": session, "from": from })).await
    }

    async fn model(&self, route: &Route) -> Result<Model> {
        self.ask("model", json!({ "route": route })).await
    }

    async fn complete(&self, request: &Completion<'_>) -> Result<Completed> {
        self.ask("complete", json!(request)).await
    }

    async fn cut(&self, session: &str, through: Seq, checkpoint: &Checkpoint) -> Result<Cut> {
        self.ask("cut", json!({ "session": session, "through": through, "checkpoint": checkpoint })).await
    }

    async fn cut_idle(&self, session: &str, intent: &Intent, command_id: Option<&str>) -> Result<Cut> {
        self.ask("cutIdle", json!({ "session": session, "intent": intent, "commandId": command_id })).await
    }

    async fn cut_settled(&self, parent: &str, session: &str, intent: &Intent, patience: Duration) -> Result<Cut> {
        let patience = patience.as_millis();
        let request = json!({ "parent": parent, "session": session, "intent": intent, "patienceMs": patience });
        self.ask("cutSettled", request).await
    }

    async fn cut_waking(
        &self,
        parent: &str,
        session: &str,
        intent: &Intent,
        notice: &Notice,
        patience: Duration,
    ) -> Result<Result<Cut>> {
        let patience = patience.as_millis();
        let request =
            json!({ "parent": parent, "session": session, "intent": intent, "notice": notice, "patienceMs": patience });
        Ok(self.ask::<Answer<Cut>>("cutWaking", request).await?.into())
    }

    async fn restate(&self, session: &str, messages: &[Seq]) -> Result<()> {
        self.ask("restate", json!({ "session": session, "messages": messages })).await
    }

    async fn rewrite(&self, session: &str, results: &[Rewrite]) -> Result<()> {
        self.ask("rewrite", json!({ "session": session, "results": results })).await
    }

    async fn children(&self, session: &str) -> Result<Vec<Child>> {
        self.ask("children", json!({ "session": session })).await
    }

    async fn pool(&self, session: &str) -> Result<Pool> {
        self.ask("pool", json!({ "session": session })).await
    }

    async fn jobs(&self, session: &str) -> Result<Vec<Job>> {
        self.ask("jobs", json!({ "session": session })).await
    }

    async fn send(&self, session: &str, notice: &Notice) -> Result<()> {
        self.ask("send", json!({ "session": session, "notice": notice })).await
    }

    async fn profile(&self, session: &str) -> Result<Profile> {
        self.ask("profile", json!({ "session": session })).await
    }

    async fn succeed(&self, successor: &Successor) -> Result<()> {
        self.ask("succeed", json!(successor)).await
    }
}
