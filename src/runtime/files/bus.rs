//! The roster of the session bus, which another plugin keeps in the project.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::json;
use crate::error::Result;
use crate::format::files::{BUS_FOLDER, BUS_ROSTER_FILE};

/// In UTF-16 code units.
const MAX_NAME: usize = 64;

/// Gives the successor a free name after the source's, if the source has one.
pub fn inherit_name(project: &Path, source: &str, successor: &str, now: u64) -> Result<Option<String>> {
    let path = project.join(BUS_FOLDER).join(BUS_ROSTER_FILE);
    let mut roster: Map<String, Value> = json::read(&path)?.unwrap_or_default();
    let Some(base) = roster.get(source).and_then(name_in) else { return Ok(None) };
    let taken: Vec<_> = roster.values().filter_map(name_in).collect();
    let name = (1..).map(|count| candidate(base, count)).find(|name| !taken.contains(&name.as_str()));
    roster.insert(successor.into(), json!({ "name": name, "at": now }));
    json::write(&path, &roster)?;
    Ok(name)
}

fn name_in(entry: &Value) -> Option<&str> {
    entry["name"].as_str().map(str::trim).filter(|name| !name.is_empty())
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
