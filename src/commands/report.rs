//! What `/ctx` prints.

use crate::doctor::{self, Level};
use crate::engine::{Config, Engine};
use crate::error::Result;
use crate::session::Session;
use crate::text::table::table;
use crate::text::{grouped, name_of, percent};
use crate::transcript::Transcript;
use crate::views::{self, Status};

const LARGEST_ITEMS: usize = 8;
const HITS: usize = 20;

pub fn status(config: &Config, session: &Session) -> String {
    let Status { tokens, window, rungs, strategy, window_index, tiers, failure, problems, .. } =
        Status::of(config, session);
    // People count windows from 1, as the web UI does.
    let number = window_index + 1;
    let mut lines = vec![match window {
        Some(window) => {
            format!("Window {number}: {} of {} tokens ({}).", grouped(tokens), grouped(window), percent(tokens, window))
        }
        None => format!("Window {number}: about {} tokens. The model's window is not known.", grouped(tokens)),
    }];
    lines.push(rungs.map_or("No automatic cut will be made.".into(), |rungs| {
        let cut = format!("cut ({})", name_of(strategy));
        let named = [("reminder", rungs.remind), ("eviction", rungs.evict), (&cut, rungs.cut)];
        let distance =
            |(name, at): &(&str, usize)| format!("{name} in {} tokens, at {}", grouped(at - tokens), grouped(*at));
        let ahead: Vec<_> = named.iter().filter(|(_, at)| *at > tokens).map(distance).collect();
        if ahead.is_empty() {
            format!("Over the cut line of {} tokens: the cut comes with the next step.", grouped(rungs.cut))
        } else {
            format!("Next: {}.", ahead.join("; "))
        }
    }));
    lines.extend(failure.map(|failure| failure.cause));
    lines.extend(problems.into_iter().map(|finding| finding.text));

    let tiers = [("Fold", tiers.fold), ("Spill", tiers.spill), ("Evict", tiers.evict), ("Cut", tiers.cut)];
    let tiers = tiers.map(|(name, tally)| [name.into(), grouped(tally.runs), grouped(tally.saved_tokens)]);
    let items = views::largest_items(&session.transcript(), LARGEST_ITEMS).into_iter();
    let items = items
        .map(|item| [grouped(item.tokens), item.role, item.seq.map_or("-".into(), |seq| seq.to_string()), item.label]);
    [
        lines.join("\n"),
        table(["Tier", "Runs", "Tokens saved"], tiers),
        table(["Tokens", "Role", "Seq", "Largest items"], items),
    ]
    .join("\n\n")
}

pub fn doctor(config: &Config, session: &Session) -> String {
    let mut findings = doctor::examine(config, Some(&session.transcript()));
    let failure = session.state().ladder.failure.clone();
    findings.splice(
        ..0,
        failure
            .map(|failure| doctor::Finding::warn(doctor::FindingKind::Session, &name_of(failure.kind), failure.cause)),
    );
    let headline = match findings.iter().filter(|finding| finding.level == Level::Warn).count() {
        0 => "No problems found.".into(),
        count => format!("Problems found: {count}."),
    };
    let rows = findings.into_iter().map(|finding| [name_of(finding.level), finding.subject, finding.text]);
    format!("{headline}\n\n{}", table(["Status", "Subject", "Finding"], rows))
}

pub fn notes(transcript: &Transcript) -> String {
    let (pins, notes) = (&transcript.ledger.pins.all, transcript.ledger.notes.newest_first());
    let pin_rows = pins.iter().map(|pin| [pin.number.to_string(), pin.text.clone()]);
    let note_rows = notes.iter().map(|note| [note.id.clone(), note.title.clone(), note.content.clone()]);
    let pins = if pins.is_empty() {
        "No pins. Add one with /ctx pin <text>.".into()
    } else {
        table(["Pin", "Text"], pin_rows)
    };
    let notes = if notes.is_empty() {
        "The model has written no notes.".into()
    } else {
        table(["Note", "Title", "Content"], note_rows)
    };
    format!("{pins}\n\n{notes}")
}

pub async fn search(engine: &Engine, session: &Session, query: &str) -> Result<String> {
    let (total, hits) = views::search_newest(engine, session, query, 0, HITS).await?;
    if hits.is_empty() {
        return Ok("Nothing in this session's history holds that text.".into());
    }
    let headline = if total > hits.len() {
        format!("Matches: {total}. These are the newest {HITS}.")
    } else {
        format!("Matches: {total}.")
    };
    let rows = hits.into_iter().map(|hit| {
        let place = if hit.removed { "removed" } else { "in window" };
        [hit.seq.to_string(), hit.tool.unwrap_or_else(|| name_of(hit.role)), place.into(), hit.snippet]
    });
    Ok(format!("{headline}\n\n{}", table(["Seq", "From", "Now", "Text"], rows)))
}
