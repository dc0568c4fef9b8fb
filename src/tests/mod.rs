//! Tests of the engine on a fake host and a paused clock. Requests go in as the JSON of `js/protocol/`.
//!
//! The property tests use a fixed seed. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` explore further.

mod ahead;
mod bad_input;
mod calls;
mod capacity;
mod frames;
mod health;
mod long_sessions;
mod results;
mod summaries;
mod support;
mod wording;
