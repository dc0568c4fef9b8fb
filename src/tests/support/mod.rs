//! What the tests share.

mod fake_host;
mod log;
mod rig;
pub mod texts;

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};

pub use fake_host::{SUMMARY, Summariser};
pub use log::{Log, described_call, text_of};
pub use rig::{MAIN, Rig, TASK};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Config::default() }
}

/// What `#[tokio::test(start_paused = true)]` does, for the body of a property.
pub fn paused<T>(test: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(test)
}

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub async fn wait_ms(count: u64) {
    tokio::time::sleep(Duration::from_millis(count)).await;
}
