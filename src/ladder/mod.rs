//! The ladder: fold and spill a result as it arrives; then, as the window fills, remind, evict and cut.
//! This file is where the host's hooks come in.

mod ahead;
mod climb;
mod cut;
mod fold;
mod health;
mod limits;
mod paging;
mod planner;
mod preview;
mod shrink;
mod state;

use std::sync::Arc;

use serde::Serialize;

use climb::{Pass, Urgency};
pub use cut::Cutting;
pub use limits::Limits;
use limits::Room;
pub use shrink::{let_through, shrink};
pub use state::{Failure, LadderState, Order, Trouble};

use crate::checkpoint::Intent;
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::host::{Checkpoint, Cut, Model};
use crate::notice::{Notice, Topic};
use crate::session::Session;
use crate::settings::{Feature, Settings};
use crate::text::{self, Tokens, share};
use crate::transcript::{Author, Item, Message, Queued, Route, Seq, Transcript, message_tokens};

/// After the provider refuses a prompt, whatever our count says, the next try is at most this part of it.
const AFTER_OVERFLOW: f64 = 0.75;

#[derive(Debug, Default, Serialize)]
pub struct StepReply {
    pub governed: bool,
    pub resend: Vec<Queued>,
    pub restate: Option<Seq>,
    pub notices: Vec<Notice>,
}

/// Whether the ladder, and not the stock engine, looks after this session.
pub fn governs(settings: &Settings, transcript: &Transcript) -> bool {
    settings.has(Feature::Ladder) && transcript.check_cuttable().is_ok()
}

/// Never fails: whatever goes wrong here, the step goes ahead.
pub async fn before_step(
    engine: &Arc<Engine>,
    session: &Arc<Session>,
    incoming: &[Message],
    route: Option<Route>,
    mut notices: Vec<Notice>,
) -> StepReply {
    let config = engine.config();
    let (governed, generation, resend) = {
        let transcript = session.transcript();
        (governs(&config.settings, &transcript), transcript.generation, transcript.inbox.stranded.clone())
    };
    carry_out_order(engine, session).await;
    notices.extend(open_wanted_window(engine, session).await);

    if governed && config.settings.auto {
        let incoming: Tokens = (incoming.iter().map(|message| message_tokens(message.text.len(), message.media)))
            .chain(notices.iter().map(|notice| message_tokens(notice.text.len(), 0)))
            .chain(resend.iter().map(|queued| queued.item.tokens))
            .sum();
        let (route, model) = next_model(engine, session, route).await;
        let policy = config.settings.policy(route.as_ref());
        let limits = Limits::of(&policy, &session.transcript(), model);
        if let Some(limits) = limits {
            let room = Room::new(&session.transcript(), Some(limits), incoming);
            let mut pass = Pass { engine, session, config: &config, strategy: policy.strategy, room, notices };
            if let Err(error) = pass.climb(limits).await {
                session.update(|state| state.ladder.fail(Trouble::Cut, &error.message));
            }
            notices = pass.notices;
        }
        session.state().ladder.switching_to = None;
    }

    let transcript = session.transcript();
    if governed {
        health::check(&session.id, &transcript, &mut session.state().ladder, &config.settings);
    }
    let restate = (transcript.generation != generation).then(|| removed_runtime_context(&transcript)).flatten();
    StepReply { governed, resend, restate, notices }
}

/// The last chance in this turn for a cut that was queued during it.
pub async fn turn_stopping(engine: &Engine, session: &Session) {
    let ends_for_good = {
        let transcript = session.transcript();
        transcript.header.subagent && !transcript.continuable
    };
    if !ends_for_good {
        carry_out_order(engine, session).await;
    }
}

/// Whether the prompt was made smaller, so that the refused request is worth sending again.
pub async fn overflow(engine: &Arc<Engine>, session: &Arc<Session>) -> Result<bool> {
    let config = engine.config();
    let (policy, room, generation, tries) = {
        let transcript = session.transcript();
        if !governs(&config.settings, &transcript) || !config.settings.auto {
            return Ok(false);
        }
        let (step, overflows) = (transcript.meter.prompts.len(), &mut session.state().ladder.overflows);
        *overflows = (step, if overflows.0 == step { overflows.1 + 1 } else { 1 });
        let mut room = cut::resting_room(&config.settings, &transcript);
        room.full = room.full.min(room.fixed + share(transcript.meter.estimated() - room.fixed, AFTER_OVERFLOW));
        room.line = room.line.min(room.full);
        (config.settings.policy(transcript.route()), room, transcript.generation, overflows.1)
    };
    if tries <= policy.max_overflow_retries {
        let mut pass = Pass { engine, session, config: &config, strategy: policy.strategy, room, notices: Vec::new() };
        let before = session.transcript().surface.clone();
        pass.relieve(Urgency::Overflowed).await?;
        let removed = removed_host_context(&before, &session.transcript());
        if !removed.is_empty()
            && let Err(error) = engine.host.restate(&session.id, &removed).await
        {
            tracing::warn!("The host's instructions could not be repeated after the cut: {error}");
        }
    }
    let shrunk = session.transcript().generation != generation;
    if !shrunk {
        let cause = "The model refused the prompt as too large, and nothing more can be taken out of it. \
                     Switch to a model with a larger window, unpin something, or use /handoff.";
        session.update(|state| {
            // The user's next message gets its own tries.
            state.ladder.overflows.1 = 0;
            state.ladder.fail(Trouble::Stuck, cause);
        });
    }
    Ok(shrunk)
}

/// The text for a span that the host's engine chose. `None` leaves the host to write its own.
pub async fn checkpoint_for_host(
    engine: &Engine,
    session: &Session,
    through: Seq,
    intent: Option<Intent>,
) -> Result<Option<Checkpoint>> {
    if intent.is_none() && !governs(&engine.config().settings, &session.transcript()) {
        return Ok(None);
    }
    let intent = intent.unwrap_or(Intent::Summary { focus: None });
    let cutting =
        Cutting::asked(engine, session, &intent, |transcript| transcript.position(through).map_or(0, |at| at + 1))?;
    let checkpoint = cutting.checkpoint(&intent).await;
    session.update(|state| match &checkpoint {
        Ok(_) => state.ladder.cut_made(),
        Err(error) => state.ladder.fail(Trouble::Summary, &error.message),
    });
    checkpoint.map(Some)
}

async fn cut_now(engine: &Engine, session: &Session, intent: &Intent, end: fn(&Transcript) -> usize) -> Result<Cut> {
    session.transcript().check_cuttable()?;
    let cutting = Cutting::asked(engine, session, intent, end)?;
    cutting.commit(&cutting.checkpoint(intent).await?).await
}

async fn carry_out_order(engine: &Engine, session: &Session) {
    let Some(Order { intent, waiter }) = session.state().ladder.order.take() else { return };
    session.update(|_| ());
    let work = cut_now(engine, session, &intent, Transcript::last_start);
    match waiter {
        Some(mut waiter) => {
            let result = tokio::select! {
                biased;
                () = waiter.closed() => return,
                result = work => result,
            };
            waiter.send(result).ok();
        }
        None => {
            if let Err(error) = work.await {
                session
                    .update(|state| state.ladder.fail(Trouble::Cut, &format!("The queued cut was not made. {error}")));
            }
        }
    }
}

/// Carries out a `new_context` call. The notice is for a model that asked and did not get one.
async fn open_wanted_window(engine: &Engine, session: &Session) -> Option<Notice> {
    let goal =
        session.transcript().ledger.wanted_window.clone().filter(|_| engine.config().survey.owns("new_context"))?;
    // The step is kept if it has other results, which the model has not seen yet.
    let end = |transcript: &Transcript| match transcript.last_reply.as_ref().map(|reply| reply.calls()) {
        Some(calls) if calls.iter().all(|call| ["new_context", "note_action"].contains(&call.name.as_str())) => {
            transcript.surface.len()
        }
        _ => transcript.unseen_start(),
    };
    let error = cut_now(engine, session, &Intent::Rollover { goal: Some(goal) }, end).await.err()?;
    let why =
        if error.code == Code::Nothing { "it would free nothing.".into() } else { text::line(&error.message, 300) };
    Some(
        Topic::NoCut.notice(
            "No new window was opened",
            &format!("No new window was opened: {why} Go on toward your goal here."),
        ),
    )
}

/// The route and model of the coming request. They differ from the last one's just after the user switches models.
async fn next_model(engine: &Engine, session: &Session, announced: Option<Route>) -> (Option<Route>, Model) {
    let (logged, model) = {
        let transcript = session.transcript();
        (transcript.route().cloned(), transcript.model())
    };
    // An announcement that the requests keep ignoring is not believed twice.
    let is_new = std::mem::replace(&mut session.state().ladder.route, announced.clone()) != announced;
    let switching_to = announced.filter(|route| is_new && logged.as_ref().is_some_and(|logged| logged != route));
    session.state().ladder.switching_to = switching_to.clone();
    if let Some(route) = switching_to
        && let Ok(model) = engine.host.model(&route).await
    {
        return (Some(route), model);
    }
    (logged, model)
}

/// The host decides whether to send its runtime context before our cut, so it does not notice that the cut took it.
fn removed_runtime_context(transcript: &Transcript) -> Option<Seq> {
    let latest = transcript.items.iter().rfind(|item| item.author() == Some(Author::Runtime))?;
    transcript.position(latest.seq).is_none().then_some(latest.seq)
}

/// The host's standing messages that were in the window `before` a cut and have to be said again. The host does that
/// itself only before a step, and a refused request is sent again within its step.
fn removed_host_context(before: &[Arc<Item>], transcript: &Transcript) -> Vec<Seq> {
    let by = |author| before.iter().filter(move |item| item.author() == Some(author)).map(|item| item.seq);
    let is_removed = |seq: &Seq| transcript.position(*seq).is_none();
    let mut removed = Vec::new();
    // Later instructions amend earlier ones, so they keep their order.
    if by(Author::Instructions).any(|seq| is_removed(&seq)) {
        removed.extend(by(Author::Instructions));
    }
    removed.extend(by(Author::Skills).next_back().filter(is_removed));
    removed.extend(by(Author::Runtime).next_back().filter(is_removed));
    removed
}
