//! Making one cut: checking that it gains anything, getting its summary, and having the host write it.

use super::limits::{Limits, Room};
use crate::checkpoint::summary::{self, Summary};
use crate::checkpoint::{self, Closing, Draft, Intent, Work};
use crate::engine::{Engine, now};
use crate::error::{Code, Result};
use crate::host::{Checkpoint, Cut};
use crate::session::Session;
use crate::settings::Settings;
use crate::text::{Tokens, tokens_in};
use crate::transcript::{Author, Item, Route, Seq, Transcript, tokens_of};

/// The host's own words around a checkpoint, with some to spare.
const HOST_FRAME: Tokens = 120;
const LEAST_GAIN: Tokens = 100;
const LEAST_SUMMARY: Tokens = 300;

/// A cut about to be made.
#[derive(Clone, Copy)]
pub struct Cutting<'a> {
    pub engine: &'a Engine,
    pub session: &'a Session,
    pub through: Seq,
    pub room: Room,
}

impl<'a> Cutting<'a> {
    /// A cut that someone asked for, up to but not including the position that `end` picks.
    pub fn asked(
        engine: &'a Engine,
        session: &'a Session,
        intent: &Intent,
        end: impl FnOnce(&Transcript) -> usize,
    ) -> Result<Self> {
        let (transcript, config) = (session.transcript(), engine.config());
        let (end, room) = (end(&transcript), resting_room(&config.settings, &transcript));
        check_worthwhile(&transcript, end, room, matches!(intent, Intent::Summary { .. }))?;
        Ok(Self { engine, session, through: transcript.surface[end - 1].seq, room })
    }

    pub async fn checkpoint(&self, intent: &Intent) -> Result<Checkpoint> {
        match intent {
            Intent::Summary { focus } => {
                self.with_summary(summarise(self.engine, self.session, self.through, focus.as_deref(), false).await?)
                    .await
            }
            Intent::Rollover { goal } => {
                let config = self.engine.config();
                self.without_model(Closing::Rollover { goal: goal.as_ref(), prompt: &config.settings.seed_goal_prompt })
                    .await
            }
        }
    }

    pub async fn with_summary(&self, Summary { text, route, usage }: Summary) -> Result<Checkpoint> {
        let text = self.text(Closing::Summary(&text)).await.map_err(|error| match error.code {
            Code::Nothing => {
                Code::Summary.because("The summary failed: with the carried facts it was no smaller than the history.")
            }
            _ => error,
        })?;
        Ok(Checkpoint { text, route, usage })
    }

    pub async fn without_model(&self, closing: Closing<'_>) -> Result<Checkpoint> {
        let route = Route { provider: "context-keeper".into(), model: "none".into() };
        Ok(Checkpoint { text: self.text(closing).await?, route, usage: None })
    }

    /// Has the host write the checkpoint. This needs an open turn.
    pub async fn commit(&self, checkpoint: &Checkpoint) -> Result<Cut> {
        let cut = self.engine.host.cut(&self.session.id, self.through, checkpoint).await?;
        self.session.update(|state| state.ladder.cut_made());
        self.engine.session(&self.session.id).await?;
        Ok(cut)
    }

    async fn text(&self, closing: Closing<'_>) -> Result<String> {
        let work = Work::ask(&*self.engine.host, self.session).await;
        // A pin may have been added while the summary was written.
        self.engine.session(&self.session.id).await?;
        let transcript = self.session.transcript();
        let changed = || Code::Changed.because("The history changed while it was being summarised.");
        let end = transcript.position(self.through).ok_or_else(changed)? + 1;
        let draft = Draft { end, budget: self.room.budget(), work: &work, closing };
        let text = checkpoint::render(&transcript, &draft);
        check_smaller(&transcript, end, &text, 0)?;
        Ok(text)
    }
}

/// Asks for a summary, and shows meanwhile that one is under way.
pub async fn summarise(
    engine: &Engine,
    session: &Session,
    through: Seq,
    focus: Option<&str>,
    ahead: bool,
) -> Result<Summary> {
    let show = |since| session.update(|state| state.ladder.summarizing[usize::from(ahead)] = since);
    show(Some(now()));
    scopeguard::defer!(show(None));
    let config = engine.config();
    let next_route = session.state().ladder.switching_to.clone().filter(|_| config.settings.summary_target.is_none());
    let ask = |target| summary::summarise(&*engine.host, &config.settings, session, through, focus, target);
    match ask(config.settings.summary_target.clone()).await {
        // The old model has the history cached, but the user may be leaving it because it has stopped answering.
        Err(error) if error.code == Code::Summary && next_route.is_some() => ask(next_route).await,
        result => result,
    }
}

/// The room of a session between steps.
pub fn resting_room(settings: &Settings, transcript: &Transcript) -> Room {
    let policy = settings.policy(transcript.route());
    Room::new(transcript, Limits::of(&policy, transcript, transcript.model()), 0)
}

/// Refuses, before any request is spent, a cut that could not make the history smaller.
pub fn check_worthwhile(transcript: &Transcript, end: usize, room: Room, with_summary: bool) -> Result<()> {
    let span = &transcript.surface[transcript.first_cuttable().min(end)..end];
    let comes_back = |item: &Item| match item.author() {
        // One that was written for a larger window is written again for this one.
        Some(Author::Checkpoint) => item.tokens <= room.line / 3,
        author => matches!(author, Some(Author::Runtime | Author::Instructions | Author::Skills)),
    };
    let fresh: Tokens = span.iter().filter(|item| !comes_back(item)).map(|item| item.tokens).sum();
    let margin = if with_summary { LEAST_SUMMARY } else { 0 };
    if fresh < LEAST_GAIN + HOST_FRAME + margin {
        return Err(nothing());
    }
    let closing = if with_summary { Closing::Summary("") } else { Closing::Rollover { goal: None, prompt: "" } };
    let draft = Draft { end, budget: room.budget(), work: &Work::default(), closing };
    check_smaller(transcript, end, &checkpoint::render(transcript, &draft), margin)
}

/// By our estimate, and by the host's, which refuses a checkpoint that is not smaller than its span.
fn check_smaller(transcript: &Transcript, end: usize, text: &str, margin: Tokens) -> Result<()> {
    let span = &transcript.surface[transcript.first_cuttable().min(end)..end];
    let by_ours = tokens_in(text.len()) + HOST_FRAME + LEAST_GAIN + margin <= tokens_of(span);
    let by_hosts =
        text.encode_utf16().count() / 4 + HOST_FRAME + margin / 2 < span.iter().map(|item| item.weight).sum();
    if by_ours && by_hosts { Ok(()) } else { Err(nothing()) }
}

fn nothing() -> crate::error::Error {
    Code::Nothing.because("The history is too short for a cut to make it smaller.")
}
