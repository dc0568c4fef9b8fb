//! What the browser may ask. No query changes a session.

mod detail;
mod status;

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

pub use detail::largest_items;
pub use status::Status;

use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::handoff::{self, Project};
use crate::recall::marker::Archived;
use crate::recall::{self, Hit, Page, Search};
use crate::session::Session;
use crate::transcript::{Outcome, Seq};
use crate::{doctor, settings};

const HITS_PER_PAGE: usize = 30;
/// A busy session changes many times a second; a page is told at most this often.
const CALM: Duration = Duration::from_millis(150);

#[derive(Deserialize)]
#[serde(tag = "endpoint", content = "payload", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Query {
    Watch { session_id: String, detail: bool, version: Option<String> },
    Search { session_id: String, query: String, offset: Option<usize> },
    Original { session_id: String, seq: Seq, offset: Option<usize> },
    Item { session_id: String, seq: Seq, offset: Option<usize> },
    HandoffDraft { session_id: String, goal: Option<String> },
    Successor { session_id: String },
    Settings { session_id: Option<String> },
    SaveSettings { session_id: Option<String>, changes: Map<String, Value> },
}

pub async fn answer(engine: &Arc<Engine>, endpoint: &str, payload: Value) -> Result<Value> {
    Ok(match serde_json::from_value(json!({ "endpoint": endpoint, "payload": payload }))? {
        Query::Watch { session_id, detail, version } => watch(engine, &session_id, detail, version).await?,
        Query::Search { session_id, query, offset } => {
            let offset = offset.unwrap_or(0);
            let (total, hits) =
                search_newest(engine, &*engine.session(&session_id).await?, &query, offset, HITS_PER_PAGE).await?;
            json!({ "total": total, "nextOffset": offset.checked_add(hits.len()).filter(|&next| next < total), "hits": hits })
        }
        Query::Original { session_id, seq, offset } => {
            let whole = recall::original(engine, &*engine.session(&session_id).await?, seq).await?;
            json!(Page::of(&whole, offset.unwrap_or(0), Page::FOR_PERSON)?)
        }
        Query::Item { session_id, seq, offset } => {
            item(&*engine.session(&session_id).await?, seq, offset.unwrap_or(0))?
        }
        Query::HandoffDraft { session_id, goal } => {
            json!({ "document": handoff::draft(engine, &*engine.session(&session_id).await?, &goal.unwrap_or_default()).await? })
        }
        Query::Successor { session_id } => {
            let session = engine.session(&session_id).await?;
            let transcript = session.transcript();
            let open = Project::read(transcript.header.cwd.as_deref())?.open_new_session;
            json!({ "sessionId": transcript.ledger.handed_off.as_ref().map(|handed| &handed.to), "open": open })
        }
        Query::Settings { session_id } => settings_view(engine, session_id).await,
        Query::SaveSettings { session_id, changes } => {
            let refused = |(key, value): (&String, &Value)| {
                settings::check(key, value).err().map(|why| (key.clone(), json!(why)))
            };
            let errors: Map<_, _> = changes.iter().filter_map(refused).collect();
            if errors.is_empty() {
                engine.save_settings(changes)?;
            }
            let mut view = settings_view(engine, session_id).await;
            view["errors"] = errors.into();
            view
        }
    })
}

pub async fn search_newest(
    engine: &Engine,
    session: &Session,
    query: &str,
    skip: usize,
    take: usize,
) -> Result<(usize, Vec<Hit>)> {
    let search = Search { query: Some(query.into()), range: 0..=Seq::MAX, role: None, newest_first: true, skip, take };
    recall::search(engine, session, search).await
}

/// A page of an item as the model gets it.
fn item(session: &Session, seq: Seq, offset: usize) -> Result<Value> {
    let item = session.transcript().item(seq).cloned();
    let item = item.ok_or_else(|| Code::Missing.because(format!("This session's log has no item at {seq}.")))?;
    let mut page = json!(Page::of(&item.whole(), offset, Page::FOR_PERSON)?);
    let is_stand_in = |outcome: &Outcome| outcome.original.is_some() || Archived::parse(&item.text).is_some();
    page["abridged"] = item.outcome().is_some_and(is_stand_in).into();
    Ok(page)
}

/// Waits until the view is not the one that the page has.
async fn watch(engine: &Engine, id: &str, with_detail: bool, seen: Option<String>) -> Result<Value> {
    let session = engine.sessions.get_or_create(id);
    let mut changes = session.changes();
    loop {
        engine.session(id).await?;
        let detail = if with_detail { Some(detail::Detail::of(engine, &session).await) } else { None };
        let mut view = json!({ "status": Status::of(&engine.config(), &session), "detail": detail });
        let version = hex::encode(&Sha256::digest(view.to_string())[..8]);
        if seen.as_ref() != Some(&version) {
            view["version"] = version.into();
            return Ok(view);
        }
        changes.changed().await.ok();
        tokio::time::sleep(CALM).await;
        changes.mark_unchanged();
    }
}

async fn settings_view(engine: &Engine, session_id: Option<String>) -> Value {
    let session = match session_id {
        Some(id) => engine.session(&id).await.ok(),
        None => None,
    };
    let (config, transcript) = (engine.config(), session.as_ref().map(|session| session.transcript()));
    json!({ "values": config.settings, "stored": config.stored, "findings": doctor::examine(&config, transcript.as_deref()) })
}
