//! Tiers 1 and 2: shortening a tool result before it is first sent, which costs the cache nothing.

use std::sync::Arc;

use super::state::Trouble;
use super::{fold::fold, preview::preview};
use crate::engine::{Config, Engine};
use crate::error::Result;
use crate::recall::marker::{self, Archived, Tier};
use crate::settings::Feature;
use crate::tools::Tool;

/// With its footer. Counting bytes keeps it within 5,120 characters in any script.
const PREVIEW_BYTES: usize = 5120;
/// A fold has to save more than its footer costs, and enough to be worth a file.
const LEAST_FOLD_BYTES: usize = 400;
/// Folding this much takes microseconds.
const QUICK_BYTES: usize = 8192;

/// Lets a result through whole if a quick look settles it, which spares most results a trip to another thread.
pub fn let_through(engine: &Engine, session: &str, tool: &str, text: &str) -> bool {
    let config = engine.config();
    let settings = &config.settings;
    let exempt = Tool::named(tool).is_some() || settings.spill_exempt_tools.iter().any(|name| name == tool);
    let is_plain = (text.len() < LEAST_FOLD_BYTES || marker::relays_page(text)) && !needs_footer(text);
    if !settings.has(Feature::Archive) || exempt || is_plain {
        return true;
    }
    let is_fine = text.len() <= QUICK_BYTES && is_fine(text, &fold(text), settings.spill_bytes);
    if let Some(session) = engine.sessions.get(session).filter(|_| is_fine) {
        session.state().ladder.health.count_result(Some(false));
    }
    is_fine
}

/// The text to send in place of the result, or `None` to send it whole. The original is on disk before this returns.
pub async fn shrink(engine: &Arc<Engine>, session: &str, tool: &str, text: String) -> Result<Option<String>> {
    if let_through(engine, session, tool, &text) {
        return Ok(None);
    }
    let session = engine.sessions.get(session);
    if session.as_ref().is_some_and(|session| session.transcript().check_cuttable().is_err()) {
        return Ok(None);
    }
    let config = engine.config();
    let outcome = tokio::task::spawn_blocking(move || shorten(&config, &text)).await?;
    let failure = outcome
        .as_ref()
        .err()
        .map(|error| format!("The archive cannot be written, so long results go through whole: {error}."));
    if let Some(session) = session {
        session.update(|state| {
            let ladder = &mut state.ladder;
            ladder.health.count_result(outcome.as_ref().map(Option::is_some).ok());
            match &failure {
                Some(cause) => ladder.fail(Trouble::Archive, cause),
                None if matches!(outcome, Ok(Some(_))) => ladder.recover(Trouble::Archive),
                None => {}
            }
        });
    }
    Ok(outcome.unwrap_or(None))
}

fn shorten(config: &Config, text: &str) -> std::io::Result<Option<String>> {
    let limit = config.settings.spill_bytes;
    let folded = fold(text);
    if is_fine(text, &folded, limit) {
        return Ok(None);
    }
    let shown = if fold_saves(text, &folded) { &folded } else { text };
    let tier = if shown.len() > limit { Tier::Spill } else { Tier::Fold };
    let place = config.archive.place(text);
    let footer = Archived::footer(tier, text.len(), &place.path, &place.sha256);
    let body = match tier {
        Tier::Fold => shown.into(),
        Tier::Spill => preview(&folded, PREVIEW_BYTES.min(limit * 5 / 8).saturating_sub(footer.len())),
    };
    if body.len() + footer.len() >= text.len() && !needs_footer(text) {
        return Ok(None);
    }
    config.archive.store(&place, text)?;
    Ok(Some(body + &footer))
}

fn is_fine(text: &str, folded: &str, limit: usize) -> bool {
    text.len() <= limit && !fold_saves(text, folded) && !needs_footer(text)
}

fn fold_saves(text: &str, folded: &str) -> bool {
    folded.len() + LEAST_FOLD_BYTES <= text.len()
}

/// A tool may print another result's footer last. That gets a true footer after it, or it would be read as one.
fn needs_footer(text: &str) -> bool {
    Archived::parse(text).is_some()
}
