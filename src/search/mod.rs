//! Ranked search of a whole history, spilled output included, and the excerpts that a message calls up from it.
//!
//! A search has three passes, each over fewer documents than the last. A document's [`Signature`] rules it out unread,
//! its text says which words it holds, and its passages say how closely they stand together.

mod document;
mod find;
mod hit;
mod lines;
mod page;
mod passage;
mod query;
mod quote;
mod rank;
mod readable;
pub mod recall;
mod signature;
mod words;

use std::sync::Arc;

pub use find::{Search, search};
pub use hit::{Hit, Hits, Line, Unsearched};
pub use lines::matching_lines;
pub use page::TextPage;
pub use signature::Signature;

use crate::error::Result;

/// What a search needs from outside the core.
pub trait Store {
    fn is_archived(&self, path: &str) -> bool;
    fn archived(&self, path: &str) -> Option<Arc<str>>;
    /// The signature that is kept under this key, or else a new one from `make`.
    fn signature(&self, key: u64, make: &dyn Fn() -> Signature) -> Arc<Signature>;
    /// An error once nobody waits for the answer.
    fn check_wanted(&self) -> Result<()>;
}
