//! Handoff: going on with the work in a new session, from a short document built out of the log.

mod bus;
mod document;
mod inheritance;
mod project;
mod wording;

use std::path::Path;

pub use inheritance::{Inheritance, carried, without_inheritance};
pub use project::Project;

use crate::checkpoint::{MAX_GOAL_CHARS, Work};
use crate::engine::{Engine, now};
use crate::error::{Code, Result};
use crate::host::{Profile, Successor};
use crate::session::Session;
use crate::settings::Feature;
use crate::text;
use crate::transcript::{HandedOff, Transcript};

/// How a successful `/handoff` begins. The source's log is read back by it, so it never changes.
const MOVED: &str = "The work goes on in session ";
const MAX_DOCUMENT_CHARS: usize = 60_000;
/// The same handoff, asked for again within this time, is a double click.
const DOUBLE_CLICK_MS: u64 = 10_000;
/// With its suffix, a title stays within the 80 bytes that the host keeps.
const TITLE_BYTES: usize = 66;
const USAGE: &str = "Usage: /handoff [--preview] [goal]";

/// The session that a `/handoff` result names.
pub fn successor_in(output: &str) -> Option<&str> {
    output.strip_prefix(MOVED)?.split_whitespace().next()
}

pub async fn command(engine: &Engine, source: &Session, input: &str) -> Result<String> {
    let input = input.trim();
    match text::first_word(input) {
        ("--preview", goal) => preview(engine, source, goal).await,
        ("--document", "") => Err(Code::Invalid.because("The handoff document is empty.")),
        ("--document", body) if body.chars().count() > MAX_DOCUMENT_CHARS => {
            Err(Code::Invalid.because(format!("A handoff document holds at most {MAX_DOCUMENT_CHARS} characters.")))
        }
        ("--document", body) => hand_off(engine, source, input, body).await,
        // A dash that an editor or an input method made of two hyphens counts too: a mistyped preview must create nothing.
        (option, _) if option.starts_with(['-', '—', '–', '－']) && option.chars().any(char::is_alphabetic) => {
            Err(Code::Invalid.because(format!("{} is not an option. {USAGE}", text::line(option, 40))))
        }
        (word, "") if ["preview", "help"].contains(&word.to_lowercase().as_str()) => Err(Code::Invalid.because(USAGE)),
        _ => match input.strip_suffix("--preview") {
            Some(goal) => preview(engine, source, goal.trim()).await,
            None => hand_off(engine, source, input, &draft(engine, source, input).await?).await,
        },
    }
}

/// The part of the document that the user may edit.
pub async fn draft(engine: &Engine, source: &Session, goal: &str) -> Result<String> {
    let project = permitted(engine, &source.transcript())?;
    if goal.chars().count() > MAX_GOAL_CHARS {
        return Err(Code::Invalid.because(format!("A goal holds at most {MAX_GOAL_CHARS} characters.")));
    }
    let work = Work::ask(&*engine.host, source).await;
    let transcript = source.transcript();
    Ok(document::body(
        &transcript,
        &project,
        &work,
        goal.trim(),
        wording::choose(engine.config().settings.language, &transcript),
    ))
}

async fn preview(engine: &Engine, source: &Session, goal: &str) -> Result<String> {
    Ok(whole(engine, source, &draft(engine, source, goal).await?).text)
}

fn whole(engine: &Engine, source: &Session, body: &str) -> crate::notice::Notice {
    let transcript = source.transcript();
    document::whole(&source.id, &transcript, body, wording::choose(engine.config().settings.language, &transcript))
}

fn permitted(engine: &Engine, transcript: &Transcript) -> Result<Project> {
    engine.config().settings.require(Feature::Handoff)?;
    transcript.check_writable()?;
    if transcript.header.subagent {
        return Err(Code::Refused.because("A subagent cannot be handed off: its limits come from its parent."));
    }
    if transcript.request.is_none() {
        return Err(Code::Nothing.because("This session has done nothing yet, so there is nothing to hand off."));
    }
    Project::read(transcript.header.cwd.as_deref())?.require_enabled()
}

/// The source's profile, if a new session can be given the same permissions.
async fn profile_to_copy(engine: &Engine, source: &Session) -> Result<Profile> {
    let profile = engine.host.profile(&source.id).await?;
    let why = match profile.permission_preset.as_deref() {
        Some("custom") => "match no preset. Choose one with /permission first",
        None if source.transcript().ledger.has_permissions => "cannot be copied on this host, which has no presets",
        _ => return Ok(profile),
    };
    Err(Code::Refused.because(format!("Nothing was created: this session's permissions {why}.")))
}

/// Whether an earlier handoff already does what is asked for now: the user has said and changed nothing since, and
/// its session is new or still at work.
async fn stands(engine: &Engine, source: &Session, earlier: &HandedOff, profile: &Profile, asked_at: u64) -> bool {
    let Ok(theirs) = engine.host.profile(&earlier.to).await else { return false };
    let Ok(successor) = engine.session(&earlier.to).await else { return false };
    let nothing_said = source.transcript().ledger.asks.last().is_none_or(|ask| ask.item.seq <= earlier.seq);
    let successor = successor.transcript();
    nothing_said
        && (&theirs.permission_preset, theirs.plan_mode) == (&profile.permission_preset, profile.plan_mode)
        && (successor.is_running() || asked_at < successor.header.created_at + DOUBLE_CLICK_MS)
}

async fn hand_off(engine: &Engine, source: &Session, input: &str, body: &str) -> Result<String> {
    let asked_at = now();
    // A second click waits here for the first, and is then given the same session.
    let mut last = source.handoff.lock().await;
    let (request, title, cwd, seq) = {
        let transcript = source.transcript();
        permitted(engine, &transcript)?;
        let words = wording::choose(engine.config().settings.language, &transcript);
        let title = transcript.ledger.title.as_deref().unwrap_or_default();
        let title = format!("{} {}", short_title(title.trim_end_matches(words.title_suffix)), words.title_suffix);
        let seq = transcript.items.last().map_or(0, |item| item.seq);
        (transcript.request.clone(), title.trim().to_owned(), transcript.header.cwd.clone(), seq)
    };
    let request = request.ok_or_else(|| Code::Nothing.because("This session has no model."))?;
    let profile = profile_to_copy(engine, source).await?;
    if let Some(earlier) = last.as_ref().filter(|earlier| earlier.input == input)
        && stands(engine, source, earlier, &profile, asked_at).await
    {
        return Ok(format!("{MOVED}{} (made earlier).\nThis session was handed off already.", earlier.to));
    }
    let successor = Successor {
        source: source.id.clone(),
        session: format!("session-{}", uuid::Uuid::new_v4()),
        profile,
        route: request.route,
        reasoning_effort: request.reasoning_effort,
        title,
        document: whole(engine, source, body),
    };
    // Noted first, because the host finishes the handoff even if this command is cancelled.
    *last = Some(HandedOff { to: successor.session.clone(), input: input.into(), seq });
    engine
        .host
        .succeed(&successor)
        .await
        .map_err(|error| error.code.because(format!("The handoff failed: {error}")))?;

    let mut lines = vec![format!("{MOVED}{} ({}).", successor.session, successor.title)];
    match cwd.map(|cwd| bus::inherit_name(Path::new(&cwd), &source.id, &successor.session)) {
        Some(Ok(Some(name))) => lines.push(format!("Its name on the session bus is {name}.")),
        Some(Err(error)) => lines.push(format!("It got no name on the session bus: {error}")),
        _ => {}
    }
    if source.transcript().is_running() {
        lines.push("This session is still working. Stop it, unless both are meant to run.".into());
    }
    Ok(lines.join("\n"))
}

fn short_title(title: &str) -> String {
    let (title, fits) = (title.trim(), text::head(title.trim(), TITLE_BYTES));
    if fits.len() == title.len() {
        title.into()
    } else {
        format!("{}…", text::head(fits, TITLE_BYTES - '…'.len_utf8()))
    }
}
