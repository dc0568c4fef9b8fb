//! The settings in force. A bad value never stops the host: it turns off the one feature that it belongs to.

mod rules;
mod store;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use rules::check;
pub use store::Store;

use crate::doctor::{Finding, FindingKind};
use crate::error::{Code, Result};
use crate::text::{self, Tokens};
use crate::transcript::Route;

/// The parts of the plugin that turn off one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Ladder,
    Archive,
    Eviction,
    Ahead,
    Notes,
    History,
    Subagents,
    Watchdog,
    Handoff,
}

impl Feature {
    pub fn is_off(self) -> &'static str {
        match self {
            Self::Ladder => "Automatic cuts are off, and stock compaction is on",
            Self::Archive => "Folding and spilling are off",
            Self::Eviction => "Eviction is off",
            Self::Ahead => "Summarising ahead is off",
            Self::Notes => "Writing notes is off",
            Self::History => "History lookup is off",
            Self::Subagents => "Subagent compaction is off",
            Self::Watchdog => "The watchdog is off",
            Self::Handoff => "Handoff is off",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    Summary,
    Rollover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResumeMode {
    Auto,
    Quiet,
    Wake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Auto,
    En,
    Zh,
}

/// Relative prices of a token.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Prices {
    pub hit: f64,
    pub miss: f64,
    pub output: f64,
}

impl Default for Prices {
    fn default() -> Self {
        Self { hit: 1.0, miss: 50.0, output: 200.0 }
    }
}

/// The settings that `modelPolicies` can set per model.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    pub strategy: Strategy,
    pub threshold_ratio: f64,
    pub overflow_threshold_ratio: f64,
    pub reminder_threshold_ratio: Option<f64>,
    pub evict_threshold_ratio: Option<f64>,
    pub budget_tokens: Option<Tokens>,
    pub headroom_tokens: Option<Tokens>,
    pub compaction_retries: usize,
    pub max_overflow_retries: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            strategy: Strategy::Summary,
            threshold_ratio: 0.82,
            overflow_threshold_ratio: 0.90,
            reminder_threshold_ratio: None,
            evict_threshold_ratio: None,
            budget_tokens: None,
            headroom_tokens: None,
            compaction_retries: 1,
            max_overflow_retries: 3,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub auto: bool,
    #[serde(flatten)]
    policy: Policy,
    model_policies: Vec<Map<String, Value>>,
    pub summary_target: Option<Route>,
    pub summarise_ahead: bool,
    pub summary_guidance: Option<String>,
    pub spill_bytes: usize,
    pub spill_exempt_tools: Vec<String>,
    pub evictable_tools: Vec<String>,
    pub archive_dir: Option<String>,
    pub archive_max_bytes: u64,
    pub max_notes: usize,
    pub max_note_chars: usize,
    pub max_history_events: usize,
    pub seed_goal_prompt: String,
    pub wait_for_idle: bool,
    pub resume_inactive: bool,
    pub resume_capacity_timeout_ms: u64,
    pub resume_mode: ResumeMode,
    pub watchdog: bool,
    pub language: Language,
    pub prices: Prices,
    /// The features that are off, each with a sentence that says why.
    #[serde(skip)]
    off: BTreeMap<Feature, String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// Whether `summaryTarget` names a provider or a model but not both.
    #[serde(skip)]
    pub half_target: bool,
    /// Whether `overflowThresholdRatio` is given under a strategy that does not use it.
    #[serde(skip)]
    pub idle_rollover_line: bool,
    /// The policy of each entry of `modelPolicies`, laid over the general one.
    #[serde(skip)]
    by_route: Vec<(Route, Policy)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            auto: true,
            policy: Policy::default(),
            model_policies: Vec::new(),
            summary_target: None,
            summarise_ahead: true,
            summary_guidance: None,
            spill_bytes: 8192,
            spill_exempt_tools: vec!["read".into()],
            evictable_tools: ["read", "grep", "glob"].map(String::from).into(),
            archive_dir: None,
            archive_max_bytes: 2 << 30,
            max_notes: 30,
            max_note_chars: 4000,
            max_history_events: 15,
            seed_goal_prompt: "Carry on with the open work from where it stands. Do not greet the user or start over."
                .into(),
            wait_for_idle: true,
            resume_inactive: true,
            resume_capacity_timeout_ms: 120_000,
            resume_mode: ResumeMode::Auto,
            watchdog: true,
            language: Language::Auto,
            prices: Prices::default(),
            off: BTreeMap::new(),
            findings: Vec::new(),
            half_target: false,
            idle_rollover_line: false,
            by_route: Vec::new(),
        }
    }
}

impl Settings {
    /// Reads the plugin row's `config`, with what the settings page stored laid over it.
    pub fn parse(config: &Value, stored: &Map<String, Value>) -> Self {
        let mut given = config.as_object().cloned().unwrap_or_default();
        given.extend(stored.clone());
        let mut problems = Vec::new();
        if !config.is_object() && !config.is_null() {
            problems.push((
                "config".to_owned(),
                Some(Feature::Ladder),
                "config must be a mapping of settings.".to_owned(),
            ));
        }
        given.retain(|key, value| {
            let Err(mismatch) = check(key, value) else { return !value.is_null() };
            problems.push((key.clone(), mismatch.feature, mismatch.message));
            false
        });
        // YAML gives `null` for a field that was left blank.
        if let Some(target) = given.get_mut("summaryTarget").and_then(Value::as_object_mut) {
            target.retain(|_, name| !name.is_null());
        }
        let mut settings: Self = read(&given);
        settings.idle_rollover_line =
            given.contains_key("overflowThresholdRatio") && settings.policy.strategy == Strategy::Summary;
        settings.policy.budget_tokens.take_if(|budget| *budget == 0);
        for entry in &settings.model_policies {
            let mut laid = given.clone();
            laid.extend(
                entry.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone())),
            );
            let mut policy: Policy = read(&laid);
            policy.budget_tokens.take_if(|budget| *budget == 0);
            settings.by_route.push((read(entry), policy));
            let unknown = entry.keys().filter_map(|key| rules::unknown_in_policy(key));
            problems.extend(unknown.map(|message| ("modelPolicies".to_owned(), None, message)));
        }
        let partial = settings.summary_target.take_if(|route| route.provider.is_empty() || route.model.is_empty());
        if partial.is_some_and(|route| route != Route::default()) {
            let message = "summaryTarget needs both provider and model, so the session's own model writes summaries.";
            problems.push(("summaryTarget".to_owned(), None, message.to_owned()));
            settings.half_target = true;
        }
        for (key, feature, message) in problems {
            settings.report(FindingKind::Setting, &text::line(&key, 80), feature.as_slice(), &message);
        }
        settings
    }

    /// Records a problem for the doctor, and turns off the features that it leaves unsafe or pointless.
    pub fn report(&mut self, kind: FindingKind, subject: &str, features: &[Feature], message: &str) {
        let consequences: String = features.iter().map(|feature| format!(" {}.", feature.is_off())).collect();
        let text = format!("{message}{consequences}");
        for &feature in features {
            self.off.entry(feature).or_insert_with(|| text.clone());
        }
        self.findings.push(Finding::warn(kind, subject, text));
    }

    pub fn require(&self, feature: Feature) -> Result<()> {
        self.off.get(&feature).map_or(Ok(()), |why| Err(Code::Unsupported.because(why)))
    }

    pub fn has(&self, feature: Feature) -> bool {
        let chosen = match feature {
            Feature::Ladder | Feature::Archive => self.enabled,
            Feature::Ahead => self.summarise_ahead,
            Feature::Watchdog => self.watchdog,
            _ => true,
        };
        chosen && !self.off.contains_key(&feature)
    }

    pub fn policy(&self, route: Option<&Route>) -> Policy {
        self.by_route.iter().find(|(known, _)| Some(known) == route).map_or(self.policy, |(_, policy)| *policy)
    }
}

/// Reads values that have passed [`check`].
fn read<T: Default + serde::de::DeserializeOwned>(values: &Map<String, Value>) -> T {
    serde_json::from_value(Value::Object(values.clone())).unwrap_or_default()
}
