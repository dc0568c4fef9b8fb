//! Cuts that someone asks for: the user, the model, another plugin or the host's own engine.

use super::Cutting;
use crate::brief::notices;
use crate::error::{Code, Error, Result};
use crate::format::checkpoint::Goal;
use crate::format::tool::Tool;
use crate::format::{Notice, Seq};
use crate::host::{Checkpoint, Cut};
use crate::phrase::Phrase;
use crate::plan::{self, Extent, Intent, LadderState, Trouble};
use crate::runtime::Engine;
use crate::runtime::session::{Ladder, QueuedCut, Session};
use crate::text;
use crate::transcript::Opening;

pub enum CutReply {
    Made {
        items: usize,
        opening: Opening,
    },
    /// The agent is at work.
    Queued,
    NoGain {
        reason: Error,
        had_goal: bool,
    },
}

/// Cuts an idle session now, or queues the cut for a busy one's next step.
pub async fn cut_on_request(
    engine: &Engine,
    session: &Session,
    intent: Intent,
    command_id: Option<&str>,
) -> Result<CutReply> {
    let words = match &intent {
        Intent::Summary { focus } => focus.as_ref(),
        Intent::Rollover { goal } => goal.as_ref().map(|goal| &goal.text),
    };
    if words.is_some_and(|words| text::is_longer_than(words, Goal::MAX_CHARS)) {
        return Err(Code::Invalid.because(Phrase::FocusTooLong(Goal::MAX_CHARS)));
    }
    session.transcript().check_cuttable()?;
    if session.transcript().is_running() {
        return Ok(queue(session, intent));
    }
    let result = match Cutting::asked(engine, session, &intent, Extent::AllButLast) {
        Ok(_) => engine.host().cut_idle(session.id(), &intent, command_id).await,
        Err(error) => Err(error),
    };
    let transcript = engine.reread(session).await?;
    match result {
        Ok(cut) => {
            let opening = transcript.window().opening.ok_or(Code::Failed.because(Phrase::CutNotLogged))?;
            Ok(CutReply::Made { items: cut.items, opening })
        }
        Err(error) if error.code == Code::Busy && transcript.is_running() => Ok(queue(session, intent)),
        Err(reason) if reason.code == Code::Nothing => {
            Ok(CutReply::NoGain { reason, had_goal: matches!(intent, Intent::Rollover { goal: Some(_) }) })
        }
        Err(error) => Err(error),
    }
}

fn queue(session: &Session, intent: Intent) -> CutReply {
    session.ladder().change(|ladder| ladder.queue(QueuedCut { intent, waiter: None }));
    CutReply::Queued
}

/// The text for a span that the host's engine chose. `None` leaves the host to write its own.
pub async fn checkpoint_for_host(
    engine: &Engine,
    session: &Session,
    through: Seq,
    intent: Option<Intent>,
) -> Result<Option<Checkpoint>> {
    if intent.is_none() && !plan::governs(&engine.settings(), &session.transcript()) {
        return Ok(None);
    }
    let intent = intent.unwrap_or(Intent::PLAIN_SUMMARY);
    let checkpoint = Cutting::asked(engine, session, &intent, Extent::Through(through))?.checkpoint(&intent).await;
    match &checkpoint {
        Ok(_) => session.ladder().change(|ladder| ladder.update(LadderState::cut_made)),
        Err(error) => session.fail(Trouble::Summary, error.message.clone()),
    }
    checkpoint.map(Some)
}

pub(super) async fn make_queued_cut(engine: &Engine, session: &Session) {
    let Some(QueuedCut { intent, waiter }) = session.ladder().change_unseen(Ladder::take_queued) else { return };
    session.tell_watchers();
    let cut = cut_in_turn(engine, session, &intent, Extent::AllButLast);
    let Some(mut waiter) = waiter else {
        if let Err(error) = cut.await {
            session.fail(Trouble::Cut, Phrase::QueuedCutNotMade.followed_by(error.message));
        }
        return;
    };
    let result = tokio::select! {
        biased;
        () = waiter.closed() => return,
        result = cut => result,
    };
    waiter.send(result).ok();
}

/// Carries out a `new_context` call. The notice is for a model that asked and did not get one.
pub(super) async fn open_wanted_window(engine: &Engine, session: &Session) -> Option<Notice> {
    let goal = session.transcript().ledger().wanted_window().cloned()?;
    if !engine.settings().survey().owns(Tool::NewContext.name()) {
        return None;
    }
    let error = cut_in_turn(engine, session, &Intent::Rollover { goal: Some(goal) }, Extent::AllSeen).await.err()?;
    Some(notices::no_new_window(&error))
}

async fn cut_in_turn(engine: &Engine, session: &Session, intent: &Intent, extent: Extent) -> Result<Cut> {
    session.transcript().check_cuttable()?;
    let cutting = Cutting::asked(engine, session, intent, extent)?;
    cutting.commit(&cutting.checkpoint(intent).await?).await
}
