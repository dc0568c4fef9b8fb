//! Which documents hold a query, and how well.

use super::Store;
use super::document::Document;
use super::passage::{Matching, Passage, passages};
use super::query::{Held, Query, Term};
use crate::error::Result;

/// An exact match outranks any sum of the rest.
const EXACT_SCORE: f32 = 3.0;
const LINE_SCORE: f32 = 1.0;
const NEAR_SCORE: f32 = 0.5;
const WHOLE_WORDS_SCORE: f32 = 0.3;
const DOCUMENT_SCORE: f32 = 0.15;
/// Of two lines that hold the same words, the shorter is more about them.
const BREVITY_SCORE: f32 = 0.05;
/// Lengths count in steps of this, so that of two lines much alike the newer comes first.
const SHORT_LINE_BYTES: usize = 60;
/// Even a word that is in every document tells one line from another.
const LEAST_WEIGHT: f32 = 0.1;
/// A name weighs this much more than its rarity, since the names of the work at hand are all over its history.
const NAME_WEIGHT: f32 = 0.5;

/// A query, with each term weighed by how rare it is in the documents.
pub struct Ranking<'a> {
    query: &'a Query,
    documents: &'a [Document<'a>],
    /// For each document, the needles that its signature does not rule out.
    possible: Vec<Held>,
    /// For each term, from 0 to 1. `None` for one that is in no document.
    rarities: Vec<Option<f32>>,
    weights: Vec<f32>,
}

/// A document that holds enough of the query.
pub struct Candidate<'a> {
    pub document: &'a Document<'a>,
    pub held: Held,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &'a Query, documents: &'a [Document<'a>], store: &dyn Store) -> Result<Self> {
        let mut possible = Vec::new();
        for document in documents {
            store.check_wanted()?;
            possible.push(query.possible_in(&document.signature(store)));
        }
        let rarities: Vec<_> = query.terms().iter().map(|term| rarity(term, &possible)).collect();
        // A word that is nowhere may be a slip, and must not outweigh those that are there.
        let known: Vec<_> = rarities.iter().flatten().collect();
        let usual = known.iter().copied().sum::<f32>() / known.len().max(1) as f32;
        let weight = |(term, rarity): (&Term, &Option<f32>)| match rarity {
            None if term.may_be_no_word() => 0.0,
            Some(rarity) if term.is_name() => rarity + NAME_WEIGHT,
            _ => rarity.unwrap_or(usual).max(LEAST_WEIGHT),
        };
        let weights = query.terms().iter().zip(&rarities).map(weight).collect();
        Ok(Self { query, documents, possible, rarities, weights })
    }

    pub fn query(&self) -> &'a Query {
        self.query
    }

    /// Each term with its rarity, from 0 to 1. One that is in no document has none.
    pub fn rarities(&self) -> impl Iterator<Item = (&'a Term, Option<f32>)> {
        self.query.terms().iter().zip(self.rarities.iter().copied())
    }

    /// The documents that hold at least this share of the query: the fullest first, and of those the newest.
    pub fn candidates(&self, least_share: f32, store: &dyn Store) -> Result<Vec<Candidate<'a>>> {
        let is_enough = |held| self.query.holds_phrases(held) && self.share(held) >= least_share;
        let mut candidates = Vec::new();
        for (document, &possible) in self.documents.iter().zip(&self.possible).rev() {
            store.check_wanted()?;
            if !is_enough(possible) {
                continue;
            }
            let held = self.query.held_in(document.read(store).text(), possible);
            if is_enough(held) {
                candidates.push(Candidate { document, held });
            }
        }
        candidates.sort_by(|a, b| self.document_score(b.held).total_cmp(&self.document_score(a.held)));
        Ok(candidates)
    }

    /// How much of the query these needles make, by weight, from 0 to 1.
    pub fn share(&self, held: Held) -> f32 {
        if self.query.is_exact(held) {
            return 1.0;
        }
        let weighed = self.query.terms().iter().zip(&self.weights).map(|(term, weight)| weight * term.share(held));
        weighed.sum::<f32>() / self.weights.iter().sum::<f32>().max(LEAST_WEIGHT)
    }

    pub fn document_score(&self, held: Held) -> f32 {
        let exact = if self.query.is_exact(held) { EXACT_SCORE } else { 0.0 };
        exact + DOCUMENT_SCORE * self.share(held)
    }

    /// A text's passages with their scores, the best first.
    pub fn passages(&self, text: &str, held: Held, matching: Matching) -> Vec<(f32, Passage)> {
        let scored = |passage| (self.passage_score(&passage), passage);
        let mut found: Vec<_> = passages(text, self.query, held, matching).into_iter().map(scored).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found
    }

    fn passage_score(&self, passage: &Passage) -> f32 {
        let exact = if self.query.is_exact(passage.in_line) { EXACT_SCORE } else { 0.0 };
        let brevity = 1.0 / (1 + passage.line_bytes / SHORT_LINE_BYTES) as f32;
        exact
            + LINE_SCORE * self.share(passage.in_line)
            + NEAR_SCORE * self.share(passage.near)
            + WHOLE_WORDS_SCORE * self.share(passage.as_words)
            + BREVITY_SCORE * brevity
    }
}

/// Inverse document frequency, as a part of the most that it can be.
fn rarity(term: &Term, possible: &[Held]) -> Option<f32> {
    let holders = possible.iter().filter(|&&held| term.is_in(held)).count();
    let all = possible.len() as f32;
    (holders > 0).then(|| ((all + 1.0) / holders as f32).ln() / (all + 1.0).ln())
}
