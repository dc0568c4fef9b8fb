//! How a model is told where an event of the log is.

/// A position in a session's log.
pub type Seq = u64;

const PREFIX: &str = "log:";

/// The address that `tiered_restore` takes for an event of the caller's own log.
pub fn to(seq: Seq) -> String {
    format!("{PREFIX}{seq}")
}

/// `None` if the text is no log address at all.
pub fn parse(text: &str) -> Option<Result<Seq, std::num::ParseIntError>> {
    Some(text.trim().strip_prefix(PREFIX)?.trim().parse())
}
