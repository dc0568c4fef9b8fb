//! Resuming, once in its life, a subagent that its output limit cut off.
//!
//! The child is given its next turn before the cut one ends. It is therefore never unloaded: it keeps its place in
//! the pool, no compaction can open it meanwhile, and the parent hears nothing until it has finished.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;

use crate::checkpoint::summary::ASSUMED_WINDOW;
use crate::engine::Engine;
use crate::error::Result;
use crate::notice::{Notice, Topic};
use crate::session::Session;
use crate::settings::Feature;
use crate::text::{self, frame::frame};
use crate::transcript::{Author, Item, Message, Role, Transcript, TurnError};

/// The most of a cut-off answer that is put in the parent's window, as a part of that window.
const ANSWER_SHARE: f64 = 0.25;
/// The subject of the resuming message when the cut reply was a tool call, and so no part of an answer.
const IN_CALL: &str = "call";

/// `awaited` says that a caller, such as a workflow, takes the child's last reply in place of a notice to the parent.
pub async fn turn_stopping(engine: &Engine, child: &Session, awaited: bool) -> Result<()> {
    let (subject, advice) = {
        let transcript = child.transcript();
        let on = engine.config().settings.has(Feature::Watchdog) && transcript.check_writable().is_ok();
        let eligible = transcript.header.subagent && transcript.continuable && transcript.recovery.is_none();
        let Some(cut_off) = transcript.cut_off.as_ref().filter(|_| on && eligible) else { return Ok(()) };
        if cut_off.in_call {
            let advice = "The tool call that you were writing did not run. Do that work again in smaller pieces, each \
                          well under the limit.";
            (IN_CALL, advice)
        } else if cut_off.reply.as_ref().is_some_and(|reply| has_text(reply)) {
            // We can add the first part only to a notice. A caller would take the rest for the whole.
            if awaited {
                return Ok(());
            }
            let advice = "Go on from where the text stopped, without repeating it. Open with [continued], so that no \
                          reader takes the rest for the whole.";
            ("", advice)
        } else {
            ("", "It ended while you were still thinking. Think more briefly, and go on with the task.")
        }
    };
    let body =
        format!("[watchdog] Your last reply was cut off at the output limit. {advice} Do not redo finished work.");
    engine.host.send(&child.id, &Topic::Continue.about(subject, "Resumed after the output limit", &body)).await
}

/// What to add to the host's notices of settled children, in the step that delivers them.
pub async fn tell_parent(engine: &Engine, parent: &Session, incoming: &[&Message]) -> Vec<Notice> {
    let mut notices = Vec::new();
    if !engine.config().settings.has(Feature::Watchdog) {
        return notices;
    }
    let settled = || incoming.iter().copied().filter(|message| message.author == Author::Settled);
    for id in settled().flat_map(|message| &message.sender).collect::<BTreeSet<_>>() {
        let Ok(child) = engine.session(id).await else { continue };
        let Some(story) = Story::of(&child.transcript()) else { continue };
        let heard: Vec<_> = settled().filter(|message| message.sender.as_ref() == Some(id)).collect();
        let parent = parent.transcript();
        notices.extend(story.missing_parts(id, &heard, &parent).filter(|_| !parent.has_said(Topic::FirstPart, id)));
        notices.extend(story.failure(id).filter(|_| !parent.has_said(Topic::GaveUp, id)));
    }
    notices
}

/// What a child's log says of its output limit. The child may have been compacted or messaged since it settled.
struct Story {
    resumed: bool,
    /// Whether the turn that we gave it is its latest.
    resumed_last: bool,
    /// The replies that make up the answer which was cut.
    parts: Vec<Arc<Item>>,
    stop_reason: String,
    error: Option<TurnError>,
}

impl Story {
    fn of(child: &Transcript) -> Option<Self> {
        let resuming = child.items.iter().enumerate().rev().find_map(|(at, item)| {
            let is_ours = item.author() == Some(Author::Keeper) && item.seq >= child.header.inherited;
            let (topic, subject, _) = Topic::parse(&item.text).filter(|_| is_ours)?;
            (topic == Topic::Continue).then_some((subject, &child.items[at + 1..]))
        });
        let mut story = Self {
            resumed: child.recovery.is_some(),
            resumed_last: false,
            parts: Vec::new(),
            stop_reason: child.stop_reason.clone().unwrap_or_default(),
            error: child.stop_error.clone(),
        };
        if let Some((subject, after)) = resuming {
            let next_message = after.iter().position(|item| item.role() == Role::User || is_wake(item));
            story.resumed_last = next_message.is_none();
            let first = child.recovery.as_ref().and_then(|recovery| recovery.first_part.as_ref());
            if let Some(first) = first.filter(|first| subject != IN_CALL && has_text(first)) {
                // The text goes on in the next reply, which is not the closing one if it also calls a tool.
                let turn = &after[..next_message.unwrap_or(after.len())];
                let mut replies = turn.iter().filter(|item| item.role() == Role::Assistant && has_text(item));
                story.parts =
                    [Some(first), replies.next(), replies.next_back()].into_iter().flatten().cloned().collect();
            }
        }
        // A notice that arrives in mid-recovery is of an earlier run, and another will follow.
        let recovering = child.is_running() && story.resumed && (resuming.is_none() || story.resumed_last);
        (child.continuable && !recovering).then_some(story)
    }

    /// The host's notice holds only the child's last reply.
    fn missing_parts(&self, id: &str, heard: &[&Message], parent: &Transcript) -> Option<Notice> {
        let earlier = parent.items.iter().filter(|item| item.author() == Some(Author::Settled)).map(|item| &item.text);
        let notices = heard.iter().map(|message| &message.text).chain(earlier);
        let is_missing = |part: &&Arc<Item>| !notices.clone().any(|text| text.ends_with(&part.text));
        let missing: Vec<_> = self.parts.iter().filter(is_missing).collect();
        let bytes = text::bytes_in(text::share(parent.context_window.unwrap_or(ASSUMED_WINDOW), ANSWER_SHARE));
        let bytes = bytes.checked_div(missing.len())?;
        let mut body = format!(
            "Subagent {id} hit its output limit and was resumed, so its answer came in parts. These are the parts \
             that its closing message lacks, in order:\n"
        );
        body.extend(missing.iter().map(|part| {
            let whole_at =
                format!("seq {} of its history, which lookup_raw_history reads with its session_id", part.seq);
            frame("ck-answer-part", &[("by", "subagent".into())], &text::clip(&part.text, bytes, &whole_at))
        }));
        Some(Topic::FirstPart.about(id, "The first part of a subagent's answer", &body))
    }

    fn failure(&self, id: &str) -> Option<Notice> {
        let what = match self.stop_reason.as_str() {
            "max-tokens" if self.resumed => "hit its output limit again after it had been resumed once",
            "max-tokens" => "hit its output limit and could not be resumed",
            "error" if self.resumed_last => "failed after it had been resumed from its output limit",
            _ => return None,
        };
        let body = format!(
            "[watchdog] Subagent {id} {what} (stop reason: {}). It will not be resumed automatically, and its answer \
             is partial. You can ask it for smaller pieces with send_message, stop it with interrupt_agent, or delegate the rest anew.\n{}",
            self.stop_reason,
            self.error.as_ref().map(framed_error).unwrap_or_default(),
        );
        Some(Topic::GaveUp.about(id, &format!("A subagent {what}"), &body))
    }
}

fn framed_error(TurnError { message, code, status, request_id }: &TurnError) -> String {
    let attributes = [
        ("code", json!(text::line(code, 80))),
        ("status", json!(status)),
        ("request_id", json!(request_id.as_ref().map(|id| text::line(id, 80)))),
    ];
    frame("ck-error", &attributes, &text::line(message, 200))
}

fn has_text(reply: &Item) -> bool {
    !reply.text.trim().is_empty()
}

fn is_wake(item: &Item) -> bool {
    item.author() == Some(Author::Keeper) && matches!(Topic::parse(&item.text), Some((Topic::Wake, ..)))
}
