//! A project's own handoff settings, read anew on each use.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{Code, Result};
use crate::{json_file, text};

const KEYS: [&str; 4] = ["enabled", "todoLimit", "recentTurns", "openNewSession"];
/// An unknown key this like a known one is a slip. Others belong to other tools that read the file.
const SLIP: f64 = 0.6;

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    enabled: bool,
    todo_limit: f64,
    recent_turns: f64,
    pub open_new_session: bool,
    #[serde(skip)]
    path: PathBuf,
}

impl Default for Project {
    fn default() -> Self {
        Self { enabled: true, todo_limit: 12.0, recent_turns: 3.0, open_new_session: true, path: PathBuf::new() }
    }
}

impl Project {
    pub fn read(cwd: Option<&str>) -> Result<Self> {
        let Some(path) = cwd.map(|cwd| Path::new(cwd).join(".dsh-bridge.json")) else { return Ok(Self::default()) };
        for key in json_file::read::<Map<String, Value>>(&path)?.unwrap_or_default().keys() {
            if let Some((known, likeness)) = text::nearest(key, KEYS)
                && likeness >= SLIP
                && key != known
            {
                return Err(
                    Code::Invalid.because(format!("{} has the key {key:?}. Did you mean {known:?}?", path.display()))
                );
            }
        }
        Ok(Self { path: path.clone(), ..json_file::read(&path)?.unwrap_or_default() })
    }

    pub(super) fn require_enabled(self) -> Result<Self> {
        if self.enabled {
            return Ok(self);
        }
        Err(Code::Unsupported
            .because(format!("Handoff is off for this project. Set \"enabled\": true in {}.", self.path.display())))
    }

    pub(super) fn todo_limit(&self) -> usize {
        self.todo_limit.clamp(1.0, 50.0) as usize
    }

    pub(super) fn recent_turns(&self) -> usize {
        self.recent_turns.clamp(0.0, 10.0) as usize
    }
}
