//! What the browser may ask. No query changes a session: the page does that by running slash commands, so that the log
//! records it.

mod detail;
mod history;
mod settings;
mod watch;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json, to_value};

pub use detail::{ItemSize, largest_items};

use crate::error::Result;
use crate::format::Seq;
use crate::runtime::{Engine, handoff};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "endpoint", content = "payload", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Query {
    /// Answers as soon as the view differs from the one whose `version` is given, and is held open until then.
    #[cfg_attr(test, ts(optional_fields))]
    Watch {
        session_id: String,
        detail: bool,
        version: Option<String>,
    },
    #[cfg_attr(test, ts(optional_fields))]
    Search {
        session_id: String,
        query: String,
        offset: Option<usize>,
    },
    /// One page of an event's original text, from before any fold, spill or eviction.
    #[cfg_attr(test, ts(optional_fields))]
    Original {
        session_id: String,
        seq: Seq,
        offset: Option<usize>,
    },
    /// One page of an event as the model gets it.
    #[cfg_attr(test, ts(optional_fields))]
    Item {
        session_id: String,
        seq: Seq,
        offset: Option<usize>,
    },
    /// What a compaction command did to each subagent, if this process ran it.
    Receipts {
        session_id: String,
        command_id: String,
    },
    #[cfg_attr(test, ts(optional_fields))]
    HandoffDraft {
        session_id: String,
        goal: Option<String>,
    },
    Successor {
        session_id: String,
    },
    #[cfg_attr(test, ts(optional_fields))]
    Settings {
        session_id: Option<String>,
    },
    /// Stores and applies all changes, or none if any is refused. `null` drops what the page stored for a key.
    #[cfg_attr(test, ts(optional_fields))]
    SaveSettings {
        session_id: Option<String>,
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        changes: Map<String, Value>,
    },
}

/// What [`answer`] gives for each query, for the generated protocol.
#[cfg(test)]
#[derive(ts_rs::TS)]
#[ts(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its type is used")]
pub struct QueryAnswers {
    watch: watch::View,
    search: history::SearchPage,
    original: crate::search::TextPage,
    item: history::ItemPage,
    receipts: Option<Vec<crate::runtime::session::Receipt>>,
    handoff_draft: HandoffDraft,
    successor: SuccessorView,
    settings: settings::SettingsView,
    save_settings: settings::SavedSettings,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct HandoffDraft {
    /// The editable part. `/handoff --document <text>` sends an edited copy.
    document: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct SuccessorView {
    /// Where the session's latest handoff went.
    session_id: Option<String>,
    /// Whether the project wants the page to follow it.
    open: bool,
}

pub async fn answer(engine: &Engine, endpoint: &str, payload: Value) -> Result<Value> {
    Ok(match serde_json::from_value(json!({ "endpoint": endpoint, "payload": payload }))? {
        Query::Watch { session_id, detail, version } => {
            to_value(watch::changed(engine, &session_id, detail, version).await?)?
        }
        Query::Search { session_id, query, offset } => {
            to_value(history::search(engine, &session_id, &query, offset.unwrap_or(0)).await?)?
        }
        Query::Original { session_id, seq, offset } => {
            to_value(history::original(engine, &session_id, seq, offset.unwrap_or(0)).await?)?
        }
        Query::Item { session_id, seq, offset } => {
            to_value(history::item(engine, &session_id, seq, offset.unwrap_or(0)).await?)?
        }
        Query::Receipts { session_id, command_id } => {
            to_value(engine.sessions().get(&session_id).and_then(|session| session.receipts_of(&command_id)))?
        }
        Query::HandoffDraft { session_id, goal } => {
            let session = engine.session(&session_id).await?;
            to_value(HandoffDraft { document: handoff::for_editing(engine, &session, &goal.unwrap_or_default()).await? })?
        }
        Query::Successor { session_id } => {
            let session = engine.session(&session_id).await?;
            let open = handoff::project_of(&session).await?.opens_new_session();
            to_value(SuccessorView { session_id: session.transcript().ledger().handed_off().map(String::from), open })?
        }
        Query::Settings { session_id } => to_value(settings::view(engine, session_id).await)?,
        Query::SaveSettings { session_id, changes } => to_value(settings::save(engine, session_id, changes).await?)?,
    })
}
