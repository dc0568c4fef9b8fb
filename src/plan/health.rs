//! The health line, in the form that people who ran tiered-compaction search their logs for.

use std::time::Duration;

use super::{Failure, Trouble};
use crate::settings::Settings;
use crate::transcript::Transcript;

const INTERVAL: Duration = Duration::from_secs(600);

/// What became of a result that folding and spilling looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shrinking {
    Unchanged,
    Replaced,
    NotArchived,
}

#[derive(Debug, Default)]
pub struct Health {
    seen: usize,
    replaced: usize,
    not_archived: usize,
    logged_at: Option<Duration>,
    was_warning: bool,
}

pub struct HealthLine {
    pub is_warning: bool,
    pub text: String,
}

impl Health {
    pub fn count(&mut self, shrinking: Shrinking) {
        self.seen += 1;
        match shrinking {
            Shrinking::Unchanged => {}
            Shrinking::Replaced => self.replaced += 1,
            Shrinking::NotArchived => self.not_archived += 1,
        }
    }

    /// There is a line at the first check, every ten minutes after, and at once on turning to `warn`.
    pub fn check(
        &mut self,
        transcript: &Transcript,
        settings: &Settings,
        failure: Option<&Failure>,
        now: Duration,
    ) -> Option<HealthLine> {
        transcript.request()?;
        let problems = problems(transcript, settings, failure);
        let is_warning = !problems.is_empty();
        let is_newly_warning = is_warning && !self.was_warning;
        self.was_warning = is_warning;
        let is_due = self.logged_at.is_none_or(|logged_at| now - logged_at >= INTERVAL);
        if !is_due && !is_newly_warning {
            return None;
        }
        self.logged_at = Some(now);
        let status = if is_warning { format!("warn problems={}", problems.join(",")) } else { "ok".into() };
        Some(HealthLine { is_warning, text: format!("{} status={status}", self.figures(transcript)) })
    }

    fn figures(&self, transcript: &Transcript) -> String {
        let Self { seen, replaced, not_archived, .. } = self;
        let tiers = transcript.tiers();
        let window = transcript.model().window;
        let pressure = window.map_or(0.0, |window| 100.0 * transcript.meter().tokens().part_of(window));
        format!(
            "tiered-compaction 健康 window={} pressure={pressure:.1}% l12={seen}/{replaced}repl/{not_archived}fail \
             l3={}evict spill={} lineage={}",
            window.unwrap_or_default().0,
            tiers.evict.runs,
            tiers.spill.runs,
            tiers.spill.runs + tiers.fold.runs,
        )
    }
}

fn problems(transcript: &Transcript, settings: &Settings, failure: Option<&Failure>) -> Vec<String> {
    let mut problems = Vec::new();
    if transcript.model().window.is_none() {
        problems.push("unknown-window".into());
    }
    if settings.has_half_target() {
        problems.push("half-filled-summaryTarget".into());
    }
    problems.extend(failure.map(|failure| match failure.kind {
        Trouble::Stuck => "nothing-can-shrink".into(),
        Trouble::Fallback => "cut-without-summary".into(),
        kind => format!("{kind}-failing"),
    }));
    problems
}
