//! Reading back whatever left the window: from the archive, or from the session's own log.

mod archive;
mod lookup;
pub mod marker;
mod page;
mod restore;
mod search;

pub use archive::Archive;
pub use lookup::lookup;
pub use page::Page;
pub use restore::{original, restore};
pub use search::{Hit, Search, search};
