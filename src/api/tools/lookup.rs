//! `lookup_raw_history`: bounded, read-only access to the caller's history, its subagents' and its predecessors'.

use std::ops::RangeInclusive;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::format::Seq;
use crate::phrase::Feature;
use crate::runtime::session::Session;
use crate::runtime::{Engine, history};
use crate::search::{Hit, Hits, Search, TextPage};
use crate::transcript::{Role, Transcript};

const DEFAULT_LIMIT: usize = 5;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RoleFilter {
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// Literal text, any case
    query: Option<String>,
    start_seq: Option<Seq>,
    end_seq: Option<Seq>,
    filter_role: Option<RoleFilter>,
    limit: Option<i64>,
    offset: Option<usize>,
    /// A direct subagent or a session that handed off to you
    session_id: Option<String>,
}

#[derive(Serialize)]
pub struct Found {
    success: bool,
    session_id: String,
    total_matching: usize,
    returned_count: usize,
    events: Vec<Event>,
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    also_in: Option<AlsoIn>,
}

#[derive(Serialize)]
struct AlsoIn {
    session_id: String,
    total_matching: usize,
}

#[derive(Serialize)]
struct Event {
    seq: Seq,
    r#type: &'static str,
    role: Role,
    timestamp: u64,
    offset: usize,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shortened: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_bytes: Option<usize>,
}

pub async fn run(engine: &Engine, caller: &Arc<Session>, mut lookup: Lookup) -> Result<Found> {
    engine.settings().require(Feature::History)?;
    lookup.query.take_if(|query| query.is_empty());
    if lookup.start_seq.zip(lookup.end_seq).is_some_and(|(start, end)| start > end) {
        return Err(Code::Invalid.saying("start_seq is after end_seq."));
    }
    let named = lookup.session_id.as_deref().map(str::trim).filter(|id| !id.is_empty());
    let mut session = match named {
        Some(id) => history::readable(engine, caller, id).await?,
        None => caller.clone(),
    };
    let mut answer = look_in(engine, &session, &lookup).await?;
    let has_range = lookup.start_seq.is_some() || lookup.end_seq.is_some();
    if lookup.query.is_none() || has_range || session.transcript().header().subagent {
        return Ok(answer);
    }
    // A search goes on in the sessions that handed off to this one. Their hits are given if it has none of its own.
    for _ in 0..history::MAX_PREDECESSORS {
        let Some(earlier) = history::predecessor(engine, &session).await else { break };
        let found = look_in(engine, &earlier, &lookup).await?;
        if found.total_matching > 0 {
            if answer.total_matching > 0 || named.is_some() {
                answer.also_in = Some(AlsoIn { session_id: found.session_id, total_matching: found.total_matching });
                break;
            }
            answer = found;
        }
        session = earlier;
    }
    Ok(answer)
}

async fn look_in(engine: &Engine, session: &Session, lookup: &Lookup) -> Result<Found> {
    let offset = lookup.offset.unwrap_or(0);
    let limit = lookup.limit.map_or(DEFAULT_LIMIT, |limit| limit.max(1) as usize);
    let single = lookup.start_seq.filter(|_| lookup.start_seq == lookup.end_seq && lookup.query.is_none());
    // An evicted result is read as it first was.
    let transcript = session.transcript();
    let single = single.map(|position| transcript.seq_at(position)).transpose()?;
    let single = single.map(|seq| transcript.item(seq).map_or(seq, |item| transcript.original(item).seq));
    let wanted = Search {
        query: lookup.query.clone(),
        range: single.map_or_else(|| range_of(&transcript, lookup), |seq| Ok(seq..=seq))?,
        role: lookup.filter_role.map(|role| match role {
            RoleFilter::User => Role::User,
            RoleFilter::Assistant => Role::Assistant,
            RoleFilter::Tool => Role::Tool,
        }),
        newest_first: false,
        skip: if single.is_some() { 0 } else { offset },
        take: limit.min(engine.settings().values().max_history_events),
    };
    let Hits { total, hits } = history::search(engine, session, wanted).await?;
    let mut events: Vec<_> = hits.into_iter().map(Event::of).collect();
    let next_offset = match events.first_mut().filter(|_| single.is_some()) {
        Some(event) => event.read_page(engine, session, offset).await?,
        None => offset.checked_add(events.len()).filter(|&next| next < total),
    };
    for event in &mut events {
        event.seq = transcript.position(event.seq);
    }
    Ok(Found {
        success: true,
        session_id: session.id().into(),
        total_matching: total,
        returned_count: events.len(),
        events,
        next_offset,
        also_in: None,
    })
}

fn range_of(transcript: &Transcript, lookup: &Lookup) -> Result<RangeInclusive<Seq>> {
    if let Some(position) = lookup.start_seq.filter(|_| lookup.start_seq == lookup.end_seq) {
        return transcript.seq_at(position).map(|seq| seq..=seq);
    }
    let start = lookup.start_seq.filter(|&start| start > 0).map_or(Ok(0), |start| transcript.current_seq_at(start))?;
    let end = lookup.end_seq.map_or(Ok(Seq::MAX), |end| transcript.current_seq_at(end))?;
    Ok(start..=end)
}

impl Event {
    fn of(Hit { seq, time, role, tool, snippet, offset, .. }: Hit) -> Self {
        let r#type = match role {
            Role::Assistant => "assistant/message",
            Role::Tool => "tool/result",
            Role::System => "system/message",
            Role::User | Role::Notice | Role::Checkpoint => "user/message",
        };
        Self { seq, r#type, role, timestamp: time, offset, summary: snippet, tool, shortened: None, total_bytes: None }
    }

    /// Puts a page of the event's whole text in the place of its opening, and returns where the next page starts.
    async fn read_page(&mut self, engine: &Engine, session: &Session, offset: usize) -> Result<Option<usize>> {
        let whole = match history::original(engine, session, self.seq).await {
            Ok(whole) => whole,
            Err(error) => {
                self.shortened = Some(format!("{error} This is the part that the log holds."));
                session.transcript().item(self.seq).ok_or(error)?.whole().into_owned()
            }
        };
        let page = TextPage::of(&whole, offset, TextPage::FOR_MODEL)?;
        self.summary = page.text;
        self.offset = page.offset;
        self.total_bytes = Some(page.total_bytes);
        Ok(page.next_offset)
    }
}
