//! The engine of dsh-context-keeper.

use napi_derive::napi;

/// Which sources this binary was built from.
#[napi]
pub fn build_stamp() -> &'static str {
    option_env!("CONTEXT_KEEPER_STAMP").unwrap_or("unstamped")
}
