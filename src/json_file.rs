//! Small JSON files that people may also edit by hand.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Code, Result};

const MAX_BYTES: u64 = 1 << 20;

/// The object in the file, or `None` when there is no file. Errors name the file and the place in it.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let broken =
        |why: &dyn std::fmt::Display| Code::Invalid.because(format!("{} cannot be read: {why}.", path.display()));
    match std::fs::metadata(path) {
        // A link that leads nowhere is a broken file, not a missing one.
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        Ok(file) if !file.is_file() || file.len() > MAX_BYTES => {
            return Err(broken(&"it must be a file of at most 1 MiB"));
        }
        _ => {}
    }
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => broken(&"it is in another encoding; save it as UTF-8"),
        _ => broken(&error),
    })?;
    let text = text.trim_start_matches('\u{feff}');
    // serde would also fill a struct from an array.
    serde_json::from_str::<Map<String, Value>>(text).map_err(|error| {
        let there = text.lines().nth(error.line().saturating_sub(1)).map(|line| crate::text::line(line, 60));
        let there = there.map_or("the text ends".into(), |line| format!("the line is `{line}`"));
        broken(&format!("{error}, where {there}. It must hold one JSON object, with no comments"))
    })?;
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        broken(
            &error
                .to_string()
                .replace("expected f64", "expected a number")
                .replace("expected u32", "expected a whole number"),
        )
    })
}

/// Replaces the file in one rename, so that no reader sees half of it.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    let replace = || -> std::io::Result<()> {
        // A link stays one: the file that it leads to is replaced.
        let path = &if path.is_symlink() { path.canonicalize()? } else { path.into() };
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{text}")?;
        if let Ok(old) = std::fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(|error| Code::Failed.because(format!("{} cannot be written: {error}.", path.display())))
}
