//! What each setting may hold, and which feature a bad value turns off.

use serde::Serialize;
use serde_json::Value;

use super::Feature::{self, Ahead, Archive, Eviction, Handoff, History, Ladder, Notes, Subagents, Watchdog};
use crate::text;

const MAX_TEXT_CHARS: usize = 4000;
const MAX_TOKENS: u64 = 100_000_000;
const LEAST_BUDGET: u64 = 4000;

#[derive(Clone, Copy)]
enum Rule {
    Boolean,
    Ratio,
    Integer(u64, u64),
    /// A number of tokens, or 0 for none.
    Budget,
    Choice(&'static [&'static str]),
    Text,
    List,
    Route,
    Policies,
    Prices,
    /// Accepted so that an original plugin's settings can be copied.
    Unused,
}

const PER_MODEL: [(&str, Rule, Feature); 9] = [
    ("strategy", Rule::Choice(&["summary", "rollover"]), Ladder),
    ("thresholdRatio", Rule::Ratio, Ladder),
    ("overflowThresholdRatio", Rule::Ratio, Ladder),
    ("reminderThresholdRatio", Rule::Ratio, Ladder),
    ("evictThresholdRatio", Rule::Ratio, Eviction),
    ("budgetTokens", Rule::Budget, Ladder),
    ("headroomTokens", Rule::Integer(0, MAX_TOKENS), Ladder),
    ("compactionRetries", Rule::Integer(0, 10), Ladder),
    ("maxOverflowRetries", Rule::Integer(0, 10), Ladder),
];

const GENERAL: [(&str, Rule, Feature); 24] = [
    ("enabled", Rule::Boolean, Ladder),
    ("auto", Rule::Boolean, Ladder),
    ("modelPolicies", Rule::Policies, Ladder),
    ("summaryTarget", Rule::Route, Ladder),
    ("summariseAhead", Rule::Boolean, Ahead),
    ("summaryGuidance", Rule::Text, Ladder),
    ("seedGoalPrompt", Rule::Text, Ladder),
    ("prices", Rule::Prices, Eviction),
    ("evictableTools", Rule::List, Eviction),
    ("spillBytes", Rule::Integer(1024, 1 << 30), Archive),
    ("spillExemptTools", Rule::List, Archive),
    ("archiveDir", Rule::Text, Archive),
    ("archiveMaxBytes", Rule::Integer(1, 1 << 50), Archive),
    ("maxNotes", Rule::Integer(1, 1000), Notes),
    ("maxNoteChars", Rule::Integer(1, 200_000), Notes),
    ("maxHistoryEvents", Rule::Integer(1, 100), History),
    ("waitForIdle", Rule::Boolean, Subagents),
    ("resumeInactive", Rule::Boolean, Subagents),
    ("resumeCapacityTimeoutMs", Rule::Integer(1, 600_000), Subagents),
    ("resumeMode", Rule::Choice(&["auto", "quiet", "wake"]), Subagents),
    ("watchdog", Rule::Boolean, Watchdog),
    ("language", Rule::Choice(&["auto", "en", "zh"]), Handoff),
    ("scopeId", Rule::Unused, Ladder),
    ("bypassMode", Rule::Unused, Ladder),
];

/// Handoff's settings, which each project keeps for itself.
const PER_PROJECT: [&str; 3] = ["todoLimit", "recentTurns", "openNewSession"];

/// Why a value was refused.
#[derive(Debug, Serialize)]
pub struct Mismatch {
    expected: &'static str,
    min: Option<f64>,
    max: Option<f64>,
    pub message: String,
    /// `None` for a key that is not a setting.
    #[serde(skip)]
    pub feature: Option<Feature>,
}

/// Checks one setting. `null` stands for unset, and always passes for a known key.
pub fn check(key: &str, value: &Value) -> Result<(), Mismatch> {
    let rules = || PER_MODEL.iter().chain(&GENERAL);
    let Some(&(_, rule, feature)) = rules().find(|(name, ..)| *name == key) else {
        let message = if PER_PROJECT.contains(&key) {
            format!("{key} belongs in the project's .dsh-bridge.json, and is ignored here.")
        } else {
            unknown(key, "a setting", rules().map(|(name, ..)| *name))
        };
        return Err(Mismatch { expected: "other", min: None, max: None, message, feature: None });
    };
    if value.is_null() {
        return Ok(());
    }
    let (expected, range, wanted) = rule.describe();
    let message = match rule.inner_mismatch(value) {
        Some(inner) => format!("In {key}, {}", inner.message),
        None if rule.admits(value) => return Ok(()),
        None => format!("{key} must be {wanted}, not {}.", text::line(&value.to_string(), 80)),
    };
    Err(Mismatch { expected, min: range.map(|r| r.0), max: range.map(|r| r.1), message, feature: Some(feature) })
}

/// The warning for a key that means nothing inside an entry of `modelPolicies`.
pub fn unknown_in_policy(key: &str) -> Option<String> {
    let known = || PER_MODEL.iter().map(|(name, ..)| *name).chain(["provider", "model"]);
    known().all(|name| name != key).then(|| unknown(key, "a per-model setting", known()))
}

fn unknown<'a>(key: &str, what: &str, known: impl Iterator<Item = &'a str>) -> String {
    let nearest = text::nearest(key, known).map_or("", |(name, _)| name);
    format!("{} is not {what}, and is ignored. The nearest is {nearest}.", text::line(key, 80))
}

impl Rule {
    fn admits(self, value: &Value) -> bool {
        let names = |entry: &Value, key| entry[key].as_str().is_some_and(|name| !name.is_empty());
        let fields = |allowed: &[&str], good: fn(&Value) -> bool| {
            value
                .as_object()
                .is_some_and(|map| map.iter().all(|(key, value)| allowed.contains(&key.as_str()) && good(value)))
        };
        match self {
            Self::Boolean => value.is_boolean(),
            Self::Ratio => value.as_f64().is_some_and(|ratio| ratio > 0.0 && ratio <= 1.0),
            Self::Integer(min, max) => value.as_u64().is_some_and(|number| (min..=max).contains(&number)),
            Self::Budget => value == 0 || Self::Integer(LEAST_BUDGET, MAX_TOKENS).admits(value),
            Self::Choice(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Self::Text => value.as_str().is_some_and(|text| text.chars().count() <= MAX_TEXT_CHARS),
            Self::List => value.as_array().is_some_and(|names| names.iter().all(Value::is_string)),
            Self::Route => fields(&["provider", "model"], |name| name.is_string() || name.is_null()),
            Self::Prices => {
                fields(&["hit", "miss", "output"], |price| price.as_f64().is_some_and(|price| price >= 0.0))
            }
            Self::Policies => value
                .as_array()
                .is_some_and(|all| all.iter().all(|entry| names(entry, "provider") && names(entry, "model"))),
            Self::Unused => true,
        }
    }

    /// The first bad value inside an entry of `modelPolicies`.
    fn inner_mismatch(self, value: &Value) -> Option<Mismatch> {
        let entries = value.as_array().filter(|_| matches!(self, Self::Policies))?;
        entries.iter().find_map(|entry| PER_MODEL.iter().find_map(|(key, ..)| check(key, &entry[key]).err()))
    }

    /// The kind of value for the settings page, its range, and the same in words.
    fn describe(self) -> (&'static str, Option<(f64, f64)>, String) {
        let integer = |min: u64, max: u64, more| {
            ("integer", Some((min as f64, max as f64)), format!("a whole number from {min} to {max}{more}"))
        };
        match self {
            Self::Boolean => ("boolean", None, "true or false".into()),
            Self::Ratio => ("ratio", Some((0.0, 1.0)), "a number above 0 and at most 1, such as 0.8".into()),
            Self::Integer(min, max) => integer(min, max, ""),
            Self::Budget => integer(LEAST_BUDGET, MAX_TOKENS, ", or 0 for none"),
            Self::Choice(words) => ("choice", None, format!("one of {}", words.join(", "))),
            Self::Text => {
                ("text", Some((0.0, MAX_TEXT_CHARS as f64)), format!("text of at most {MAX_TEXT_CHARS} characters"))
            }
            Self::List => ("list", None, "a list of tool names, such as [read, grep]".into()),
            Self::Route => ("route", None, "a mapping of provider and model".into()),
            Self::Prices => ("other", None, "a mapping of hit, miss and output to numbers from 0 up".into()),
            Self::Policies | Self::Unused => {
                ("other", None, "a list of entries that each name a provider and a model".into())
            }
        }
    }
}
