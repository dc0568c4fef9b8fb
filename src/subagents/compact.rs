//! Compacting a child by whichever way its state allows. The state can change at any moment, so each way may send us
//! back to look again.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use super::capacity::CapacityWait;
use super::receipt::{self, Receipt, Shrunk, Way};
use super::{Progress, find};
use crate::checkpoint::Intent;
use crate::engine::{Config, Engine};
use crate::error::{Code, Error, Result};
use crate::host::{Child, Cut};
use crate::ladder::{Cutting, Order};
use crate::notice::Topic;
use crate::session::Session;
use crate::settings::{Feature, ResumeMode};
use crate::transcript::Transcript;

const INTENT: Intent = Intent::Summary { focus: None };
/// How often a child may slip from one state to another under us before we give up.
const MOST_SLIPS: usize = 8;
const SLIP_PAUSE: Duration = Duration::from_millis(25);
/// The host keeps the last five logs that it read. Reading only this many at a time lets it open each from that copy.
const OPENING_AT_ONCE: usize = 4;
/// How long a message from the user waits for a child that we have open. The browser gives up on a request after 30 s,
/// and the child has to be closed and resumed within that time too.
const USERS_PATIENCE: Duration = Duration::from_secs(20);

pub async fn compact_one(engine: &Engine, parent: &Session, name: &str) -> Result<Receipt> {
    engine.config().settings.require(Feature::Subagents)?;
    Ok(compact(engine, parent, find(engine, parent, name).await?, None).await)
}

/// Every child in one snapshot of the catalog, at once. The report keeps the catalog's order.
pub async fn compact_all(engine: &Engine, parent: &Session) -> Result<String> {
    engine.config().settings.require(Feature::Subagents)?;
    let children = engine.host.children(&parent.id).await?;
    let turns = Semaphore::new(OPENING_AT_ONCE);
    receipt::report(&join_all(children.into_iter().map(|child| compact(engine, parent, child, Some(&turns)))).await)
}

async fn compact(engine: &Engine, parent: &Session, child: Child, turns: Option<&Semaphore>) -> Receipt {
    let config = engine.config();
    let in_batch = turns.is_some();
    let mut attempt = Attempt { engine, config: &config, parent, child: &child, in_batch, way: Way::Live, turn: None };
    let claimed = parent.update(|state| {
        let progress = &mut state.children.entry(child.id.clone()).or_default().progress;
        progress.is_none().then(|| *progress = Some(Progress::Compacting)).is_some()
    });
    if !claimed {
        return Receipt::new(&child, Way::Live, Err(Code::Busy.because("Another compaction of it is under way.")));
    }
    let mut release = scopeguard::guard(receipt::Outcome::Cancelled, |outcome| {
        parent.update(|state| {
            state.children.insert(child.id.clone(), super::ChildState { outcome: Some(outcome), ..Default::default() })
        });
    });
    if let Some(turns) = turns.filter(|_| !child.loaded) {
        attempt.turn = turns.acquire().await.ok();
    }
    let result = attempt.run().await;
    let receipt = Receipt::new(&child, attempt.way, result);
    *release = receipt.outcome();
    receipt
}

struct Attempt<'a> {
    engine: &'a Engine,
    config: &'a Config,
    parent: &'a Session,
    child: &'a Child,
    in_batch: bool,
    way: Way,
    /// Held from reading a settled child's log until the child is open.
    turn: Option<SemaphorePermit<'a>>,
}

impl Attempt<'_> {
    async fn run(&mut self) -> Result<Shrunk> {
        if let Some(reason) = &self.child.unreadable {
            return Err(Code::NotResumable.because(format!("The host cannot read it: {reason}.")));
        }
        // An external subagent has no log to read.
        if !self.child.continuable && !self.child.loaded {
            return Err(not_continuable());
        }
        let timeout = Duration::from_millis(self.config.settings.resume_capacity_timeout_ms);
        let mut capacity = CapacityWait::new(self.engine.releases.subscribe(), timeout);
        let session = self.engine.session(&self.child.id).await?;
        let (mut changes, mut slips) = (session.changes(), 0);
        let cut = loop {
            match self.once(&session).await {
                Ok(cut) => break cut,
                Err(error) if error.code == Code::Capacity => {
                    self.show(Progress::WaitingCapacity);
                    let pool = self.engine.host.pool(&self.parent.id).await?;
                    let behind_own_wakes = self.parent.state().wakes.load_pool(&pool);
                    // A stored log is slow to read, so it is read again only when someone else has restored the child.
                    tokio::select! {
                        biased;
                        _ = changes.changed() => {}
                        waited = capacity.after(&error, behind_own_wakes) => {
                            waited?;
                            continue;
                        }
                    }
                }
                Err(error) if error.code == Code::Resident && slips < MOST_SLIPS => {
                    slips += 1;
                    tokio::time::sleep(SLIP_PAUSE * slips as u32).await;
                }
                Err(error) => return Err(error),
            }
            self.engine.session(&session.id).await?;
        };
        let opening = || {
            session
                .transcript()
                .windows
                .iter()
                .filter_map(|window| window.opening)
                .find(|new| new.seq > cut.summary_seq)
        };
        if opening().is_none() {
            self.engine.session(&session.id).await?;
        }
        Ok(Shrunk { cut, tokens: opening().map_or((0, 0), |opening| (opening.tokens_before, opening.tokens_after)) })
    }

    /// One try. `Resident` means that the child was not in the state that it seemed to be in.
    async fn once(&mut self, session: &Session) -> Result<Cut> {
        let (loaded, running, has_mail) = {
            let transcript = session.transcript();
            if !transcript.is_child_of(&self.parent.id) {
                return Err(Code::Refused.because("Its log names another parent."));
            }
            transcript.check_cuttable()?;
            (transcript.live.is_some(), transcript.is_running(), transcript.inbox.has_mail())
        };
        let (host, settings) = (&self.engine.host, &self.config.settings);
        let turn = self.turn.take().filter(|_| !loaded);
        self.way = Way::Live;
        if running {
            return self.at_next_step(session).await;
        }
        if !loaded && !self.child.continuable {
            return Err(not_continuable());
        }
        if !loaded && !settings.resume_inactive {
            return Err(Code::Missing.because("It is not loaded, and resumeInactive is off."));
        }
        Cutting::asked(self.engine, session, &INTENT, Transcript::last_start)?;
        self.show(Progress::Compacting);
        if loaded {
            // It may take up work, or settle, before the cut is through.
            return host.cut_idle(&session.id, &INTENT, None).await.map_err(|error| match error.code {
                Code::Busy | Code::Cancelled | Code::Missing => Code::Resident.because(error.message),
                _ => error,
            });
        }
        let survey = &self.config.survey;
        if settings.resume_mode == ResumeMode::Quiet
            || (settings.resume_mode == ResumeMode::Auto && survey.has("quietResume"))
        {
            // Closing an agent empties its inbox.
            if has_mail {
                return Err(Code::Busy.because(
                    "It has a message that it has not read. Message it, so that it runs, and compact it then.",
                ));
            }
            self.way = Way::Quiet;
            let mut changes = session.changes();
            let mut cut = host.cut_settled(&self.parent.id, &session.id, &INTENT, USERS_PATIENCE);
            tokio::select! {
                cut = &mut cut => return cut,
                _ = changes.changed() => drop(turn),
            }
            return cut.await;
        }
        drop(turn);
        self.waking(session).await
    }

    /// Cuts a settled child as a message wakes it, which takes a place in the host's pool.
    async fn waking(&mut self, session: &Session) -> Result<Cut> {
        let (host, parent) = (&self.engine.host, self.parent);
        // The child will get its parent's engine, and a wake that no cut can follow is two requests wasted.
        parent.transcript().check_cuttable()?;
        let pool = host.pool(&parent.id).await?;
        parent.state().wakes.admit(&session.id, &pool, self.in_batch)?;
        let mut woken = scopeguard::guard(false, |woken| parent.state().wakes.cut_ended(&session.id, woken));
        let body = "You were woken only so that your history could be compacted. If another new message is here, act on \
                    that one. Otherwise start no work, and reply with the one word OK.";
        let notice = Topic::Wake.notice("Woken for compaction", body);
        let cut = host.cut_waking(&parent.id, &session.id, &INTENT, &notice, USERS_PATIENCE).await?;
        *woken = true;
        self.way = Way::Woken;
        cut
    }

    /// Has a working child make the cut itself, between two steps or as its turn ends.
    async fn at_next_step(&self, session: &Session) -> Result<Cut> {
        if !self.config.settings.wait_for_idle {
            return Err(Code::Busy.because("It is working, and waitForIdle is off."));
        }
        let (mut changes, (waiter, mut result)) = (session.changes(), oneshot::channel());
        session.update(|state| match state.ladder.order {
            Some(Order { waiter: None, .. }) => {
                Err(Code::Busy.because("It is working, and a cut of it is already queued."))
            }
            _ => {
                state.ladder.order = Some(Order { intent: INTENT, waiter: Some(waiter) });
                Ok(())
            }
        })?;
        scopeguard::defer!(_ = session.update(|state| state.ladder.order.take_if(|order| order.waiter.is_some())));
        let slipped = || Code::Resident.because("It stopped before it could be compacted.");
        loop {
            let taken = session.state().ladder.order.is_none();
            self.show(if taken { Progress::Compacting } else { Progress::WaitingStep });
            if !taken
                && !self.engine.session(&session.id).await?.transcript().is_running()
                && session.state().ladder.order.is_some()
            {
                return Err(slipped());
            }
            tokio::select! {
                biased;
                result = &mut result => return result.unwrap_or_else(|_| Err(slipped())),
                _ = changes.changed() => {}
            }
        }
    }

    fn show(&self, progress: Progress) {
        self.parent.update(|state| state.children.entry(self.child.id.clone()).or_default().progress = Some(progress));
    }
}

fn not_continuable() -> Error {
    Code::NotResumable.because("It is a one-shot or external subagent, which the host cannot resume.")
}
