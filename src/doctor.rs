//! What the host has, who else is installed, and what is off because of either.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::Config;
use crate::settings::{Feature, Settings};
use crate::tools::Tool;
use crate::transcript::{EngineState, Transcript};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingKind {
    Capability,
    Setting,
    Conflict,
    Session,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub level: Level,
    pub kind: FindingKind,
    pub subject: String,
    pub text: String,
}

impl Finding {
    pub fn warn(kind: FindingKind, subject: &str, text: impl Into<String>) -> Self {
        Self { level: Level::Warn, kind, subject: subject.into(), text: text.into() }
    }

    fn ok(kind: FindingKind, subject: &str, text: impl Into<String>) -> Self {
        Self { level: Level::Ok, ..Self::warn(kind, subject, text) }
    }
}

/// Each capability, what it lets the host do, and the features that cannot work without it.
const CAPABILITIES: [(&str, &str, &[Feature]); 7] = [
    ("children", "list a session's subagents", &[Feature::Subagents]),
    ("messageChild", "resume a subagent with a message", &[]),
    ("resumeAgent", "open a stored session", &[]),
    ("quietResume", "open a settled subagent without waking it", &[]),
    ("createAgent", "create sessions", &[Feature::Handoff]),
    ("permissionPresets", "copy permissions to a new session", &[]),
    ("browser", "serve the browser half", &[]),
];

/// Whoever else has one of these tools manages the window too, so these features must give way.
pub const TELLTALES: [(Tool, &[Feature]); 2] =
    [(Tool::Restore, &[Feature::Ladder, Feature::Archive]), (Tool::NewContext, &[Feature::Ladder])];

/// A plugin that this one replaces. While it is installed it keeps its job and its names.
struct Original {
    package: &'static str,
    features: &'static [Feature],
    names: &'static [&'static str],
}

const ORIGINALS: [Original; 5] = [
    Original {
        package: "dsh-subagent-compactor",
        features: &[Feature::Subagents],
        names: &["subagent-compact", "subagent-compact-all", "compact_subagent"],
    },
    Original {
        package: "dsh-tiered-compaction",
        features: &[Feature::Ladder, Feature::Archive],
        names: &["tiered_restore"],
    },
    Original {
        package: "dsh-newwindows",
        features: &[Feature::Ladder],
        names: &["note_action", "new_context", "lookup_raw_history", "newWindows"],
    },
    Original { package: "dsh-context-bridge", features: &[], names: &[] },
    Original { package: "dsh-subagent-watchdog", features: &[Feature::Watchdog], names: &[] },
];

/// What the host has, and who else is installed.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Survey {
    pub capabilities: BTreeMap<String, bool>,
    pub plugins: Vec<String>,
    pub taken: Vec<String>,
}

impl Survey {
    pub fn has(&self, capability: &str) -> bool {
        // A message to a child that we have open must wait, and only a way of sending that we know can be made to.
        if capability == "quietResume" {
            return self.has("resumeAgent") && self.has("messageChild");
        }
        self.capabilities.get(capability) == Some(&true)
    }

    /// Whether to try to register this command, tool or service. An original that registered it later would fail to load.
    pub fn may_claim(&self, name: &str) -> bool {
        !self.originals().any(|original| original.names.contains(&name))
    }

    /// Whether the name is ours to act on.
    pub fn owns(&self, name: &str) -> bool {
        self.may_claim(name) && !self.taken.iter().any(|taken| taken == name)
    }

    /// Turns off what the host cannot do, and what another plugin already does.
    pub fn restrict(&self, settings: &mut Settings) {
        for (name, what, features) in CAPABILITIES {
            if !features.is_empty() && self.capabilities.get(name) == Some(&false) {
                settings.report(FindingKind::Capability, name, features, &format!("This host cannot {what}."));
            }
        }
        for Original { package, features, .. } in self.originals() {
            let message = format!("{package} is installed too. Remove it, and this plugin takes over its job.");
            settings.report(FindingKind::Conflict, package, features, &message);
        }
        for name in self.taken.iter().filter(|name| self.may_claim(name)) {
            let features = TELLTALES.iter().find(|(tool, _)| tool.name() == name).map_or(&[][..], |found| found.1);
            let message = format!("Another plugin holds the name {name}. Remove that plugin to get this one's {name}.");
            settings.report(FindingKind::Conflict, name, features, &message);
        }
    }

    /// A row may name a package by a path, with a scope or with a subpath.
    fn originals(&self) -> impl Iterator<Item = &'static Original> {
        let parts = || self.plugins.iter().flat_map(|plugin| plugin.split(['/', '\\']));
        ORIGINALS.iter().filter(move |original| parts().any(|part| part == original.package))
    }
}

/// All findings, problems first.
pub fn examine(config: &Config, transcript: Option<&Transcript>) -> Vec<Finding> {
    let mut findings = config.settings.findings.clone();
    findings.extend(transcript.into_iter().flat_map(examine_session));
    if !config.settings.enabled {
        findings.push(Finding::ok(
            FindingKind::Setting,
            "enabled",
            "The ladder is switched off, and stock compaction is on.",
        ));
    } else if !config.settings.auto {
        findings.push(Finding::ok(FindingKind::Setting, "auto", "Nothing is evicted or cut unless someone asks."));
    }
    if config.settings.idle_rollover_line {
        let text = "This line counts only under strategy: rollover. Cuts now come at thresholdRatio, with a summary.";
        findings.push(Finding::ok(FindingKind::Setting, "overflowThresholdRatio", text));
    }
    for (name, what, features) in CAPABILITIES {
        let found = config.survey.has(name);
        if found || features.is_empty() {
            let can = if found { "can" } else { "cannot" };
            findings.push(Finding::ok(FindingKind::Capability, name, format!("This host {can} {what}.")));
        }
    }
    findings.sort_by_key(|finding| finding.level == Level::Ok);
    findings
}

fn examine_session(transcript: &Transcript) -> Vec<Finding> {
    use FindingKind::Session;
    if let Err(error) = transcript.check_cuttable() {
        return vec![Finding::warn(Session, "compaction", error.message)];
    }
    let mut findings = vec![Finding::ok(Session, "log", format!("The log has format {}.", transcript.header.format))];
    findings.extend(transcript.live.as_ref().map(|live| match live.engine {
        EngineState::Unheld { .. } => Finding::warn(
            Session,
            "compaction",
            "The stock engine's own trigger could not be turned off, so cuts come just before it.",
        ),
        EngineState::None => {
            Finding::ok(Session, "compaction", "This preset has no engine, so a stock one is borrowed.")
        }
        _ => Finding::ok(
            Session,
            "compaction",
            "The stock engine writes the cuts. Its own trigger is off while the ladder is on.",
        ),
    }));
    if transcript.request.is_some() && transcript.context_window.is_none() {
        let text = "The model has no contextWindow, so a cut comes only at budgetTokens or after an overflow.";
        findings.push(Finding::warn(Session, "window", text));
    }
    findings
}
