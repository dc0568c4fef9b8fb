//! `lookup_raw_history`: bounded, read-only access to the caller's history, its subagents' and its predecessors'.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Hit, Page, Search, original, search};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::session::Session;
use crate::settings::Feature;
use crate::subagents;
use crate::transcript::{Role, Seq};

const DEFAULT_LIMIT: usize = 5;
/// How many handoffs back a lookup reaches.
const MAX_PREDECESSORS: usize = 20;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RoleFilter {
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    query: Option<String>,
    start_seq: Option<Seq>,
    end_seq: Option<Seq>,
    filter_role: Option<RoleFilter>,
    limit: Option<i64>,
    offset: Option<usize>,
    session_id: Option<String>,
}

pub async fn lookup(engine: &Engine, caller: Arc<Session>, mut lookup: Lookup) -> Result<Value> {
    engine.config().settings.require(Feature::History)?;
    lookup.query.take_if(|query| query.is_empty());
    if lookup.start_seq.zip(lookup.end_seq).is_some_and(|(start, end)| start > end) {
        return Err(Code::Invalid.because("start_seq is after end_seq."));
    }
    let named = lookup.session_id.as_deref().map(str::trim).filter(|id| !id.is_empty());
    let mut session = match named {
        Some(id) => reach(engine, caller, id).await?,
        None => caller,
    };
    let mut answer = look_in(engine, &session, &lookup).await?;
    let is_subagent = session.transcript().header.subagent;
    if lookup.query.is_none() || lookup.start_seq.or(lookup.end_seq).is_some() || is_subagent {
        return Ok(answer);
    }
    // A search goes on in the sessions that handed off to this one. Their hits are given if it has none of its own.
    for _ in 0..MAX_PREDECESSORS {
        let Some(Ok(earlier)) = predecessor(engine, &session).await else { break };
        let found = look_in(engine, &earlier, &lookup).await?;
        if found["total_matching"] != 0 {
            if answer["total_matching"] != 0 || named.is_some() {
                answer["also_in"] = json!({ "session_id": earlier.id, "total_matching": found["total_matching"] });
                break;
            }
            answer = found;
        }
        session = earlier;
    }
    Ok(answer)
}

async fn predecessor(engine: &Engine, session: &Session) -> Option<Result<Arc<Session>>> {
    let id = session.transcript().ledger.predecessor.clone()?;
    Some(engine.session(&id).await)
}

/// The session that `id` names, if the caller may read it.
async fn reach(engine: &Engine, caller: Arc<Session>, id: &str) -> Result<Arc<Session>> {
    let mut session = caller.clone();
    for _ in 0..=MAX_PREDECESSORS {
        if session.id == id {
            return Ok(session);
        }
        let Some(Ok(earlier)) = predecessor(engine, &session).await else { break };
        session = earlier;
    }
    let child = subagents::find(engine, &caller, id).await.map_err(|error| {
        error
            .code
            .because(format!("{error} session_id takes a direct subagent, or a session that handed off to this one."))
    })?;
    engine.session(&child.id).await
}

async fn look_in(engine: &Engine, session: &Session, lookup: &Lookup) -> Result<Value> {
    let offset = lookup.offset.unwrap_or(0);
    let most = engine.config().settings.max_history_events;
    let single = lookup.start_seq.filter(|_| lookup.start_seq == lookup.end_seq && lookup.query.is_none());
    // An evicted result is read as it first was.
    let single = single.map(|seq| {
        let transcript = session.transcript();
        transcript.item(seq).map_or(seq, |item| transcript.original(item).seq)
    });
    let wanted = Search {
        query: lookup.query.clone(),
        range: single.or(lookup.start_seq).unwrap_or(0)..=single.or(lookup.end_seq).unwrap_or(Seq::MAX),
        role: lookup.filter_role.map(|role| match role {
            RoleFilter::User => Role::User,
            RoleFilter::Assistant => Role::Assistant,
            RoleFilter::Tool => Role::Tool,
        }),
        newest_first: false,
        skip: if single.is_some() { 0 } else { offset },
        take: lookup.limit.map_or(DEFAULT_LIMIT, |limit| limit.max(1) as usize).min(most),
    };
    let (total, hits) = search(engine, session, wanted).await?;
    let mut events: Vec<Value> = hits.into_iter().map(event).collect();
    let mut next_offset = offset.checked_add(events.len()).filter(|&next| next < total);
    if let (Some(seq), Some(event)) = (single, events.first_mut()) {
        let whole = match original(engine, session, seq).await {
            Ok(whole) => whole,
            Err(error) => {
                event["shortened"] = format!("{error} This is the part that the log holds.").into();
                session.transcript().item(seq).ok_or(error)?.whole().into_owned()
            }
        };
        let page = Page::of(&whole, offset, Page::FOR_MODEL)?;
        (event["summary"], event["offset"]) = (page.text.into(), page.offset.into());
        event["total_bytes"] = page.total_bytes.into();
        next_offset = page.next_offset;
    }
    Ok(json!({
        "success": true,
        "session_id": session.id,
        "total_matching": total,
        "returned_count": events.len(),
        "events": events,
        "next_offset": next_offset,
    }))
}

fn event(hit: Hit) -> Value {
    let kind = match hit.role {
        Role::Assistant => "assistant/message",
        Role::Tool => "tool/result",
        Role::System => "system/message",
        Role::User | Role::Notice | Role::Checkpoint => "user/message",
    };
    let mut event = json!({ "seq": hit.seq, "type": kind, "role": hit.role, "timestamp": hit.time, "offset": hit.offset, "summary": hit.snippet });
    if let Some(tool) = hit.tool {
        event["tool"] = tool.into();
    }
    event
}
