//! How a model is told where an event of the log is.

/// A position in a session's log.
pub type Seq = u64;

const PREFIX: &str = "log:";
const SESSION_MARK_BYTES: usize = 6;

/// The address that `tiered_restore` takes for an event of the caller's own log.
pub fn to(seq: Seq) -> String {
    format!("{PREFIX}{seq}")
}

/// The address of an event in another session, which is named by the end of its id.
pub fn within(session: &str, seq: Seq) -> String {
    format!("{PREFIX}{seq}@{}", crate::text::tail(session, SESSION_MARK_BYTES))
}

/// `None` if the text is no log address at all.
pub fn parse(text: &str) -> Option<Result<Seq, std::num::ParseIntError>> {
    Some(text.trim().strip_prefix(PREFIX)?.trim().parse())
}
