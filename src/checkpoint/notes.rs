//! The model's notes. They are stored nowhere: replaying the session's successful `note_action` calls gives them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Code, Result};
use crate::session::Session;
use crate::settings::{Feature, Settings};
use crate::text::{self, frame};

const MAX_TITLE_CHARS: usize = 120;
const MAX_TAG_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Create,
    Update,
    Get,
    Delete,
    List,
    Search,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Action {
    action: Verb,
    id: Option<String>,
    title: Option<String>,
    content: Option<String>,
    tags: Option<Vec<String>>,
    query: Option<String>,
    limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub id: String,
    pub title: String,
    pub content: String,
    pub tags: Vec<String>,
    author: &'static str,
    window_id: String,
    created_at: u64,
    updated_at: u64,
}

impl Note {
    pub fn framed(&self) -> String {
        let tags = if self.tags.is_empty() { Value::Null } else { json!(self.tags) };
        let attributes = [("by", "model".into()), ("id", json!(self.id)), ("title", json!(self.title)), ("tags", tags)];
        frame::frame("ck-note", &attributes, &self.content)
    }

    pub fn unframed(found: &frame::Found) -> Option<Self> {
        let (id, title) = (found.attribute("id")?, found.attribute("title")?);
        Some(Self {
            id,
            title,
            tags: found.attribute("tags").unwrap_or_default(),
            content: found.body(),
            ..Self::default()
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The most recently changed is last.
    pub all: Vec<Note>,
    last_number: usize,
}

impl Notes {
    pub fn newest_first(&self) -> Vec<&Note> {
        self.all.iter().rev().collect()
    }

    /// Repeats a logged call. The limits are not checked again, so lowering one loses no note.
    pub fn replay(&mut self, action: Action, window: &str, time: u64) {
        if matches!(action.action, Verb::Create | Verb::Update | Verb::Delete) {
            self.apply(action, window, time).ok();
        }
    }

    pub fn inherit(&mut self, notes: Vec<Note>, window: &str, time: u64) {
        for note in notes {
            let number = note.id.strip_prefix("note-").and_then(|number| number.parse::<u32>().ok());
            self.last_number = self.last_number.max(number.unwrap_or(0) as usize);
            self.all.push(Note {
                author: "model",
                window_id: window.into(),
                created_at: time,
                updated_at: time,
                ..note
            });
        }
    }

    fn apply(&mut self, given: Action, window: &str, time: u64) -> Result<Value> {
        let Action { action, id, title, content, tags, query, limit } = given;
        let many = |notes: Vec<&Note>, default: usize| {
            let notes = &notes[..notes.len().min(limit.unwrap_or(default))];
            json!({ "success": true, "count": notes.len(), "notes": notes })
        };
        let note = match action {
            Verb::List => return Ok(many(self.newest_first(), 20)),
            Verb::Search => {
                let query = required("query", query)?.to_lowercase();
                let mut found = self.newest_first();
                found.retain(|note| {
                    [&note.title, &note.content]
                        .into_iter()
                        .chain(&note.tags)
                        .any(|text| text.to_lowercase().contains(&query))
                });
                return Ok(many(found, 10));
            }
            Verb::Get => return Ok(json!({ "success": true, "note": self.all[self.position(id)?] })),
            Verb::Delete => {
                let id = required("id", id)?;
                let success = self.all.extract_if(.., |note| note.id == id.trim()).count() > 0;
                return Ok(json!({ "success": success, "id": id }));
            }
            Verb::Create => {
                let (title, content) = (required("title", title)?, required("content", content)?);
                self.last_number += 1;
                let (id, tags) = (format!("note-{}", self.last_number), tags.unwrap_or_default());
                Note {
                    id,
                    title,
                    content,
                    tags,
                    author: "model",
                    window_id: window.into(),
                    created_at: time,
                    updated_at: time,
                }
            }
            Verb::Update => {
                let position = self.position(id)?;
                let title = title.map(|title| required("title", Some(title))).transpose()?;
                let content = content.map(|content| required("content", Some(content))).transpose()?;
                let old = self.all.remove(position);
                let (title, content) = (title.unwrap_or(old.title), content.unwrap_or(old.content));
                Note { title, content, tags: tags.unwrap_or(old.tags), updated_at: time, ..old }
            }
        };
        let answer = json!({ "success": true, "note": note });
        self.all.push(note);
        Ok(answer)
    }

    fn position(&self, id: Option<String>) -> Result<usize> {
        let id = required("id", id)?;
        let missing =
            || Code::Missing.because(format!("There is no note {}. The list action shows them.", text::line(&id, 40)));
        self.all.iter().position(|note| note.id == id.trim()).ok_or_else(missing)
    }

    fn chars(&self) -> usize {
        self.all.iter().map(|note| note.content.chars().count()).sum()
    }

    /// Refuses a change that takes the notes past a limit, or further past it, and says what to free.
    fn check_growth(&self, after: &Self, settings: &Settings) -> Result<()> {
        let name = |note: &Note| format!("{} {:?} ({} characters)", note.id, note.title, note.content.chars().count());
        let problem = if after.all.len() > settings.max_notes.max(self.all.len()) {
            let oldest: Vec<_> = self.all.iter().take(3).map(name).collect();
            format!(
                "A session holds {} notes. Delete or update one first. The oldest: {}.",
                settings.max_notes,
                oldest.join(", ")
            )
        } else if after.chars() > settings.max_note_chars.max(self.chars()) {
            let mut largest = self.newest_first();
            largest.sort_by_key(|note| std::cmp::Reverse(note.content.chars().count()));
            let largest: Vec<_> = largest.into_iter().take(3).map(name).collect();
            let (limit, over) = (settings.max_note_chars, after.chars() - settings.max_note_chars);
            let free = if largest.is_empty() {
                String::new()
            } else {
                format!(", or shorten or delete: {}", largest.join(", "))
            };
            format!("Notes hold {limit} characters in all, and this is {over} too many. Write less{free}.")
        } else {
            return Ok(());
        };
        Err(Code::Invalid.because(problem))
    }
}

fn required(name: &str, value: Option<String>) -> Result<String> {
    value
        .filter(|value| !value.trim().is_empty())
        .ok_or_else(|| Code::Invalid.because(format!("This action needs {name}, not blank.")))
}

/// Runs a `note_action` call. It takes lasting effect when the host logs it.
pub fn run(settings: &Settings, session: &Session, action: Action) -> Result<Value> {
    if matches!(action.action, Verb::Create | Verb::Update) {
        settings.require(Feature::Notes)?;
    }
    if action.action == Verb::Update && action.title.is_none() && action.content.is_none() && action.tags.is_none() {
        return Err(Code::Invalid.because("An update needs a title, content or tags."));
    }
    let tag_chars: usize = action.tags.iter().flatten().map(|tag| tag.chars().count() + 1).sum();
    if action.title.as_ref().is_some_and(|title| title.chars().count() > MAX_TITLE_CHARS) || tag_chars > MAX_TAG_CHARS {
        let message =
            format!("A title holds {MAX_TITLE_CHARS} characters, and a note's tags {MAX_TAG_CHARS} together.");
        return Err(Code::Invalid.because(message));
    }
    let (transcript, mut state) = (session.transcript(), session.state());
    let before = state.step_notes.as_ref().unwrap_or(&transcript.ledger.notes);
    let mut after = before.clone();
    let answer = after.apply(action, &transcript.window().id, crate::engine::now())?;
    before.check_growth(&after, settings)?;
    state.step_notes = Some(after);
    Ok(answer)
}
