//! Holding a page's request open until the session looks different.

use std::time::Duration;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::detail::Detail;
use crate::error::Result;
use crate::runtime::Engine;
use crate::runtime::status::Status;

/// A busy session changes many times a second; a page is told at most this often.
const CALM: Duration = Duration::from_millis(150);
const VERSION_BYTES: usize = 8;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct View {
    status: Status,
    detail: Option<Detail>,
    version: String,
}

/// Waits until the view is not the one that the page has.
pub async fn changed(engine: &Engine, id: &str, with_detail: bool, seen: Option<String>) -> Result<View> {
    let session = engine.sessions().get_or_create(id);
    let mut changes = session.changes();
    loop {
        engine.reread(&session).await?;
        let detail = if with_detail { Some(Detail::of(engine, &session).await) } else { None };
        let status = Status::of(&engine.settings(), &session);
        let version = hex::encode(&Sha256::digest(serde_json::to_vec(&(&status, &detail))?)[..VERSION_BYTES]);
        if seen.as_ref() != Some(&version) {
            return Ok(View { status, detail, version });
        }
        changes.changed().await.ok();
        tokio::time::sleep(CALM).await;
        changes.mark_unchanged();
    }
}
