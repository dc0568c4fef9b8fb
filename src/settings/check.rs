//! Checking one given value against its setting's rule.

use serde_json::Value;

use super::project::PROJECT_KEYS;
use super::rule::Rule;
use super::values::{GENERAL, PER_MODEL};
use crate::phrase::{Feature, Phrase, Wanted};
use crate::text;

/// Why a value was refused.
#[derive(Debug)]
pub struct Mismatch {
    pub message: Phrase,
    /// What was wanted, and the feature that is off without it. `None` for a key that is not a setting.
    pub broken: Option<(Wanted, Feature)>,
}

/// `null` stands for unset, and always passes for a known key.
pub fn check(key: &str, value: &Value) -> Result<(), Mismatch> {
    let Some(&(_, rule, feature)) = PER_MODEL.iter().chain(GENERAL).find(|(name, ..)| *name == key) else {
        return Err(Mismatch { message: unknown(key), broken: None });
    };
    if value.is_null() {
        return Ok(());
    }
    let inner = if rule == Rule::Policies { first_mismatch_in_policies(value) } else { None };
    let message = match inner {
        Some(inner) => Phrase::BadValueInside { key: key.into(), inner: Box::new(inner.message) },
        None if rule.admits(value) => return Ok(()),
        None => Phrase::BadValue { key: key.into(), wanted: rule.wanted(), given: value.to_string() },
    };
    Err(Mismatch { message, broken: Some((rule.wanted(), feature)) })
}

fn first_mismatch_in_policies(policies: &Value) -> Option<Mismatch> {
    let first_in = |entry: &Value| PER_MODEL.iter().find_map(|(key, ..)| check(key, &entry[key]).err());
    policies.as_array()?.iter().find_map(first_in)
}

fn unknown(key: &str) -> Phrase {
    if PROJECT_KEYS.contains(&key) {
        return Phrase::ProjectSetting(key.into());
    }
    let known = PER_MODEL.iter().chain(GENERAL).map(|(name, ..)| *name);
    Phrase::UnknownSetting { key: key.into(), nearest: nearest(key, known) }
}

/// The warning for a key that means nothing inside an entry of `modelPolicies`.
pub(super) fn unknown_in_policy(key: &str) -> Option<Phrase> {
    let known = || PER_MODEL.iter().map(|(name, ..)| *name).chain(["provider", "model"]);
    let is_unknown = known().all(|name| name != key);
    is_unknown.then(|| Phrase::UnknownPerModelSetting { key: key.into(), nearest: nearest(key, known()) })
}

fn nearest(key: &str, known: impl Iterator<Item = &'static str>) -> &'static str {
    text::nearest(key, known).map_or("", |(name, _)| name)
}
