//! The sessions that the engine has open, each kept up to date with its log.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use crate::checkpoint::notes::Notes;
use crate::error::Result;
use crate::host::Host;
use crate::ladder::LadderState;
use crate::subagents::{ChildState, Wakes};
use crate::transcript::{News, Page, Transcript};

/// What is known of a session but is not in its log. None of it has to survive a restart.
#[derive(Default)]
pub struct State {
    pub ladder: LadderState,
    /// The notes as this step's calls have left them. Calls from `run_code` reach the log late.
    pub step_notes: Option<Notes>,
    pub children: HashMap<String, ChildState>,
    pub wakes: Wakes,
}

pub struct Session {
    pub id: String,
    transcript: Mutex<Transcript>,
    state: Mutex<State>,
    reading: tokio::sync::Mutex<()>,
    /// Held during a handoff, with the last one, which the log may not show yet.
    pub handoff: tokio::sync::Mutex<Option<crate::transcript::HandedOff>>,
    changes: watch::Sender<()>,
}

impl Session {
    /// Take this before [`Session::state`] when both are needed.
    pub fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.transcript.lock()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Changes the state in a way that a watching page should see.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changes.send_replace(());
        result
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}

/// A session is kept while the host has it loaded, and otherwise only while some work holds it.
struct Slot {
    session: Weak<Session>,
    loaded: Option<Arc<Session>>,
}

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Slot>>);

impl Sessions {
    /// The session, read up to the end of its log.
    pub async fn open(&self, host: &dyn Host, id: &str, mut news: Option<News>) -> Result<Arc<Session>> {
        let session = self.get_or_create(id);
        let reading = session.reading.lock().await;
        // Kept before the read and let go after it, so that an unload in between is never missed.
        let mut is_loaded = scopeguard::guard(self.keep(id, Some(session.clone())), |is_loaded| {
            if !is_loaded {
                self.keep(id, None);
            }
        });
        loop {
            let from = session.transcript().next;
            // News is out of date if another read, or an unload, came between it and us.
            let page = match news.take().filter(|news| news.from == from && *is_loaded) {
                Some(news) => news.page,
                None => host.read(id, from).await?,
            };
            let mut transcript = session.transcript();
            if page.next < from {
                // The log is shorter than what was read: the host lost events that it had not yet stored.
                *transcript = Transcript::default();
                transcript.absorb(id, Page { next: 0, ..page });
                continue;
            }
            *is_loaded = page.live.is_some();
            let more = page.more;
            transcript.absorb(id, page);
            if !more {
                break;
            }
        }
        drop((is_loaded, reading));
        Ok(session)
    }

    pub fn get(&self, id: &str) -> Option<Arc<Session>> {
        self.0.lock().get(id)?.session.upgrade()
    }

    /// `parent` is given for a subagent, whose figures its parent shows.
    pub fn changed(&self, id: &str, parent: Option<&str>) {
        if let Some(session) = self.get(id) {
            session.update(|_| ());
        }
        if let Some(parent) = parent.and_then(|parent| self.get(parent)) {
            parent.update(|state| state.children.get_mut(id).map(|child| child.digest = None));
        }
    }

    pub fn closed(&self, id: &str) {
        if let Some(session) = self.get(id) {
            self.keep(id, None);
            session.update(|state| state.ladder = LadderState::default());
        }
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        self.0.lock().values().filter_map(|slot| slot.session.upgrade()).collect()
    }

    /// The session as far as it has been read, which may be not at all.
    pub fn get_or_create(&self, id: &str) -> Arc<Session> {
        let mut slots = self.0.lock();
        if let Some(session) = slots.get(id).and_then(|slot| slot.session.upgrade()) {
            return session;
        }
        slots.retain(|_, slot| slot.session.strong_count() > 0);
        let session = Arc::new(Session {
            id: id.to_owned(),
            transcript: Mutex::default(),
            state: Mutex::default(),
            reading: tokio::sync::Mutex::default(),
            handoff: tokio::sync::Mutex::default(),
            changes: watch::Sender::default(),
        });
        slots.insert(id.to_owned(), Slot { session: Arc::downgrade(&session), loaded: None });
        session
    }

    /// Returns whether it was kept before.
    fn keep(&self, id: &str, loaded: Option<Arc<Session>>) -> bool {
        self.0.lock().get_mut(id).is_some_and(|slot| std::mem::replace(&mut slot.loaded, loaded).is_some())
    }
}
