//! The chain of context windows: the first, and one more for each checkpoint.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Seq;
use crate::text::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointKind {
    Summary,
    Rollover,
    /// Carried facts alone, because summaries failed.
    Fallback,
    /// Written without this plugin.
    Stock,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub id: String,
    pub index: usize,
    pub previous_id: Option<String>,
    pub created_at: u64,
    /// `None` for the first window.
    #[serde(skip)]
    pub opening: Option<Opening>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    pub seq: Seq,
    pub kind: CheckpointKind,
    pub tokens_before: Tokens,
    pub tokens_after: Tokens,
}

/// A UUIDv7 whose random part comes from `seed`, so that the same log always gives the same ids.
pub fn window_id(time: u64, seed: &str) -> String {
    let mut random = [0; 10];
    random.copy_from_slice(&Sha256::digest(seed)[..10]);
    uuid::Builder::from_unix_timestamp_millis(time, &random).into_uuid().to_string()
}
