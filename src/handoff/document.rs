//! Writing the handoff document, and reading back what the new session inherits from it.

use serde_json::json;

use super::Project;
use super::wording::Wording;
use crate::checkpoint::notes::Note;
use crate::checkpoint::pins::Pin;
use crate::checkpoint::{Work, path_list, requests};
use crate::notice::{Notice, Topic};
use crate::text::frame::{self, frame};
use crate::text::{self, bytes_in};
use crate::transcript::{Author, Todo, Transcript};

/// The editable part aims at this size. The user's requests get what the other parts leave of it.
const BODY_TOKENS: usize = 3200;
const LEAST_REQUEST_BYTES: usize = 3000;

/// One of the user's requests: in this log, or in the document that this session began with.
struct Request {
    text: String,
    answered: bool,
    whole_at: String,
}

pub(super) fn body(transcript: &Transcript, project: &Project, work: &Work, goal: &str, words: &Wording) -> String {
    let ledger = &transcript.ledger;
    let by_model = |tag: &str, body: &str| {
        if body.trim().is_empty() { String::new() } else { frame(tag, &[("by", "model".into())], body) }
    };
    let titled = |title: &str, body: String| if body.is_empty() { body } else { format!("{title}\n{body}") };
    let todos = |wanted: fn(&str) -> bool| ledger.todos.iter().filter(move |todo| wanted(&todo.status));
    let list = |todos: &[&Todo], hidden: usize, chars| {
        let lines = todos.iter().map(|todo| format!("- [{}] {}", todo.status, text::line(&todo.content, chars)));
        by_model(
            "ck-todos",
            &lines.chain((hidden > 0).then(|| format!("{} {hidden}", words.more))).collect::<Vec<_>>().join("\n"),
        )
    };

    let mut now = String::new();
    if ledger.plan_mode {
        now += &format!("{}\n", words.plan_mode);
    }
    now += &list(&todos(|status| status == "in_progress").take(3).collect::<Vec<_>>(), 0, 200);
    if let Some(reply) = &transcript.last_reply {
        now += &by_model("ck-last-reply", &text::clip(&reply.text, 900, &format!("seq {}", reply.seq)));
        let results = &transcript.surface[transcript.unseen_start()..];
        let answered =
            |id: &str| results.iter().any(|item| item.outcome().is_some_and(|outcome| outcome.call.id == id));
        if let Some(call) = reply.calls().iter().find(|call| transcript.is_running() && !answered(&call.id)) {
            now += &titled(
                words.waiting,
                by_model("ck-call", &format!("{} {}", call.name, text::line(&call.arguments, 400))),
            );
        }
    }

    let finished: Vec<_> = todos(|status| status == "completed").collect();
    let hidden = finished.len().saturating_sub(5);
    let summary = ledger.summary.as_ref().map(|(seq, summary)| text::clip(summary, 1400, &format!("seq {seq}")));
    let done = list(&finished[hidden..], hidden, 100) + &by_model("ck-progress", &summary.unwrap_or_default());

    let open: Vec<_> = todos(|status| status != "completed").collect();
    let shown = open.len().min(project.todo_limit());
    let next = list(&open[..shown], open.len() - shown, 200);

    let mut turns: Vec<_> = ledger
        .asks
        .iter()
        .filter_map(|ask| Some((&ask.item, ask.answer.as_ref().filter(|_| ask.author == Author::User)?)))
        .collect();
    turns.dedup_by_key(|(_, answer)| answer.seq);
    let turns = turns[turns.len().saturating_sub(project.recent_turns())..].iter();
    let turns =
        turns.map(|(ask, answer)| format!("- {} → {}", text::line(&ask.text, 60), text::line(&answer.text, 100)));
    let plain = |tag: &str, body: String| if body.is_empty() { body } else { frame(tag, &[], &body) };
    let facts = [
        transcript
            .header
            .cwd
            .as_ref()
            .map(|cwd| format!("{} {}\n", words.directory, frame::escape(cwd)))
            .unwrap_or_default(),
        titled(words.changed, plain("ck-files-changed", path_list(ledger, true, 1400))),
        titled(words.running, plain("ck-running", work.lines().into_iter().take(5).collect::<Vec<_>>().join("\n"))),
        titled(words.recent, by_model("ck-turns", &turns.collect::<Vec<_>>().join("\n"))),
    ]
    .concat();

    let goal = if goal.is_empty() { String::new() } else { frame("ck-aim", &[("by", "user".into())], goal) };
    let used = [&now, &done, &next, &facts].iter().map(|part| part.len()).sum();
    let (standing, latest) =
        framed_requests(transcript, bytes_in(BODY_TOKENS).saturating_sub(used).max(LEAST_REQUEST_BYTES), words);
    let sections = [goal + &latest + &now, done, next, facts + &titled(words.standing, standing)];
    let section = |(title, body): (&&str, String)| {
        format!("## {title}\n{}\n", if body.is_empty() { words.none } else { body.trim_end() })
    };
    words.sections.iter().zip(sections).map(section).collect::<Vec<_>>().join("\n")
}

/// The earlier requests, and the latest.
fn framed_requests(transcript: &Transcript, budget: usize, words: &Wording) -> (String, String) {
    let all = requests_of(transcript);
    let texts: Vec<_> = all.iter().map(|request| request.text.as_str()).collect();
    let framed = |((order, request), bytes): ((usize, &Request), Option<usize>)| {
        let attributes = [("n", json!(order + 1)), ("answered", json!(request.answered.then_some(true)))];
        Some(frame("ck-user", &attributes, &text::clip(&request.text, bytes?, &request.whole_at)))
    };
    let mut frames: Vec<_> =
        all.iter().enumerate().zip(requests::allot(&texts, true, budget)).filter_map(framed).collect();
    let (left_out, latest) = (all.len() - frames.len(), frames.pop().unwrap_or_default());
    frames.extend((left_out > 0).then(|| format!("{} {left_out}\n", words.left_out)));
    (frames.concat(), latest)
}

fn requests_of(transcript: &Transcript) -> Vec<Request> {
    let mut all = Vec::new();
    for ask in &transcript.ledger.asks {
        let (text, whole_at) = (&ask.item.text, format!("seq {}", ask.item.seq));
        if ask.author != Author::Keeper {
            all.push(Request { text: text.clone(), answered: ask.answer.is_some(), whole_at });
            continue;
        }
        let mut inherited: Vec<_> = frame::find(text, "ck-user").collect();
        inherited.sort_by_key(|found| found.attribute::<usize>("n"));
        inherited.extend(frame::find(text, "ck-aim"));
        all.extend(inherited.iter().map(|found| Request {
            text: found.body(),
            answered: found.attribute("answered").unwrap_or(false),
            whole_at: whole_at.clone(),
        }));
    }
    all
}

/// The body, between the parts that are not for editing: where it came from, and what the new session inherits.
pub(super) fn whole(source: &str, transcript: &Transcript, body: &str, words: &Wording) -> Notice {
    let origin = frame("ck-origin", &[("session", source.into())], words.guide);
    let ledger = &transcript.ledger;
    let inherited: String =
        ledger.pins.all.iter().map(Pin::framed).chain(ledger.notes.all.iter().map(Note::framed)).collect();
    let inherited = if inherited.is_empty() { inherited } else { format!("\n## {}\n{inherited}", words.inherited) };
    Topic::Handoff.notice(words.caption, &format!("{origin}\n{}\n{inherited}", body.trim_end()))
}

/// What a session takes over from the document that it began with.
pub struct Inheritance {
    pub source: Option<String>,
    pub pins: Vec<String>,
    pub notes: Vec<Note>,
}

impl Inheritance {
    pub fn read(document: &str) -> Self {
        Self {
            source: frame::find(document, "ck-origin").next().and_then(|origin| origin.attribute("session")),
            pins: frame::find(document, "ck-pin").map(|pin| pin.body()).collect(),
            notes: frame::find(document, "ck-note").filter_map(|note| Note::unframed(&note)).collect(),
        }
    }
}

/// The document less its pins and notes, which a checkpoint carries as they now are.
pub fn without_inheritance(document: &str) -> String {
    let mut text = Topic::parse(document).map_or(document, |(.., body)| body).to_owned();
    for tag in ["ck-pin", "ck-note"] {
        let spans: Vec<_> = frame::find(&text, tag).map(|found| found.span).collect();
        for span in spans.into_iter().rev() {
            text.replace_range(span, "");
        }
    }
    text
}

/// The document inside a checkpoint. Whole, it keeps its own frames; clipped, they could be left open, so they are escaped.
pub fn carried(document: &str, bytes: usize, at: &str) -> String {
    let attributes = [("at", json!(at))];
    if document.len() > bytes {
        return frame("ck-handoff", &attributes, &text::clip(document, bytes, at));
    }
    format!("{}\n{}\n</ck-handoff>\n", frame::open("ck-handoff", &attributes), document.trim_end())
}
