//! One search, from its question to a page of hits.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::document::Document;
use super::passage::{Matching, Passage};
use super::query::{Query, Term};
use super::quote::{Quoter, gist};
use super::rank::{Candidate, Ranking};
use super::{Hit, Hits, Store, Unsearched};
use crate::error::Result;
use crate::format::Seq;
use crate::transcript::{Role, Transcript};

/// Just over half, so that one word of two is no hit.
const LEAST_SHARE: f32 = 0.55;
/// Passages are weighed in this much text. Candidates beyond it rank by the words that they hold, and by age.
const WEIGHED_BYTES: usize = 16_000_000;
/// Weighing one passage takes as long as scanning this much.
const PASSAGE_COST_BYTES: usize = 300;
/// A line that a better hit shows already, as after a second read of a file, gives way to others as good.
const REPEAT_PENALTY: f32 = 0.4;
const COMPARED_LINE_BYTES: usize = 300;

pub struct Search {
    /// The session in which the hits' pointers are to work.
    pub reader: String,
    /// With none, every event in range is a hit, in log order.
    pub query: Option<String>,
    pub range: RangeInclusive<Seq>,
    pub role: Option<Role>,
    pub skip: usize,
    pub take: usize,
}

impl Search {
    /// Of the whole history.
    pub fn everywhere(reader: &str, query: &str, skip: usize, take: usize) -> Self {
        Self { reader: reader.into(), query: Some(query.into()), range: 0..=Seq::MAX, role: None, skip, take }
    }

    /// Whether it goes on in the sessions that handed off. A range of positions belongs to one log.
    pub fn reaches_back(&self) -> bool {
        self.query.is_some() && self.range == (0..=Seq::MAX)
    }
}

struct Scored<'a> {
    candidate: Candidate<'a>,
    score: f32,
    /// Its best passage and that line's gist, unless it was not weighed.
    best: Option<(Passage, String)>,
}

/// `transcripts` are a session's and then its predecessors'.
pub fn search(transcripts: &[Arc<Transcript>], search: &Search, store: &dyn Store) -> Result<Hits> {
    let mut documents = Document::history(transcripts, &search.reader, store);
    documents.retain(|document| search.range.contains(&document.item().seq));
    documents.retain(|document| search.role.is_none_or(|role| role == document.role()));
    let Some(query) = &search.query else { return Ok(listing(&documents, search, store)) };
    documents.retain(|document| !document.is_copy());

    let query = Query::parse(query)?;
    let ranking = Ranking::new(&query, &documents, store)?;
    let mut scored = weigh(&ranking, ranking.candidates(LEAST_SHARE, store)?, store)?;
    drop_loose_matches(&mut scored, &query);
    sort_with_repeats_last(&mut scored);

    let mut quoter = Quoter::new(&ranking, &search.reader, store);
    let hits = scored.iter().skip(search.skip).take(search.take).map(|each| quoter.next_hit(&each.candidate));
    let is_in_a_hit =
        |term: &Term| scored.iter().any(|each| query.is_exact(each.candidate.held) || term.is_in(each.candidate.held));
    let absent = ranking.rarities().filter(|(term, rarity)| rarity.is_none() && !is_in_a_hit(term));
    let lost_files = documents.iter().filter(|document| document.has_lost_its_file()).count();
    Ok(Hits {
        total: scored.len(),
        hits: hits.collect(),
        had_query: true,
        by_session: count_by_session(transcripts, &scored),
        absent_words: absent.map(|(term, _)| term.text().into()).collect(),
        unsearched: Unsearched { lost_files, ..Unsearched::default() },
    })
}

fn listing(documents: &[Document], search: &Search, store: &dyn Store) -> Hits {
    let page = documents.iter().skip(search.skip).take(search.take);
    let hits = page.map(|document| Hit::of_opening(document, &search.reader, store)).collect();
    Hits { total: documents.len(), hits, ..Hits::default() }
}

fn weigh<'a>(ranking: &Ranking, candidates: Vec<Candidate<'a>>, store: &dyn Store) -> Result<Vec<Scored<'a>>> {
    let mut spent = 0;
    let mut scored = Vec::new();
    for candidate in candidates {
        store.check_wanted()?;
        let mut each = Scored { score: ranking.document_score(candidate.held), candidate, best: None };
        if spent < WEIGHED_BYTES {
            let readable = each.candidate.document.read(store);
            let text = readable.text();
            let passages = ranking.passages(text, each.candidate.held, Matching::Anywhere);
            spent += text.len() + passages.len() * PASSAGE_COST_BYTES;
            if let Some((score, passage)) = passages.into_iter().next() {
                let line = gist(&text[passage.line(text, COMPARED_LINE_BYTES)]);
                each.score += score;
                each.best = Some((passage, line));
            }
        }
        scored.push(each);
    }
    Ok(scored)
}

/// Once some text has all the words together, those that have them scattered, or have only some, are no hits.
fn drop_loose_matches(scored: &mut Vec<Scored>, query: &Query) {
    let has_them_together = |each: &Scored| each.best.as_ref().map(|(passage, _)| query.holds_all(passage.near));
    if scored.iter().any(|each| has_them_together(each) == Some(true)) {
        scored.retain(|each| has_them_together(each).unwrap_or_else(|| query.holds_all(each.candidate.held)));
    }
}

fn sort_with_repeats_last(scored: &mut [Scored]) {
    let best_first = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score);
    scored.sort_by(best_first);
    let mut shown = HashSet::new();
    for each in scored.iter_mut() {
        let Some((_, line)) = each.best.take() else { continue };
        if !shown.insert(line) {
            each.score -= REPEAT_PENALTY;
        }
    }
    scored.sort_by(best_first);
}

fn count_by_session(transcripts: &[Arc<Transcript>], scored: &[Scored]) -> Vec<(String, usize)> {
    let count = |id| scored.iter().filter(|each| each.candidate.document.transcript().session() == id).count();
    let counts = transcripts.iter().map(|transcript| (transcript.session().to_owned(), count(transcript.session())));
    counts.filter(|(_, count)| *count > 0).collect()
}
