//! The state that all features share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::doctor::{Finding, FindingKind, Survey};
use crate::error::{Code, Result};
use crate::host::Host;
use crate::recall::Archive;
use crate::session::{Session, Sessions};
use crate::settings::{Settings, Store};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    #[serde(default)]
    pub config: Value,
    pub dsh_home: PathBuf,
    pub user_home: PathBuf,
}

/// Everything that follows from the settings and the survey. It is replaced whole when either changes.
pub struct Config {
    pub settings: Settings,
    pub survey: Survey,
    pub archive: Archive,
    /// The keys that the settings page has stored.
    pub stored: Vec<String>,
}

pub struct Engine {
    pub host: Box<dyn Host>,
    pub sessions: Sessions,
    /// Fires when a subagent gives up its place in the host's pool.
    pub releases: watch::Sender<()>,
    /// Cancelled when the plugin is unloaded.
    pub closing: CancellationToken,
    setup: Setup,
    config: Mutex<Arc<Config>>,
    /// Held while the settings file is rewritten.
    store: Mutex<Store>,
}

impl Engine {
    pub fn new(setup: Setup, host: Box<dyn Host>) -> Arc<Self> {
        let store = Store::new(&setup.dsh_home);
        let config = configure(&setup, &store, Survey::default());
        log_new(&config.settings.findings, &[]);
        Arc::new(Self {
            host,
            sessions: Sessions::default(),
            releases: watch::Sender::default(),
            closing: CancellationToken::new(),
            config: Mutex::new(Arc::new(config)),
            store: Mutex::new(store),
            setup,
        })
    }

    pub fn config(&self) -> Arc<Config> {
        self.config.lock().clone()
    }

    /// The session, read up to the end of its log.
    pub async fn session(&self, id: &str) -> Result<Arc<Session>> {
        self.sessions.open(&*self.host, id, None).await
    }

    pub fn surveyed(&self, survey: Survey) {
        let store = self.store.lock();
        self.apply(configure(&self.setup, &store, survey));
    }

    pub fn save_settings(&self, changes: Map<String, Value>) -> Result<()> {
        let store = self.store.lock();
        store.save(changes)?;
        self.apply(configure(&self.setup, &store, self.config().survey.clone()));
        Ok(())
    }

    /// Runs one request as its own task, so that a panic becomes an error, until it ends or is cancelled.
    pub async fn run<T: Send + 'static>(
        &self,
        cancel: CancellationToken,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let closing = self.closing.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = closing.cancelled() => Err(Code::Cancelled.because("The plugin was unloaded.")),
                () = cancel.cancelled() => Err(Code::Cancelled.because("Cancelled.")),
                result = work => result,
            }
        })
        .await?
    }

    /// Ends all work, and lets go of every session.
    pub fn close(&self) {
        self.closing.cancel();
        for session in self.sessions.all() {
            self.sessions.closed(&session.id);
        }
    }

    fn apply(&self, config: Config) {
        let config = Arc::new(config);
        let earlier = std::mem::replace(&mut *self.config.lock(), config.clone());
        log_new(&config.settings.findings, &earlier.settings.findings);
        for session in self.sessions.all() {
            session.update(|_| ());
        }
    }
}

fn log_new(findings: &[Finding], known: &[Finding]) {
    for finding in findings.iter().filter(|finding| !known.contains(finding)) {
        tracing::warn!("{}", finding.text);
    }
}

fn configure(setup: &Setup, store: &Store, survey: Survey) -> Config {
    let loaded = store.load();
    let stored = loaded.clone().unwrap_or_default();
    let mut settings = Settings::parse(&setup.config, &stored);
    if let Err(error) = loaded {
        let message = format!("{error} What the settings page stored is ignored until the file is mended or deleted.");
        settings.report(FindingKind::Setting, "settings.json", &[], &message);
    }
    survey.restrict(&mut settings);
    let folder = match settings.archive_dir.as_deref().map(str::trim).filter(|folder| !folder.is_empty()) {
        Some(folder) => match Path::new(folder).strip_prefix("~") {
            Ok(below_home) => setup.user_home.join(below_home),
            Err(_) => setup.dsh_home.join(folder),
        },
        None => setup.dsh_home.join("tiered-archive"),
    };
    let archive = Archive::new(folder, settings.archive_max_bytes);
    Config { settings, survey, archive, stored: stored.into_iter().map(|(key, _)| key).collect() }
}

pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
