//! A project's own handoff settings.

use serde::Deserialize;

use crate::text;

/// The keys that mean something only in a project's file.
pub(super) const PROJECT_KEYS: [&str; 3] = ["todoLimit", "recentTurns", "openNewSession"];
/// An unknown key this like a known one is a slip. Others belong to other tools that read the file.
const SLIP_LIKENESS: f64 = 0.6;
const MOST_TODOS: f64 = 50.0;
const MOST_RECENT_TURNS: f64 = 10.0;

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    enabled: bool,
    todo_limit: f64,
    recent_turns: Option<f64>,
    open_new_session: bool,
}

impl Default for Project {
    fn default() -> Self {
        Self { enabled: true, todo_limit: 12.0, recent_turns: None, open_new_session: true }
    }
}

impl Project {
    /// The known key that this one is a slip for.
    pub fn meant_by(key: &str) -> Option<&'static str> {
        let (known, likeness) = text::nearest(key, ["enabled"].into_iter().chain(PROJECT_KEYS))?;
        (likeness >= SLIP_LIKENESS && key != known).then_some(known)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    pub fn opens_new_session(&self) -> bool {
        self.open_new_session
    }

    pub fn todo_limit(&self) -> usize {
        self.todo_limit.clamp(1.0, MOST_TODOS) as usize
    }

    /// How many turns keep their replies and steps. Unless it is set, the budget decides.
    pub fn recent_turns(&self) -> Option<usize> {
        self.recent_turns.map(|turns| turns.clamp(0.0, MOST_RECENT_TURNS) as usize)
    }
}
