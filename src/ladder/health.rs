//! The health line, in the form that people who ran tiered-compaction search their logs for.

use std::time::Duration;

use tokio::time::Instant;

use super::state::{LadderState, Trouble};
use crate::settings::Settings;
use crate::text::name_of;
use crate::transcript::Transcript;

const INTERVAL: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Health {
    /// Results that tiers 1 and 2 looked at, replaced, and could not archive.
    results: [usize; 3],
    /// When the last line was logged, and whether it warned.
    logged: Option<(Instant, bool)>,
}

impl Health {
    /// `replaced` is `None` when archiving failed.
    pub fn count_result(&mut self, replaced: Option<bool>) {
        self.results[0] += 1;
        self.results[1] += usize::from(replaced == Some(true));
        self.results[2] += usize::from(replaced.is_none());
    }
}

/// Logs at the first check, every ten minutes after, and at once on turning to `warn`.
pub fn check(session: &str, transcript: &Transcript, state: &mut LadderState, settings: &Settings) {
    if transcript.request.is_none() {
        return;
    }
    let failure = state.failure.as_ref().map(|failure| match failure.kind {
        Trouble::Stuck => "nothing-can-shrink".into(),
        Trouble::Fallback => "cut-without-summary".into(),
        kind => format!("{}-failing", name_of(kind)),
    });
    let others =
        [(transcript.context_window.is_none(), "unknown-window"), (settings.half_target, "half-filled-summaryTarget")];
    let problems: Vec<String> =
        others.iter().filter(|(found, _)| *found).map(|(_, name)| (*name).into()).chain(failure).collect();
    let warns = !problems.is_empty();
    if let Some((at, warned)) = &mut state.health.logged
        && at.elapsed() < INTERVAL
        && (std::mem::replace(warned, warns) || !warns)
    {
        return;
    }
    state.health.logged = Some((Instant::now(), warns));
    let ([seen, replaced, failed], tiers) = (state.health.results, transcript.tiers);
    let window = transcript.context_window.unwrap_or(0);
    let pressure = if window == 0 { 0.0 } else { 100.0 * transcript.meter.tokens() as f64 / window as f64 };
    let line = format!(
        "tiered-compaction 健康 window={window} pressure={pressure:.1}% l12={seen}/{replaced}repl/{failed}fail l3={}evict spill={} lineage={}",
        tiers.evict.runs,
        tiers.spill.runs,
        tiers.spill.runs + tiers.fold.runs,
    );
    if warns {
        tracing::warn!("{line} status=warn problems={} session={session}", problems.join(","));
    } else {
        tracing::info!("{line} status=ok session={session}");
    }
}
