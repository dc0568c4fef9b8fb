//! The files that the model has read or changed with its file tools.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::Point;
use crate::text::path;
use crate::transcript::{Access, Effect, FileUse, Item};

/// Earlier touches no longer say what is being worked on.
const KEPT_TOUCHES: usize = 48;

/// One successful call of a file tool.
#[derive(Clone, Debug)]
pub struct Touch {
    pub result: Arc<Item>,
    pub point: Point,
}

#[derive(Clone, Debug, Default)]
pub struct SeenFile {
    /// Resolved against the working directory of its time.
    pub path: String,
    /// As the model wrote it: absolute, if it ever did so.
    spelling: String,
    /// Where the host's own file tools last found it, with links followed.
    pub real_path: Option<String>,
    pub is_changed: bool,
    /// Oldest first. Empty for a file that only a handoff document names.
    pub touches: VecDeque<Touch>,
    recency: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Files {
    directory: String,
    by_path: HashMap<String, SeenFile>,
    mentions: usize,
}

impl Touch {
    pub fn file_use(&self) -> Option<&FileUse> {
        match &self.result.result()?.call.effect {
            Some(Effect::File(file)) => Some(file),
            _ => None,
        }
    }
}

impl Files {
    /// Where relative paths lead now. Empty if the session has no working directory.
    pub fn directory(&self) -> &str {
        &self.directory
    }

    pub fn latest_first(&self) -> Vec<&SeenFile> {
        let mut files: Vec<_> = self.by_path.values().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.recency));
        files
    }

    /// The model's own spelling, unless that now leads elsewhere.
    pub fn name_of<'a>(&self, file: &'a SeenFile) -> &'a str {
        let still_holds = path::resolve(&self.directory, &file.spelling) == file.path;
        if still_holds { &file.spelling } else { &file.path }
    }

    pub(super) fn move_to(&mut self, directory: String) {
        self.directory = directory;
    }

    pub(super) fn touched(&mut self, spelling: &str, access: Access, touch: Touch) {
        let file = self.mention(spelling, access != Access::Read);
        if let Some(found) = touch.result.result().and_then(|result| result.file.as_ref()) {
            file.real_path = found.real_path.clone().or(file.real_path.take());
        }
        if file.touches.len() == KEPT_TOUCHES {
            file.touches.pop_front();
        }
        file.touches.push_back(touch);
    }

    pub(super) fn mention(&mut self, spelling: &str, is_changed: bool) -> &mut SeenFile {
        let resolved = path::resolve(&self.directory, spelling);
        let file = self.by_path.entry(path::comparable(&resolved)).or_default();
        if path::is_absolute(spelling) || !path::is_absolute(&file.spelling) {
            file.spelling = spelling.into();
        }
        self.mentions += 1;
        file.path = resolved;
        file.recency = self.mentions;
        file.is_changed |= is_changed;
        file
    }
}

impl SeenFile {
    /// Whether the host's own tools have worked on it. Another plugin's tools may work on another machine's files.
    pub fn is_hosts(&self) -> bool {
        let mut results = self.touches.iter().filter_map(|touch| touch.result.result());
        results.any(|result| result.file.is_some() || result.nested)
    }
}
