//! The state of the work, as a checkpoint carries it: mode, todos, files, subagents and jobs.

use std::sync::Arc;

use crate::host::{Child, Host, Job};
use crate::recall::marker::address;
use crate::session::Session;
use crate::text::{self, frame::framed};
use crate::transcript::{Author, Item, Ledger, Role, Transcript};

const LINE_CHARS: usize = 300;

/// What the host is running for the session.
#[derive(Debug, Default)]
pub struct Work {
    children: Vec<Child>,
    jobs: Vec<Job>,
}

impl Work {
    /// A list that the host cannot give is left empty: a full window is worse than a shorter checkpoint.
    pub async fn ask(host: &dyn Host, session: &Session) -> Self {
        // To list children the host reads every stored session's header, which a batch of subagents would repeat.
        let is_leaf = {
            let transcript = session.transcript();
            transcript.header.subagent && !transcript.ledger.has_delegated
        };
        let children = async { if is_leaf { Ok(Vec::new()) } else { host.children(&session.id).await } };
        let (children, jobs) = tokio::join!(children, host.jobs(&session.id));
        Self { children: children.unwrap_or_default(), jobs: jobs.unwrap_or_default() }
    }

    /// One line each, whatever is still running first.
    pub fn lines(&self) -> Vec<String> {
        let children = self.children.iter().rev().map(|child| {
            let state = if child.loaded { "running" } else { "stopped" };
            (child.loaded, format!("subagent {} ({state}): {}", child.id, text::line(&child.label, 80)))
        });
        let jobs = self.jobs.iter().rev().map(|job| {
            (job.status == "running", format!("job {} ({}): {}", job.id, job.status, text::line(&job.label, 80)))
        });
        let mut lines: Vec<_> = children.chain(jobs).collect();
        lines.sort_by_key(|(running, _)| !running);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}

pub(super) fn state(transcript: &Transcript, end: usize, work: &Work, list_bytes: usize) -> String {
    let (ledger, span) = (&transcript.ledger, &transcript.surface[..end]);
    let in_span = |item: &&Arc<Item>| transcript.position(item.seq).is_none_or(|position| position < end);
    let excerpt = |item: &Item, bytes| text::clip(&item.text, bytes, &address(item.seq)).into_owned();
    let mut out = String::new();
    let mut add = |tag: &str, by: Option<&str>, body: String| out += &framed(tag, by, &body);

    if ledger.plan_mode {
        add("ck-mode", None, "Plan mode is on, and no plan has been approved.".into());
    }
    if let Some(goal) = ledger.host_goal.as_ref().filter(in_span) {
        add("ck-round", Some("host"), excerpt(goal, list_bytes / 2));
    }
    let mut todos: Vec<_> = ledger.todos.iter().collect();
    todos.sort_by_key(|todo| todo.status == "completed");
    let todos = todos.iter().map(|todo| format!("[{}] {}", todo.status, text::line(&todo.content, LINE_CHARS)));
    add("ck-todos", Some("model"), fit(todos.collect(), 2 * list_bytes));
    add("ck-files-changed", None, path_list(ledger, true, 2 * list_bytes));
    add("ck-files-read", None, path_list(ledger, false, list_bytes / 4));
    add("ck-running", None, fit(work.lines(), list_bytes));
    // The next message often answers this one.
    if let Some(reply) = transcript.last_reply.as_ref().filter(in_span) {
        add("ck-last-reply", Some("model"), excerpt(reply, list_bytes / 2));
    }
    let is_news =
        |item: &&Arc<Item>| item.role() == Role::Tool || matches!(item.author(), Some(Author::Settled | Author::Other));
    let unseen: Vec<_> = span.iter().skip(transcript.unseen_start()).filter(is_news).collect();
    for item in &unseen {
        add("ck-unread", Some("tool"), format!("{}\n{}", item.label(), excerpt(item, list_bytes / unseen.len())));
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
