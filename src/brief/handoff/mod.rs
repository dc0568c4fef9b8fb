//! Writing the handoff document.

use serde_json::json;

mod wording;

pub use wording::{Wording, choose};

use super::checkpoint::{path_list, requests};
use super::{Work, frame, framed};
use crate::format::checkpoint::{Goal, Reading};
use crate::format::{Attribute, Note, Notice, Pin, Seq, Tag, Topic, Writer, frame};
use crate::settings::Project;
use crate::text::{self, Estimated};
use crate::transcript::{Author, Ledger, Todo, Transcript};

/// The editable part aims at this size. The user's requests get what the other parts leave of it.
const BODY_TOKENS: Estimated = Estimated(3200);
const LEAST_REQUEST_BYTES: usize = 3000;
const FILES_BYTES: usize = 1400;

/// One of the user's requests: in this log, or in the document that this session began with.
struct Request {
    text: String,
    answered: bool,
    whole_at: String,
}

pub fn body(transcript: &Transcript, project: &Project, work: &Work, goal: &str, words: &Wording) -> String {
    let todos = todos_of(transcript.ledger());
    let (finished, open): (Vec<_>, Vec<_>) = todos.iter().partition(|todo| todo.status == "completed");
    let shown = open.len().min(project.todo_limit());

    let now = now(transcript, &open, words);
    let done = done(transcript.ledger(), &finished, words);
    let next = todo_list(&open[..shown], open.len() - shown, 200, words);
    let facts = facts(transcript, project, work, words);

    let goal = framed(Tag::Aim, Some(Writer::User), goal);
    let used = [&now, &done, &next, &facts].iter().map(|part| part.len()).sum();
    let (standing, latest) =
        framed_requests(transcript, BODY_TOKENS.bytes().saturating_sub(used).max(LEAST_REQUEST_BYTES), words);
    let sections = [goal + &latest + &now, done, next, facts + &titled(words.standing, standing)];
    let section = |(title, body): (&&str, String)| {
        format!("## {title}\n{}\n", if body.is_empty() { words.none } else { body.trim_end() })
    };
    words.sections.iter().zip(sections).map(section).collect::<Vec<_>>().join("\n")
}

fn now(transcript: &Transcript, open: &[&Todo], words: &Wording) -> String {
    let ledger = transcript.ledger();
    let mut now = if ledger.plan_mode { format!("{}\n", words.plan_mode) } else { String::new() };
    // A goal counts until the user asks for something else. The host repeats its own for as long as it holds.
    let last_ask = ledger.asks.last().map_or(0, |ask| ask.item.seq);
    if let Some(goal) = ledger.host_goal.as_ref().filter(|goal| goal.seq > last_ask) {
        now += &framed(Tag::Round, Some(Writer::Host), &text::clip(&goal.text, 900, &at(goal.seq)));
    }
    if let Some((seq, goal)) = goal_of_window(transcript, last_ask) {
        now += &frame(Tag::WindowGoal, &[(Attribute::By, json!(goal.by))], &text::clip(&goal.text, 600, &at(seq)));
    }
    let under_way: Vec<_> = open.iter().copied().filter(|todo| todo.status == "in_progress").take(3).collect();
    now += &todo_list(&under_way, 0, 200, words);

    let Some(reply) = transcript.turns().last_reply() else { return now };
    now += &framed(Tag::LastReply, Some(Writer::Model), &text::clip(&reply.text, 900, &at(reply.seq)));
    let results = &transcript.surface()[transcript.surface().unseen_start()..];
    let answered = |id: &str| results.iter().any(|item| item.result().is_some_and(|result| result.call.id == id));
    if let Some(call) = reply.calls().iter().find(|call| transcript.is_running() && !answered(&call.id)) {
        let call = format!("{} {}", call.name, text::clip(&call.arguments, 600, &at(reply.seq)));
        now += &titled(words.waiting, framed(Tag::Call, Some(Writer::Model), &call));
    }
    now
}

fn done(ledger: &Ledger, finished: &[&Todo], words: &Wording) -> String {
    let hidden = finished.len().saturating_sub(5);
    let summary = ledger.summary.as_ref().map(|(seq, summary)| text::clip(summary, 1400, &at(*seq)));
    todo_list(&finished[hidden..], hidden, 100, words)
        + &framed(Tag::Progress, Some(Writer::Model), &summary.unwrap_or_default())
}

fn facts(transcript: &Transcript, project: &Project, work: &Work, words: &Wording) -> String {
    let asks = transcript.ledger().asks.iter().filter(|ask| ask.author == Author::User);
    let mut turns: Vec<_> = asks.filter_map(|ask| Some((&ask.item, ask.answer.as_ref()?))).collect();
    turns.dedup_by_key(|(_, answer)| answer.seq);
    let turns: Vec<_> = turns[turns.len().saturating_sub(project.recent_turns())..]
        .iter()
        .map(|(ask, answer)| format!("- {} → {}", text::line(&ask.text, 60), text::line(&answer.text, 100)))
        .collect();
    let running: Vec<_> = work.lines().into_iter().take(5).collect();
    let directory = transcript.header().cwd.as_ref().map(|cwd| format!("{} {}\n", words.directory, frame::escape(cwd)));
    [
        directory.unwrap_or_default(),
        titled(words.changed, framed(Tag::FilesChanged, None, &changed_files(transcript.ledger()))),
        titled(words.running, framed(Tag::Running, None, &running.join("\n"))),
        titled(words.recent, framed(Tag::Turns, Some(Writer::Model), &turns.join("\n"))),
    ]
    .concat()
}

fn todo_list(todos: &[&Todo], hidden: usize, chars: usize, words: &Wording) -> String {
    let lines = todos.iter().map(|todo| format!("- [{}] {}", todo.status, text::line(&todo.content, chars)));
    let lines: Vec<_> = lines.chain((hidden > 0).then(|| format!("{} {hidden}", words.more))).collect();
    framed(Tag::Todos, Some(Writer::Model), &lines.join("\n"))
}

fn titled(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{title}\n{body}") }
}

fn at(seq: Seq) -> String {
    format!("seq {seq}")
}

/// The goal of the latest rollover that came after `since` and had one, and where its checkpoint is.
fn goal_of_window(transcript: &Transcript, since: Seq) -> Option<(Seq, Goal)> {
    let checkpoints = transcript.windows().iter().rev().filter_map(|window| Some(window.opening?.seq));
    checkpoints
        .take_while(|&seq| seq > since)
        .find_map(|seq| Some((seq, Reading::of(&transcript.item(seq)?.text).goal?)))
}

/// The lines of one kind of list in the document that this session began with.
fn inherited_lines(ledger: &Ledger, tag: Tag) -> Vec<String> {
    let documents = ledger.asks.iter().filter(|ask| ask.author == Author::Keeper);
    let lists = documents.flat_map(|ask| frame::find(&ask.item.text, tag));
    lists.flat_map(|list| list.body().lines().map(str::to_owned).collect::<Vec<_>>()).collect()
}

/// A session that has written no todos still has the ones that it was handed.
fn todos_of(ledger: &Ledger) -> Vec<Todo> {
    if !ledger.todos.is_empty() {
        return ledger.todos.clone();
    }
    let mut todos: Vec<Todo> = Vec::new();
    for line in inherited_lines(ledger, Tag::Todos) {
        // One that is in progress stands in two sections. Its later place is the one among the others.
        if let Some((status, content)) = line.strip_prefix("- [").and_then(|rest| rest.split_once("] ")) {
            todos.retain(|todo| todo.content != content);
            todos.push(Todo { content: content.into(), status: status.into() });
        }
    }
    todos
}

/// This session's changed files, then as many of its predecessors' as fit.
fn changed_files(ledger: &Ledger) -> String {
    let mut list = path_list(ledger, true, FILES_BYTES);
    for path in inherited_lines(ledger, Tag::FilesChanged) {
        let is_new = !path.starts_with("(and ") && list.lines().all(|listed| listed != path);
        if is_new && list.len() + path.len() < FILES_BYTES {
            list.extend(["\n", &path]);
        }
    }
    list.trim_start().into()
}

/// The earlier requests, and the latest.
fn framed_requests(transcript: &Transcript, budget: usize, words: &Wording) -> (String, String) {
    let all = requests_of(transcript);
    let texts: Vec<_> = all.iter().map(|request| request.text.as_str()).collect();
    let framed = |((order, request), bytes): ((usize, &Request), Option<usize>)| {
        let attributes =
            [(Attribute::N, json!(order + 1)), (Attribute::Answered, json!(request.answered.then_some(true)))];
        Some(frame(Tag::User, &attributes, &text::clip(&request.text, bytes?, &request.whole_at)))
    };
    let mut frames: Vec<_> =
        all.iter().enumerate().zip(requests::allot(&texts, true, budget)).filter_map(framed).collect();
    let (left_out, latest) = (all.len() - frames.len(), frames.pop().unwrap_or_default());
    frames.extend((left_out > 0).then(|| format!("{} {left_out}\n", words.left_out)));
    (frames.concat(), latest)
}

fn requests_of(transcript: &Transcript) -> Vec<Request> {
    let mut all = Vec::new();
    for ask in &transcript.ledger().asks {
        let (text, whole_at) = (&ask.item.text, at(ask.item.seq));
        if ask.author != Author::Keeper {
            all.push(Request { text: text.clone(), answered: ask.answer.is_some(), whole_at });
            continue;
        }
        let mut inherited: Vec<_> = frame::find(text, Tag::User).collect();
        inherited.sort_by_key(|found| found.attribute::<usize>(Attribute::N));
        inherited.extend(frame::find(text, Tag::Aim));
        all.extend(inherited.iter().map(|found| Request {
            text: found.body(),
            answered: ask.answer.is_some() || found.attribute(Attribute::Answered).unwrap_or(false),
            whole_at: whole_at.clone(),
        }));
    }
    all
}

/// The body, between the parts that are not for editing: where it came from, and what the new session inherits.
pub fn whole(source: &str, transcript: &Transcript, body: &str, words: &Wording) -> Notice {
    let origin = frame(Tag::Origin, &[(Attribute::Session, source.into())], words.guide);
    let ledger = transcript.ledger();
    let inherited: String =
        ledger.pins.all().iter().map(Pin::framed).chain(ledger.notes.all().iter().map(Note::framed)).collect();
    let inherited = if inherited.is_empty() { inherited } else { format!("\n## {}\n{inherited}", words.inherited) };
    Topic::Handoff.notice(words.caption, &format!("{origin}\n{}\n{inherited}", body.trim_end()))
}
