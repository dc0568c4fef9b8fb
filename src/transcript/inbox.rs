//! The agent's inbox, followed through the log.
//!
//! The host takes a prompt out of the inbox before a step and logs it only after. A summary runs in between, so a
//! stop or a crash during one would lose the prompt. Such prompts are remembered here, to be sent again.

use serde::Serialize;

use super::{Author, Seq, Splice};

/// A message, by its id and the event that queued it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Queued {
    pub seq: Seq,
    pub id: String,
    #[serde(skip)]
    author: Author,
    #[serde(skip)]
    pub tokens: usize,
}

#[derive(Debug, Default)]
pub struct Inbox {
    queues: [Vec<Queued>; 2],
    claimed: Vec<Queued>,
    pub stranded: Vec<Queued>,
}

impl Inbox {
    pub fn has_mail(&self) -> bool {
        self.queues.iter().any(|queue| !queue.is_empty())
    }

    pub fn splice(&mut self, seq: Seq, splice: Splice) {
        let queue = &mut self.queues[splice.queue as usize];
        let start = splice.start.min(queue.len());
        let end = (start + splice.removed).min(queue.len());
        let inserted = splice.inserted.into_iter().map(|message| Queued {
            seq,
            tokens: super::message_tokens(message.text.len(), message.media),
            id: message.id,
            author: message.author,
        });
        let removed: Vec<_> = queue.splice(start..end, inserted).collect();
        if !splice.cancelled {
            let wanted = |queued: &Queued| matches!(queued.author, Author::User | Author::Parent | Author::Settled);
            self.claimed.extend(removed.into_iter().filter(wanted));
        }
    }

    /// A step began, so whatever was meant to reach the model has.
    pub fn delivered(&mut self) {
        self.claimed.clear();
        self.stranded.clear();
    }

    pub fn turn_ended(&mut self, reason: &str) {
        if matches!(reason, "aborted" | "interrupted") {
            self.stranded.append(&mut self.claimed);
        }
        self.claimed.clear();
    }
}
