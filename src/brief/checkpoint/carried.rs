//! The state of the work, as a checkpoint carries it: mode, todos, files, subagents and jobs.

use std::sync::Arc;

use crate::brief::{Work, framed};
use crate::format::{Tag, Writer, pointer};
use crate::text;
use crate::transcript::{Author, Item, Ledger, Role, Transcript};

const LINE_CHARS: usize = 300;

pub(super) fn state(transcript: &Transcript, end: usize, work: &Work, list_bytes: usize) -> String {
    let (ledger, span) = (transcript.ledger(), &transcript.surface()[..end]);
    let in_span = |item: &&Arc<Item>| transcript.surface().position(item.seq).is_none_or(|position| position < end);
    let excerpt = |item: &Item, bytes| text::clip(&item.text, bytes, &pointer::to(item.seq)).into_owned();
    let mut out = String::new();
    let mut add = |tag: Tag, by: Option<Writer>, body: String| out += &framed(tag, by, &body);

    if ledger.plan_mode {
        add(Tag::Mode, None, "Plan mode is on, and no plan has been approved.".into());
    }
    if let Some(goal) = ledger.host_goal.as_ref().filter(in_span) {
        add(Tag::Round, Some(Writer::Host), excerpt(goal, list_bytes / 2));
    }
    let mut todos: Vec<_> = ledger.todos.iter().collect();
    todos.sort_by_key(|todo| todo.status == "completed");
    let todos = todos.iter().map(|todo| format!("[{}] {}", todo.status, text::line(&todo.content, LINE_CHARS)));
    add(Tag::Todos, Some(Writer::Model), fit(todos.collect(), 2 * list_bytes));
    add(Tag::FilesChanged, None, path_list(ledger, true, 2 * list_bytes));
    add(Tag::FilesRead, None, path_list(ledger, false, list_bytes / 4));
    add(Tag::Running, None, fit(work.lines(), list_bytes));
    // The next message often answers this one.
    if let Some(reply) = transcript.turns().last_reply().filter(in_span) {
        add(Tag::LastReply, Some(Writer::Model), excerpt(reply, list_bytes / 2));
    }
    let is_news =
        |item: &&Arc<Item>| item.role() == Role::Tool || matches!(item.author(), Some(Author::Settled | Author::Other));
    let unseen: Vec<_> = span.iter().skip(transcript.surface().unseen_start()).filter(is_news).collect();
    for item in &unseen {
        add(Tag::Unread, Some(Writer::Tool), format!("{}\n{}", item.label(), excerpt(item, list_bytes / unseen.len())));
    }
    out
}

/// The files that were changed, or only read, one a line and the latest first.
pub fn path_list(ledger: &Ledger, changed: bool, bytes: usize) -> String {
    let mut files: Vec<_> = ledger.files.iter().filter(|(_, file)| file.changed.is_some() == changed).collect();
    files.sort_by_key(|(_, file)| std::cmp::Reverse(file.touched));
    fit(files.into_iter().map(|(path, _)| path.replace(['\n', '\r'], " ")).collect(), bytes)
}

/// As many of the first lines as fit, and a count of the rest.
fn fit(mut lines: Vec<String>, bytes: usize) -> String {
    let mut used = 0;
    let kept = lines.iter().take_while(|line| {
        used += line.len() + 1;
        used <= bytes
    });
    let (kept, all) = (kept.count(), lines.len());
    if kept < all {
        lines.splice(kept.., [format!("(and {} more)", all - kept)]);
    }
    lines.join("\n")
}
