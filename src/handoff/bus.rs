//! The roster of the session bus, which another plugin keeps in the project.

use std::path::Path;

use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::json_file;

/// In UTF-16 code units.
const MAX_NAME: usize = 64;

/// Two handoffs must not both read the roster before either writes it.
static WRITING: Mutex<()> = Mutex::new(());

/// Gives the successor a free name after the source's, if the source has one.
pub fn inherit_name(project: &Path, source: &str, successor: &str) -> Result<Option<String>> {
    let (_writing, path) = (WRITING.lock(), project.join(".dsh-bus").join("names.json"));
    let mut roster: Map<String, Value> = json_file::read(&path)?.unwrap_or_default();
    let name_in =
        |entry: &Value| entry["name"].as_str().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
    let Some(base) = roster.get(source).and_then(name_in) else { return Ok(None) };
    let taken: Vec<_> = roster.values().filter_map(name_in).collect();
    let name = (1..).map(|count| candidate(&base, count)).find(|name| !taken.contains(name));
    roster.insert(successor.into(), json!({ "name": name, "at": crate::engine::now() }));
    json_file::write(&path, &roster)?;
    Ok(name)
}

/// The base is shortened, never the suffix, so that each count gives another name.
fn candidate(base: &str, count: usize) -> String {
    let suffix = if count == 1 { "-handoff".into() } else { format!("-handoff-{count}") };
    let mut units = suffix.len();
    let fits = |character: &char| {
        units += character.len_utf16();
        units <= MAX_NAME
    };
    base.chars().take_while(fits).chain(suffix.chars()).collect()
}
