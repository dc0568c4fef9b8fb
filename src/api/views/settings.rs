//! What the settings page shows, and saves.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::Result;
use crate::phrase::{Phrase, Wanted};
use crate::runtime::{Engine, doctor};
use crate::settings::{self, ECONOMY_BUDGET, Finding, Mismatch, Values};
use crate::text::Measured;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    /// The value in force for every key; `null` when unset.
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    values: Values,
    /// The keys whose value comes from the settings page.
    stored: Vec<String>,
    findings: Vec<Finding>,
    /// The `budgetTokens` that Economy sets.
    economy_budget: Measured,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SavedSettings {
    #[serde(flatten)]
    view: SettingsView,
    errors: BTreeMap<String, SettingError>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct SettingError {
    /// The kind of value wanted, so that the page can say it in the user's language.
    expected: Expected,
    min: Option<f64>,
    max: Option<f64>,
    #[cfg_attr(test, ts(as = "String"))]
    message: Phrase,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Expected {
    Boolean,
    Ratio,
    Integer,
    Choice,
    Text,
    List,
    Route,
    Other,
}

pub async fn view(engine: &Engine, session: Option<String>) -> SettingsView {
    let transcript = match session {
        Some(id) => engine.session(&id).await.ok().map(|session| session.transcript()),
        None => None,
    };
    let settings = engine.settings();
    SettingsView {
        values: settings.values().clone(),
        stored: settings.stored_keys().to_vec(),
        findings: doctor::examine(&settings, transcript.as_deref()),
        economy_budget: ECONOMY_BUDGET,
    }
}

pub async fn save(engine: &Engine, session: Option<String>, changes: Map<String, Value>) -> Result<SavedSettings> {
    let refusal = |(key, value): (&String, &Value)| Some((key.clone(), settings::check(key, value).err()?.into()));
    let errors: BTreeMap<_, _> = changes.iter().filter_map(refusal).collect();
    if errors.is_empty() {
        engine.save_settings(changes).await?;
    }
    Ok(SavedSettings { view: view(engine, session).await, errors })
}

impl From<Mismatch> for SettingError {
    fn from(Mismatch { message, broken }: Mismatch) -> Self {
        let (expected, range) = match broken.map(|(wanted, _)| wanted) {
            Some(Wanted::Boolean) => (Expected::Boolean, None),
            Some(Wanted::Ratio) => (Expected::Ratio, Some((0, 1))),
            Some(Wanted::Integer(min, max) | Wanted::IntegerOrNone(min, max)) => (Expected::Integer, Some((min, max))),
            Some(Wanted::Choice(_)) => (Expected::Choice, None),
            Some(Wanted::Text(chars)) => (Expected::Text, Some((0, chars as u64))),
            Some(Wanted::Tools) => (Expected::List, None),
            Some(Wanted::Route) => (Expected::Route, None),
            Some(Wanted::Prices | Wanted::Policies) | None => (Expected::Other, None),
        };
        Self { expected, min: range.map(|(min, _)| min as f64), max: range.map(|(_, max)| max as f64), message }
    }
}
