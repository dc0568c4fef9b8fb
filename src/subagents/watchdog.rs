//! Resuming, once in its life, a subagent that its output limit cut off.
//!
//! The child is given its next turn before the cut one ends. It is therefore never unloaded: it keeps its place in
//! the pool, no compaction can open it meanwhile, and the parent hears nothing until it has finished.

use crate::engine::Engine;
use crate::error::Result;
use crate::notice::{Notice, Topic};
use crate::session::Session;
use crate::settings::Feature;
use crate::text::{self, frame::frame};
use crate::transcript::{Author, Message};

/// The most of a cut-off reply that is put in the parent's window, as a part of that window.
const FIRST_PART_SHARE: f64 = 0.25;

pub async fn turn_stopping(engine: &Engine, child: &Session) -> Result<()> {
    let in_call = {
        let transcript = child.transcript();
        let eligible = transcript.header.subagent && transcript.continuable && transcript.recovery.is_none();
        let on = engine.config().settings.has(Feature::Watchdog) && transcript.check_writable().is_ok();
        let Some(cut_off) = transcript.cut_off.as_ref().filter(|_| eligible && on) else { return Ok(()) };
        cut_off.in_call
    };
    let advice = if in_call {
        "The tool call that you were writing did not run. Do that work again in smaller pieces, each well under the limit."
    } else {
        "Go on from where the text stopped, without repeating it: your parent gets both parts."
    };
    let body =
        format!("[watchdog] Your last reply was cut off at the output limit. {advice} Do not redo finished work.");
    engine.host.send(&child.id, &Topic::Continue.notice("Resumed after the output limit", &body)).await
}

/// What to add to the host's notices of settled children, in the step that delivers them.
pub async fn tell_parent(engine: &Engine, parent: &Session, incoming: &[Message]) -> Vec<Notice> {
    let mut notices = Vec::new();
    if !engine.config().settings.has(Feature::Watchdog) {
        return notices;
    }
    let mut settled: Vec<_> =
        incoming.iter().filter(|message| message.author == Author::Settled).flat_map(|m| &m.sender).collect();
    settled.sort();
    settled.dedup();
    for id in settled {
        if let Ok(child) = engine.session(id).await {
            notices.extend(about(parent, &child));
        }
    }
    notices
}

fn about(parent: &Session, child: &Session) -> Vec<Notice> {
    let id = child.id.as_str();
    let (recovery, stop_reason) = {
        let transcript = child.transcript();
        if !transcript.continuable {
            return Vec::new();
        }
        (transcript.recovery.clone(), transcript.stop_reason.clone().unwrap_or_default())
    };
    let (transcript, mut notices) = (parent.transcript(), Vec::new());
    let just_resumed = recovery.as_ref().filter(|recovery| recovery.current);

    let first_part =
        just_resumed.and_then(|recovery| recovery.first_part.as_ref()).filter(|reply| !reply.text.trim().is_empty());
    if let Some(reply) = first_part.filter(|_| !transcript.has_said(Topic::FirstPart, id)) {
        let bytes = text::bytes_in(text::share(transcript.context_window.unwrap_or(128_000), FIRST_PART_SHARE));
        let whole_at = format!("seq {} of its history, which lookup_raw_history reads with its session_id", reply.seq);
        let body = format!(
            "Subagent {id} hit its output limit and was resumed, so its closing message is only the rest of its answer. \
             This is the part before the cut:\n{}",
            frame("ck-first-part", &[("by", "subagent".into())], &text::clip(&reply.text, bytes, &whole_at))
        );
        notices.push(Topic::FirstPart.about(id, "The first part of a subagent's answer", &body));
    }

    let what = match (stop_reason.as_str(), &recovery) {
        ("max-tokens", Some(_)) => "hit its output limit again after it had been resumed once",
        ("max-tokens", None) => "hit its output limit and could not be resumed",
        ("error", _) if just_resumed.is_some() => "failed after it had been resumed from its output limit",
        _ => return notices,
    };
    if !transcript.has_said(Topic::GaveUp, id) {
        let body = format!(
            "[watchdog] Subagent {id} {what} (stop reason: {stop_reason}). It will not be resumed automatically, and its answer \
             is partial. You can ask it for smaller pieces with send_message, stop it with interrupt_agent, or delegate the rest anew."
        );
        notices.push(Topic::GaveUp.about(id, &format!("A subagent {what}"), &body));
    }
    notices
}
