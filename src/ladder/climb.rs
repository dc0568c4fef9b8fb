//! The automatic rungs. One pass, before one request, either shrinks the prompt or leaves it byte for byte alone.

use std::sync::Arc;

use super::cut::{Cutting, check_worthwhile};
use super::limits::{Limits, Room};
use super::planner::Planner;
use super::state::Trouble;
use super::{ahead, paging};
use crate::checkpoint::{Closing, Intent};
use crate::engine::{Config, Engine};
use crate::error::{Code, Result};
use crate::host::Rewrite;
use crate::notice::{Notice, Topic};
use crate::session::Session;
use crate::settings::{Feature, Strategy};
use crate::text::{self, Tokens, grouped, percent, share};
use crate::transcript::{Seq, Transcript, tokens_of};

/// A cut is pointless if the window reopens above this part of the cut line.
const STUCK_RATIO: f64 = 0.9;
/// Short of a full window, a cut has to take this part off the prompt.
const LEAST_RELIEF: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Over the cut line, with room to wait.
    Patient,
    Due,
    Full,
    /// The provider has refused the prompt.
    Overflowed,
}

pub struct Pass<'a> {
    pub engine: &'a Arc<Engine>,
    pub session: &'a Arc<Session>,
    pub config: &'a Config,
    pub strategy: Strategy,
    pub room: Room,
    pub notices: Vec<Notice>,
}

impl Pass<'_> {
    pub async fn climb(&mut self, limits: Limits) -> Result<()> {
        let (tokens, reminded, ahead_line) = {
            let transcript = self.session.transcript();
            let tokens = transcript.meter.tokens() + share(self.room.incoming, transcript.meter.caution());
            let (ahead_line, ladder) = (ahead::line(&transcript, &limits), &mut self.session.state().ladder);
            ladder.ahead.take_if(|ahead| ahead.generation != transcript.generation);
            // A subagent is unloaded after every turn, and must not start another summary each time that it wakes.
            if !std::mem::replace(&mut ladder.stepped, true) && transcript.last_prompt_in_window() >= ahead_line {
                ladder.ahead_window = Some(transcript.window().index);
            }
            if tokens < share(limits.cut, STUCK_RATIO) {
                ladder.recover(Trouble::Stuck);
            }
            (tokens, transcript.has_said(Topic::Reminder, ""), ahead_line)
        };
        // Once a summary is paid for, the cut is the cheaper way.
        let may_evict = tokens >= limits.evict && self.session.state().ladder.ahead.is_none();
        if let Some(batch) = may_evict.then(|| self.eviction()).flatten()
            && self.rewrite(&batch).await?
        {
            return Ok(());
        }
        if (ahead_line..limits.patient).contains(&tokens) {
            self.summarise_ahead();
        }
        let notes_first = self.strategy == Strategy::Rollover && !reminded && tokens < limits.patient;
        if tokens >= limits.cut && !notes_first {
            return match tokens {
                _ if tokens >= limits.full => self.relieve(Urgency::Full).await,
                _ if tokens >= limits.patient => self.relieve(Urgency::Due).await,
                _ => self.relieve(Urgency::Patient).await,
            };
        }
        if tokens >= limits.remind && !reminded {
            let used = percent(tokens, limits.cut);
            let body = format!(
                "Your context is at {used} of the point where older history is removed. Save what you will still need with \
                 note_action. At a natural break you may call new_context. Then go on with the task."
            );
            self.notices.push(Topic::Reminder.notice(&format!("The context is at {used} of the next cut"), &body));
        }
        Ok(())
    }

    /// Makes room now, by the gentlest way that is enough.
    pub async fn relieve(&mut self, urgency: Urgency) -> Result<()> {
        let (step, before) = self.plan(|planner| {
            let meter = &planner.transcript.meter;
            (meter.prompts.len(), meter.estimated() + planner.room.incoming)
        });
        if urgency < Urgency::Full && step < self.session.state().ladder.paused_until {
            return Ok(());
        }
        match self.commit_ahead(urgency).await {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(error) => tracing::warn!("The summary that was made ahead could not be used: {error}"),
        }
        let plan = self.plan(|planner| planner.cut());
        let stuck = plan.floor >= share(self.room.line, STUCK_RATIO);
        // After an overflow the line is only our guess, and the caller says so if nothing could be done.
        if stuck && urgency != Urgency::Overflowed {
            self.say_stuck(plan.floor);
        }
        if urgency < Urgency::Full && (stuck || plan.after > share(before, 1.0 - LEAST_RELIEF)) {
            return Ok(());
        }
        let end = if plan.after > self.room.full { self.fit_newest(plan.floor, urgency).await? } else { plan.end };
        let result = self.cut(end, urgency).await;
        if let Err(error) = &result {
            let kind = if error.code == Code::Summary { Trouble::Summary } else { Trouble::Cut };
            self.session.update(|state| {
                state.ladder.back_off(step);
                state.ladder.fail(kind, &error.message);
            });
        }
        Ok(())
    }

    fn plan<T>(&self, ask: impl FnOnce(&Planner) -> T) -> T {
        let transcript = self.session.transcript();
        ask(&Planner {
            transcript: &transcript,
            settings: &self.config.settings,
            strategy: self.strategy,
            room: self.room,
        })
    }

    fn eviction(&self) -> Option<Vec<Rewrite>> {
        self.config.settings.has(Feature::Eviction).then(|| self.plan(|planner| planner.eviction()))?
    }

    /// Whether anything changed. Where the host fails at this, a cut still makes room.
    async fn rewrite(&self, results: &[Rewrite]) -> Result<bool> {
        let generation = self.session.transcript().generation;
        if let Err(error) = self.engine.host.rewrite(&self.session.id, results).await {
            tracing::warn!("Results could not be shortened: {error}");
        }
        Ok(self.engine.session(&self.session.id).await?.transcript().generation != generation)
    }

    /// Where to cut when even a short tail is too large. The newest results are paged first, with room to read on.
    async fn fit_newest(&self, floor: Tokens, urgency: Urgency) -> Result<usize> {
        let Room { line, full, incoming, .. } = self.room;
        let newest = |transcript: &Transcript| tokens_of(&transcript.surface[transcript.unseen_start()..]);
        let results = self.plan(|Planner { transcript, .. }| {
            let (after, target) = (floor + newest(transcript) + incoming, line.max((floor + full) / 2).min(full));
            if after > full { paging::page(transcript, after - target) } else { Vec::new() }
        });
        if !results.is_empty() {
            self.rewrite(&results).await?;
        }
        Ok(self.plan(|planner @ Planner { transcript, .. }| {
            let (unseen, all) = (transcript.unseen_start(), transcript.surface.len());
            let fits = floor + newest(transcript) + incoming <= full;
            // What is left is a prompt, a reply or an image too large for the window. It is carried in part, with a
            // pointer, if that helps or the provider has already said no.
            let must_go = !fits && (urgency == Urgency::Overflowed || planner.floor(all) + incoming <= full);
            if must_go { all } else { unseen }
        }))
    }

    fn summarise_ahead(&self) {
        let window = self.session.transcript().window().index;
        let wanted = self.strategy == Strategy::Summary && self.config.settings.has(Feature::Ahead);
        if !wanted || self.session.state().ladder.ahead_window == Some(window) || self.eviction().is_some() {
            return;
        }
        let span = self.plan(|planner| {
            let (transcript, end) = (planner.transcript, planner.transcript.unseen_start());
            let useful = planner.floor(end) < share(self.room.line, 0.6)
                && tokens_of(&transcript.surface[..end]) > self.room.free() / 2;
            useful.then(|| (transcript.surface[end - 1].seq, transcript.generation))
        });
        if let Some((through, generation)) = span {
            let ahead = ahead::start(self.engine, self.session, through, generation);
            let ladder = &mut self.session.state().ladder;
            (ladder.ahead, ladder.ahead_window) = (Some(ahead), Some(window));
        }
    }

    /// Whether a summary made ahead has dealt with this step, by being committed or by being worth a wait.
    async fn commit_ahead(&self, urgency: Urgency) -> Result<bool> {
        let Some(ahead) = self.session.state().ladder.ahead.take() else { return Ok(false) };
        let through = ahead.through;
        let after = self.plan(|planner| {
            let end = planner.transcript.position(through)? + 1;
            Some(planner.floor(end) + tokens_of(&planner.transcript.surface[end..]) + self.room.incoming)
        });
        if after.is_none_or(|after| after >= share(self.room.line, STUCK_RATIO)) {
            return Ok(false);
        }
        if !ahead.is_ready() && urgency == Urgency::Patient {
            self.session.state().ladder.ahead = Some(ahead);
            return Ok(true);
        }
        let Some(summary) = ahead.summary().await else { return Ok(false) };
        let cutting = self.cutting(through);
        cutting.commit(&cutting.with_summary(summary).await?).await?;
        Ok(true)
    }

    async fn cut(&mut self, end: usize, urgency: Urgency) -> Result<()> {
        let through = |transcript: &Transcript, with_summary| {
            check_worthwhile(transcript, end, self.room, with_summary).ok().map(|()| transcript.surface[end - 1].seq)
        };
        let Some(through) = through(&self.session.transcript(), self.strategy == Strategy::Summary) else {
            return Ok(());
        };
        let cutting = self.cutting(through);
        let intent = match self.strategy {
            Strategy::Summary => Intent::Summary { focus: None },
            Strategy::Rollover => Intent::Rollover { goal: None },
        };
        match cutting.checkpoint(&intent).await {
            Ok(checkpoint) => _ = cutting.commit(&checkpoint).await?,
            Err(error) if self.strategy == Strategy::Summary && urgency >= Urgency::Full => {
                cutting.commit(&cutting.without_model(Closing::Fallback { cause: &error.message }).await?).await?;
                let cause = format!("The window was full, so older history was removed with no summary. {error}");
                self.session.update(|state| state.ladder.fail(Trouble::Fallback, &cause));
                self.notices
                    .push(Topic::Fallback.notice(&format!("Cut with no summary. {error}"), &text::line(&cause, 500)));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn cutting(&self, through: Seq) -> Cutting<'_> {
        Cutting { engine: self.engine, session: self.session, through, room: self.room }
    }

    fn say_stuck(&mut self, floor: Tokens) {
        let cause = format!(
            "Cuts are paused until the window is full: the system prompt, tools, pins and notes take about {} tokens, \
             which leaves no room under the cut line. Raise budgetTokens or the threshold, unpin something, or use a larger model.",
            grouped(floor / 1000 * 1000),
        );
        if !self.session.state().ladder.has(Trouble::Stuck) {
            self.session.update(|state| state.ladder.fail(Trouble::Stuck, &cause));
        }
        let transcript = self.session.transcript();
        let model = transcript.route().map_or("", |route| &route.model);
        if !transcript.has_said(Topic::Stuck, model) {
            self.notices.push(Topic::Stuck.about(model, "Cuts are paused: no room under the cut line", &cause));
        }
    }
}
