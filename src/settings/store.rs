//! What the settings page has stored. It is a file of our own because the host's two lines keep settings differently.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Result};
use crate::json_file;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    settings: Map<String, Value>,
}

pub struct Store(PathBuf);

impl Store {
    pub fn new(dsh_home: &Path) -> Self {
        Self(dsh_home.join("context-keeper").join("settings.json"))
    }

    pub fn load(&self) -> Result<Map<String, Value>> {
        match json_file::read(&self.0)? {
            None => Ok(Map::new()),
            Some(File { version: VERSION, settings }) => Ok(settings),
            Some(File { version, .. }) => Err(Code::Invalid
                .because(format!("{} has version {version}, which this release cannot read.", self.0.display()))),
        }
    }

    /// Sets each key, or drops it for `null`. A file that cannot be read is not overwritten.
    pub fn save(&self, changes: Map<String, Value>) -> Result<()> {
        let mut settings = self.load()?;
        settings.extend(changes);
        settings.retain(|_, value| !value.is_null());
        json_file::write(&self.0, &File { version: VERSION, settings })
    }
}
