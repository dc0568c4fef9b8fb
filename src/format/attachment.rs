//! The line that stands for an attachment in a carried message.

const OPENING: &str = "\n[attached ";

pub fn line(name: &str, path: Option<&str>) -> String {
    match path {
        Some(path) => format!("{OPENING}\"{name}\", saved at {path}]"),
        None => format!("{OPENING}\"{name}\", of which there is no copy that you can read]"),
    }
}

/// The size of the lines that end a message.
pub fn bytes_in(message: &str) -> usize {
    message.find(OPENING).map_or(0, |start| message.len() - start)
}
