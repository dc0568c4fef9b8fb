//! Who a session's subagents are, and how full each one's window is.

use futures_util::future::join_all;
use serde::Serialize;

use super::receipt::Outcome;
use super::{NO_SUBAGENTS, Progress};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::host::Child;
use crate::session::Session;
use crate::text::{self, Tokens, grouped, name_of, percent, table::table};

const QUOTES: [char; 4] = ['"', '\'', '“', '”'];

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Digest {
    stop_reason: Option<String>,
    tokens: Option<Tokens>,
    window: Option<Tokens>,
}

#[derive(Debug, Serialize)]
pub struct Subagent {
    id: String,
    label: String,
    state: &'static str,
    continuable: bool,
    #[serde(flatten)]
    digest: Digest,
    progress: Option<Progress>,
    outcome: Option<Outcome>,
}

pub async fn roster(engine: &Engine, parent: &Session) -> Result<Vec<Subagent>> {
    let children = engine.host.children(&parent.id).await?;
    Ok(join_all(children.into_iter().map(|child| describe(engine, parent, child))).await)
}

async fn describe(engine: &Engine, parent: &Session, child: Child) -> Subagent {
    let known = parent.state().children.get(&child.id).and_then(|state| state.digest.clone()).filter(|_| !child.loaded);
    let read = match known {
        Some(digest) => Some((digest, true)),
        None => engine.session(&child.id).await.ok().map(|session| {
            let transcript = session.transcript();
            let tokens = Some(transcript.meter.tokens());
            (
                Digest { stop_reason: transcript.stop_reason.clone(), tokens, window: transcript.context_window },
                transcript.live.is_none(),
            )
        }),
    };
    let state = match child {
        _ if read.is_none() || child.unreadable.is_some() => "unreadable",
        Child { running: true, .. } => "running",
        Child { loaded: true, .. } => "idle",
        _ => "settled",
    };
    let mut parent = parent.state();
    let remembered = parent.children.entry(child.id.clone()).or_default();
    remembered.digest = read.clone().and_then(|(digest, settled)| settled.then_some(digest));
    let (digest, progress, outcome) = (read.unwrap_or_default().0, remembered.progress, remembered.outcome);
    Subagent { id: child.id, label: child.label, state, continuable: child.continuable, digest, progress, outcome }
}

/// The output of `/subagent-compact` with no argument.
pub async fn listing(engine: &Engine, parent: &Session) -> Result<String> {
    let subagents = roster(engine, parent).await?;
    if subagents.is_empty() {
        return Ok(NO_SUBAGENTS.into());
    }
    let rows = subagents.into_iter().map(|Subagent { id, label, state, continuable, digest, .. }| {
        let state = match state {
            "settled" => "persisted (not loaded)".into(),
            "unreadable" => state.into(),
            _ => format!("live ({state})"),
        };
        let fullness = match (digest.tokens, digest.window) {
            (Some(tokens), Some(window)) => {
                format!("{} ({} of {})", percent(tokens, window), grouped(tokens), grouped(window))
            }
            (Some(tokens), None) => format!("{} tokens", grouped(tokens)),
            _ => "-".into(),
        };
        let state = if continuable { state } else { state + ", one-shot" };
        [id, label, state, digest.stop_reason.map_or("-".into(), name_of), fullness]
    });
    let table = table(["Subagent", "Label", "State", "Last stop", "Window"], rows);
    Ok(format!("{table}\n\nCompact one with /subagent-compact <id or label>, or every one with /subagent-compact all."))
}

/// The direct child with this id, name or label, or with an id that starts so, in that order.
pub async fn find(engine: &Engine, parent: &Session, name: &str) -> Result<Child> {
    let name = name.trim().trim_matches(QUOTES).trim();
    if name.is_empty() {
        return Err(Code::Invalid.because("A subagent's id or label is needed."));
    }
    let children = engine.host.children(&parent.id).await?;
    let label = comparable(name);
    let ways: [&(dyn Fn(&Child) -> bool + Sync); 4] = [
        &|child| child.id == name,
        &|child| child.name.as_deref() == Some(name),
        &|child| comparable(&child.label) == label,
        &|child| child.id.starts_with(name),
    ];
    let name_shown = text::line(name, 80);
    for way in ways {
        match children.iter().filter(|child| way(child)).collect::<Vec<_>>()[..] {
            [] => {}
            [child] => return Ok(child.clone()),
            ref several => {
                let ids: Vec<_> = several.iter().map(|child| child.id.as_str()).collect();
                return Err(Code::Invalid.because(format!("{name_shown} fits several subagents: {}.", ids.join(", "))));
            }
        }
    }
    if name == parent.id {
        return Err(Code::Refused.because("That is this session itself, not one of its subagents."));
    }
    let Ok(other) = engine.session(name).await else {
        return Err(Code::Missing.because(format!("This session has no subagent {name_shown}.")));
    };
    let header = other.transcript().header.clone();
    Err(Code::Refused.because(match header.parent.filter(|_| header.subagent) {
        Some(owner) if children.iter().any(|child| child.id == owner) => {
            format!("{name_shown} is a grandchild, not a direct subagent: its parent is {owner}.")
        }
        Some(_) => format!("{name_shown} is another parent's subagent, not a direct subagent of this session."),
        None => format!("{name_shown} is a session of its own, not a direct subagent."),
    }))
}

/// A label as it may be typed back from the listing, which shows it on one line.
fn comparable(label: &str) -> String {
    text::line(label.trim().trim_matches(QUOTES), usize::MAX).to_lowercase()
}
