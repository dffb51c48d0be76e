//! The one way in which memories are searched: it reads the indexes, and has the core rank what a filter lets through.

mod notes;
mod question;

use std::collections::HashMap;

use earmark_core::meaning::{Meaning, Sketch, nearest_sketch};
use earmark_core::memory::{MemoryKey, Shelf};
use earmark_core::search::{
    Candidate, Confinement, Favour, Floor, Library, Match, ScoredLine, Words, judge, promise, shortlist,
};
use earmark_store::{Reader, Selection};

pub(crate) use notes::Notes;
pub(crate) use question::Question;

use crate::State;
use crate::error::Result;

/// How many memories of each shelf are judged on their whole vectors, beyond the number wanted.
const SHORTLIST_MARGIN: usize = 25;

/// What a ranking is for.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub wanted: usize,
    pub floor: Floor,
    pub favour: Favour,
    /// Whether an assistant's turns are found by meaning too. They are long, and resemble every question.
    pub minds_assistant: bool,
}

impl Aim {
    pub fn best(wanted: usize) -> Self {
        Self { wanted, floor: Floor::Adaptive, favour: Favour::default(), minds_assistant: true }
    }
}

/// A question, with where its words occur in one snapshot.
pub(crate) struct Search<'a> {
    pub question: &'a Question,
    shelves: Vec<ShelfSearch<'a>>,
}

/// A candidate, with about how similar its nearest sketch is to the question, and their number.
type Glance = (Candidate, Option<(f32, usize)>);

struct ShelfSearch<'a> {
    notes: &'a Notes,
    store: &'a Reader<'a>,
    question: &'a Question,
    shelf: Shelf,
    library: Library,
    words: Words,
    confinements: HashMap<MemoryKey, Option<Confinement>>,
}

impl<'a> Search<'a> {
    pub fn new(
        state: &'a State,
        store: &'a Reader<'a>,
        question: &'a Question,
        shelves: &[Shelf],
    ) -> Result<Self> {
        let open = |&shelf| {
            let library = store.library(shelf)?;
            let words = question.words(store, shelf, library)?;
            Ok(ShelfSearch {
                notes: &state.notes,
                store,
                question,
                shelf,
                library,
                words,
                confinements: HashMap::new(),
            })
        };
        Ok(Self { question, shelves: shelves.iter().map(open).collect::<Result<_>>()? })
    }

    /// The best of `selection`, best first: the wanted number if so many reach the floor, and often more.
    ///
    /// Each selection that one search ranks must hide the same lines.
    pub fn rank(&mut self, selection: &Selection, aim: Aim) -> Result<Vec<Match>> {
        let mut matches = Vec::new();
        for shelf in &mut self.shelves {
            matches.extend(shelf.judge_best(selection, aim)?);
        }
        Ok(aim.floor.apply(matches))
    }

    /// The lines of a match that may be the answer, best first. Some may be hidden by the filter.
    pub fn lines(&self, found: &Match) -> Vec<ScoredLine> {
        let own = self.shelves.iter().filter(|each| each.shelf == Shelf::of(found.memory.key));
        own.flat_map(|each| found.lines(&each.words)).collect()
    }
}

impl ShelfSearch<'_> {
    fn judge_best(&mut self, selection: &Selection, aim: Aim) -> Result<Vec<Match>> {
        let Question { meaning, is_cjk, .. } = self.question;
        let size = aim.wanted + SHORTLIST_MARGIN;
        let has_meaning = |memory: &Candidate| aim.minds_assistant || !memory.is_assistants;
        let promise_of = |words: &Words, (memory, sketched): &Glance| {
            promise(memory, words.wording(memory), sketched.filter(|_| has_meaning(memory)), *is_cjk)
        };
        let glances = self.glance(selection, size)?;
        let hopes = glances.iter().map(|glance| (promise_of(&self.words, glance), &glance.0)).collect();
        let picked = shortlist(hopes, size, aim.favour, |index| {
            self.confine(selection, glances[index].0.key).map(|()| promise_of(&self.words, &glances[index]))
        })?;

        let mut matches = Vec::new();
        for memory in picked {
            self.confine(selection, memory.key)?;
            let confinement = self.confinements.get(&memory.key).and_then(Option::as_ref);
            let mut nearness = match meaning.as_ref().filter(|_| has_meaning(memory)) {
                Some(wanted) => {
                    self.store.passages(memory.key, |span, meaning| (span, wanted.similarity(&meaning)))?
                }
                None => Vec::new(),
            };
            nearness.retain(|&(span, _)| confinement.is_none_or(|only| only.admits_passage(span)));
            matches.push(judge(*memory, self.words.wording(memory), nearness, self.library, *is_cjk));
        }
        Ok(matches)
    }

    /// Every candidate. If there are no more than `size`, all will be judged whole, and need no estimate.
    fn glance(&self, selection: &Selection, size: usize) -> Result<Vec<Glance>> {
        let wanted = self.question.meaning.as_ref().map(Meaning::sketch);
        let estimate = |sketches: &[Sketch]| {
            wanted
                .filter(|_| !sketches.is_empty())
                .map(|wanted| (nearest_sketch(&wanted, sketches), sketches.len()))
        };
        if self.shelf == Shelf::Notes {
            return self.notes.map(self.store, selection, |note, sketches| (note, estimate(sketches)));
        }
        let candidates = selection.candidate_recordings()?;
        let keys = || candidates.iter().map(|memory| memory.key);
        let range = keys().min().zip(keys().max()).filter(|_| wanted.is_some() && candidates.len() > size);
        let estimates = range.map(|(first, last)| self.store.sketches(first..=last, estimate)).transpose()?;
        let estimates: HashMap<_, _> = estimates.into_iter().flatten().collect();
        Ok(candidates
            .into_iter()
            .map(|memory| (memory, estimates.get(&memory.key).copied().flatten()))
            .collect())
    }

    /// From now on, only those of the memory's lines count that the filter lets through.
    fn confine(&mut self, selection: &Selection, key: MemoryKey) -> Result<()> {
        if !self.confinements.contains_key(&key) {
            let confinement =
                selection.verdicts(key)?.map(|lines| Confinement::new(key, lines, &mut self.words));
            self.confinements.insert(key, confinement);
        }
        Ok(())
    }
}
