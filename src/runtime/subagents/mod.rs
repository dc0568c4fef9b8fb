//! A session's direct subagents: listing them, compacting them, and resuming one that was cut off.

mod capacity;
mod compact;
mod find;
mod roster;
pub mod watchdog;

pub use compact::{compact_all, compact_one};
pub use find::find;
pub use roster::{Subagent, SubagentState, roster};
