//! The names of frames and of their attributes.

use serde::{Deserialize, Serialize};

/// What the names of all our frames begin with, but the window's.
pub const PREFIX: &str = "ck-";
/// The host's own frame around a checkpoint.
pub const HOST_SUMMARY: &str = "compacted-summary";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Tag {
    #[strum(serialize = "new_context_window")]
    Window,
    Aim,
    AnswerPart,
    Call,
    Error,
    Excerpt,
    File,
    FilesChanged,
    FilesRead,
    Goal,
    Guidance,
    Handoff,
    History,
    LastReply,
    LeftOut,
    Mode,
    NoSummary,
    Note,
    Origin,
    Parent,
    Pin,
    Progress,
    Round,
    Running,
    Summary,
    Todos,
    Turns,
    Unpinned,
    Unread,
    User,
    WindowGoal,
}

impl std::fmt::Display for Tag {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let prefix = if *self == Self::Window { "" } else { PREFIX };
        write!(out, "{prefix}{}", <&str>::from(self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Attribute {
    Answered,
    As,
    At,
    Attachments,
    By,
    ChangedSince,
    Code,
    Earlier,
    Id,
    Index,
    Kind,
    N,
    Number,
    Offset,
    Path,
    PreviousWindowId,
    RequestId,
    Session,
    Status,
    Tags,
    Title,
    WindowId,
}

/// Who wrote the text in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Writer {
    User,
    Model,
    Plugin,
    Host,
    Tool,
    Subagent,
}
