//! Which passages of removed history a user's message is clearly about.

use std::sync::Arc;

use super::Excerpt;
use crate::error::Result;
use crate::format::frame;
use crate::search::document::Document;
use crate::search::passage::{Matching, Passage};
use crate::search::query::{Held, MAX_TERMS, Query};
use crate::search::rank::{Candidate, Ranking};
use crate::search::{Store, words};
use crate::transcript::{Author, Role, Transcript};

/// How clearly a message must be about a passage.
#[derive(Clone, Copy)]
struct Bar {
    /// The passage holds this much of the message's words, by weight.
    share: f32,
    /// The rarities of the words that it holds add up to more than this. One word has at most 1.
    evidence: f32,
    /// It holds this much more of the message than any passage in the window.
    lead: f32,
}

/// An instruction names the things of the work at hand, which history is full of.
const FOR_AN_INSTRUCTION: Bar = Bar { share: 0.5, evidence: 1.2, lead: 0.15 };
/// A question shares few words with its answer, and the window may hold those words without the answer.
const FOR_A_QUESTION: Bar = Bar { share: 0.28, evidence: 0.7, lead: -0.15 };
/// A name is telling however often the history has it.
const IDENTIFIER_EVIDENCE: f32 = 0.6;
/// What was said explains more than a file that happens to hold the same words.
const SPOKEN_BONUS: f32 = 0.1;
const MAX_EXCERPTS: usize = 4;
const EXCERPT_BYTES: usize = 340;
const PASSAGES_PER_DOCUMENT: usize = 2;
/// No more of the removed history than this is weighed for one message.
const WEIGHED_BYTES: usize = 4_000_000;

/// The words of a message, if it can be about one thing. A paste has too many.
pub struct Question {
    words: Vec<String>,
    bar: Bar,
}

struct Choice<'a> {
    document: &'a Document<'a>,
    passage: Passage,
    score: f32,
}

impl Question {
    pub fn of(message: &str) -> Option<Self> {
        let words: Vec<_> = words::telling(message).take(MAX_TERMS + 1).collect();
        let bar = if words::asks(message) { FOR_A_QUESTION } else { FOR_AN_INSTRUCTION };
        (1..=MAX_TERMS).contains(&words.len()).then_some(Self { words, bar })
    }
}

/// The best first. `transcripts` are a session's and then its predecessors'.
pub fn excerpts(transcripts: &[Arc<Transcript>], question: &Question, store: &dyn Store) -> Result<Vec<Excerpt>> {
    let Some(own) = transcripts.first() else { return Ok(Vec::new()) };
    let mut documents = Document::history(transcripts, own.session(), store);
    documents.retain(|document| document.is_removed() && is_record(document));
    documents.extend(Document::window(own));
    let query = Query::of_words(&question.words);
    let ranking = Ranking::new(&query, &documents, store)?;
    let candidates = ranking.candidates(question.bar.share, store)?;
    let (removed, in_window): (Vec<_>, Vec<_>) = candidates.iter().partition(|each| each.document.is_removed());

    let known = choices(&ranking, &in_window, question.bar, store)?;
    let known_share = known.iter().map(|choice| ranking.share(choice.passage.near)).fold(0.0, f32::max);
    let mut choices = choices(&ranking, &removed, question.bar, store)?;
    let is_news = |choice: &Choice| ranking.share(choice.passage.near) >= known_share + question.bar.lead;
    if !choices.iter().any(is_news) {
        return Ok(Vec::new());
    }
    choices.sort_by(|a, b| b.score.total_cmp(&a.score));
    // A checkpoint keeps what was said, so an exact detail that it lacks is most often in a result.
    if let Some(place) = choices.iter().position(|choice| choice.document.role() == Role::Tool).filter(|&at| at > 1) {
        let result = choices.remove(place);
        choices.insert(1, result);
    }

    let window: Vec<_> = Document::window(own).map(|document| document.read(store)).collect();
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for Choice { document, passage, .. } in choices {
        store.check_wanted()?;
        let readable = document.read(store);
        let text = readable.text();
        let line = text[passage.line(text, EXCERPT_BYTES)].trim();
        let span = passage.surroundings(text, EXCERPT_BYTES);
        let is_in_window = window.iter().any(|sent| holds_line(sent.text(), line));
        let is_chosen = excerpts.iter().any(|excerpt| excerpt.text.contains(line));
        if is_in_window || is_chosen || document.item().may_hold_credentials(&text[..span.end]) {
            continue;
        }
        let offset = readable.original_offset(span.start);
        excerpts.push(Excerpt::of(document.item(), document.pointer(own.session()), offset, &text[span]));
        if excerpts.len() == MAX_EXCERPTS {
            break;
        }
    }
    Ok(excerpts)
}

/// Whether it records the work. The host's standing messages and ours are sent again when they are due.
fn is_record(document: &Document) -> bool {
    let is_standing = matches!(
        document.item().author(),
        Some(Author::Runtime | Author::Instructions | Author::Skills | Author::Keeper | Author::Goal)
    );
    !is_standing && document.role() != Role::System && !document.is_copy()
}

fn choices<'a>(
    ranking: &Ranking,
    candidates: &[&Candidate<'a>],
    bar: Bar,
    store: &dyn Store,
) -> Result<Vec<Choice<'a>>> {
    let mut choices = Vec::new();
    let mut spent = 0;
    for &&Candidate { document, held } in candidates {
        store.check_wanted()?;
        if spent > WEIGHED_BYTES {
            break;
        }
        let readable = document.read(store);
        spent += readable.text().len();
        let bonus = if document.role() == Role::Tool { 0.0 } else { SPOKEN_BONUS };
        let mut passages = ranking.passages(readable.text(), held, Matching::AtWordStarts);
        passages.retain(|(_, passage)| is_clear(ranking, passage.near, bar));
        let mut taken: Vec<usize> = Vec::new();
        for (score, passage) in passages {
            let is_apart = taken.iter().all(|start| start.abs_diff(passage.span.start) > EXCERPT_BYTES);
            if is_apart && taken.len() < PASSAGES_PER_DOCUMENT {
                taken.push(passage.span.start);
                choices.push(Choice { document, passage, score: score + bonus });
            }
        }
    }
    Ok(choices)
}

fn is_clear(ranking: &Ranking, held: Held, bar: Bar) -> bool {
    let mut evidence = 0.0;
    for (term, rarity) in ranking.rarities().filter(|(term, _)| term.is_in(held)) {
        let is_named = term.is_name() && term.share(held) >= 1.0;
        evidence += rarity.unwrap_or_default() + if is_named { IDENTIFIER_EVIDENCE } else { 0.0 };
    }
    evidence > bar.evidence && ranking.share(held) >= bar.share
}

fn holds_line(sent: &str, line: &str) -> bool {
    sent.contains(line) || sent.contains(&*frame::escape(line))
}
