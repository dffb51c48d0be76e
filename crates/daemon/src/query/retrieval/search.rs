//! One search of one snapshot, for any number of questions.

use std::collections::{HashMap, HashSet};

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::render::caveats::{Caveats, UnsaidWord};
use earmark_core::search::vector::TextVector;
use earmark_core::search::{Match, ScoredLine};
use earmark_core::text::QueryTerm;
use earmark_store::{Reader, Selection};

use super::candidates::Candidates;
use super::lookup::Lookup;
use super::note_cache::NoteCache;
use super::question::Question;
use super::scorer::{RankOptions, Scorer};
use super::unsaid::unsaid_words;
use crate::runtime::error::Result;

pub(in crate::query) struct Search<'a> {
    store: &'a Reader<'a>,
    notes: &'a NoteCache,
    questions: Vec<Question>,
    collections: Vec<CollectionScorers>,
    unsaid: Vec<UnsaidWord>,
}

struct CollectionScorers {
    collection: Collection,
    /// There is one for each question, in their order.
    scorers: Vec<Scorer>,
}

/// A memory as the answer to one of a search's questions.
pub(in crate::query) struct Answer {
    question_index: usize,
    pub scored: Match,
}

/// A memory in a ranking.
pub(in crate::query) struct Ranked {
    /// There is one for each question that the memory answers, best first.
    pub answers: Vec<Answer>,
}

/// Each memory is in one of the two lists, once. Both are best first.
#[derive(Default)]
pub(in crate::query) struct Ranking {
    pub sure: Vec<Ranked>,
    /// The closest of those that may not answer at all.
    pub weak: Vec<Ranked>,
}

impl Ranked {
    pub fn best(&self) -> &Answer {
        &self.answers[0]
    }

    pub fn key(&self) -> MemoryKey {
        self.best().scored.memory.key
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        store: &'a Reader<'a>,
        notes: &'a NoteCache,
        collections: &[Collection],
        mut questions: Vec<Question>,
    ) -> Result<Self> {
        let mut all_scorers = Vec::new();
        for &collection in collections {
            let scorers = questions.iter().map(|question| Scorer::new(store, collection, question));
            all_scorers.push(CollectionScorers { collection, scorers: scorers.collect::<Result<_>>()? });
        }
        let mut unsaid = Vec::new();
        for (index, question) in questions.iter_mut().enumerate() {
            let lookups: Vec<&Lookup> = all_scorers.iter().map(|each| &each.scorers[index].lookup).collect();
            let own_unsaid = unsaid_words(&question.words, &lookups);
            question.traits.has_unsaid_name =
                own_unsaid.iter().any(|word| word.is_name && word.sounds_like.is_none());
            unsaid.extend(own_unsaid);
            let stand_ins = lookups.iter().flat_map(|lookup| &lookup.stand_ins);
            question
                .terms
                .extend(stand_ins.map(|each| QueryTerm { text: each.term.clone(), is_minor: false }));
        }
        Ok(Self { store, notes, questions, collections: all_scorers, unsaid })
    }

    /// What the reader should know about this search, whatever it finds.
    pub fn caveats(&self) -> Caveats {
        let lacks_vector = |question: &Question| question.vector.is_none() && !question.terms.is_empty();
        Caveats {
            unsaid: self.unsaid.clone(),
            is_by_words_only: self.questions.iter().any(lacks_vector),
            ..Caveats::default()
        }
    }

    pub fn has_questions(&self) -> bool {
        !self.questions.is_empty()
    }

    /// Ranks the memories of `selection`, each by its best answer.
    ///
    /// It returns the wanted number if so many are good enough, and often more. A search may rank several
    /// selections, but they must all hide the same lines.
    pub fn rank(&mut self, selection: &Selection, options: RankOptions) -> Result<Ranking> {
        let (mut sure, mut weak) = (Vec::new(), Vec::new());
        for (question_index, matches) in self.score(selection, options)?.into_iter().enumerate() {
            // Each question has its own best match, which the threshold may compare the others with.
            let (own_sure, own_weak) = options.threshold.split(matches, options.time_preference.around);
            sure.extend(own_sure.into_iter().map(|scored| Answer { question_index, scored }));
            weak.extend(own_weak.into_iter().map(|scored| Answer { question_index, scored }));
        }
        let sure_keys: HashSet<MemoryKey> = sure.iter().map(|answer| answer.scored.memory.key).collect();
        weak.retain(|answer| !sure_keys.contains(&answer.scored.memory.key));
        Ok(Ranking { sure: by_memory(sure), weak: by_memory(weak) })
    }

    /// Returns for each question its matches from all collections.
    fn score(&mut self, selection: &Selection, options: RankOptions) -> Result<Vec<Vec<Match>>> {
        let store = self.store;
        let sketches: Vec<_> =
            self.questions.iter().map(|question| question.vector.as_ref().map(TextVector::sketch)).collect();
        let mut matches = vec![Vec::new(); self.questions.len()];
        for CollectionScorers { collection, scorers } in &mut self.collections {
            let Candidates { memories, similarities } = match collection {
                Collection::Notes => Candidates::of_notes(store, self.notes, selection, &sketches)?,
                Collection::Recordings => {
                    Candidates::of_recordings(store, selection, &sketches, options.shortlist_size())?
                }
            };
            for (index, scorer) in scorers.iter_mut().enumerate() {
                let (question, similarities) = (&self.questions[index], &similarities[index]);
                matches[index].extend(scorer.score_best(
                    store,
                    selection,
                    question,
                    &memories,
                    similarities,
                    options,
                )?);
            }
        }
        Ok(matches)
    }

    /// The lines that may hold an answer, best first. The filter may hide some of them.
    pub fn scored_lines(&self, answer: &Answer) -> Vec<ScoredLine> {
        match self.collections.iter().find(|each| each.collection == answer.scored.memory.collection) {
            Some(own) => own.scorers[answer.question_index].scored_lines(&answer.scored),
            None => Vec::new(),
        }
    }

    pub fn all_terms(&self) -> Vec<QueryTerm> {
        self.questions.iter().flat_map(|question| question.terms.clone()).collect()
    }

    /// The terms of the question that `answer` is for, with those that stand in for them.
    pub fn terms(&self, answer: &Answer) -> &[QueryTerm] {
        &self.questions[answer.question_index].terms
    }
}

fn by_memory(mut answers: Vec<Answer>) -> Vec<Ranked> {
    answers.sort_by(|a, b| a.scored.best_first(&b.scored));
    let mut ranking: Vec<Ranked> = Vec::new();
    let mut ranks = HashMap::new();
    for answer in answers {
        let rank = *ranks.entry(answer.scored.memory.key).or_insert(ranking.len());
        match ranking.get_mut(rank) {
            Some(ranked) => ranked.answers.push(answer),
            None => ranking.push(Ranked { answers: vec![answer] }),
        }
    }
    ranking
}
