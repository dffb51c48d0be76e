//! One search of one snapshot, for any number of queries.
//!
//! It has two passes. The first estimates a score for every memory, from its words and from sketches of its vectors.
//! The second scores the passages of the most promising ones.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::render::caveats::{Caveats, UnsaidWord};
use earmark_core::search::vector::{SketchSimilarity, TextVector};
use earmark_core::search::{
    Candidate, Evidence, Match, TermMatches, Threshold, TimePreference, VisibleLines, estimate_score, rank,
    shortlist,
};
use earmark_core::text::QueryTerm;
use earmark_store::{Reader, Selection};

use super::candidates::Candidates;
use super::lookup::{Index, Lookup, unsaid_words};
use super::note_cache::NoteCache;
use super::query::Query;
use crate::runtime::error::Result;

/// How many more memories than are wanted get scored in full, since the first pass ranks only roughly.
const SHORTLIST_MARGIN: usize = 25;
/// Sketches do not say who spoke. When only one person's lines count, the closest passage is as likely another's.
const ACTORS_SHARE_OF_SKETCHES: f32 = 0.5;

pub(in crate::query) struct RankOptions {
    /// How many memories the caller will use.
    pub wanted: usize,
    pub threshold: Threshold,
    pub time_preference: TimePreference,
    /// Whether an assistant's turns are found by their vectors too. They are long, and resemble every question.
    pub uses_assistant_vectors: bool,
}

impl RankOptions {
    /// Asks for the `wanted` most relevant memories.
    pub fn best(wanted: usize) -> Self {
        Self {
            wanted,
            threshold: Threshold::Adaptive,
            time_preference: TimePreference::default(),
            uses_assistant_vectors: true,
        }
    }

    fn uses_vectors_of(&self, memory: &Candidate) -> bool {
        self.uses_assistant_vectors || !memory.is_assistants
    }
}

pub(in crate::query) struct Search<'a> {
    store: &'a Reader<'a>,
    notes: &'a NoteCache,
    queries: Vec<Query>,
    /// For each collection, what it has of each query.
    lookups: Vec<(Collection, Vec<Lookup>)>,
    unsaid: Vec<UnsaidWord>,
    unread: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        store: &'a Reader<'a>,
        notes: &'a NoteCache,
        collections: &[Collection],
        mut queries: Vec<Query>,
    ) -> Result<Self> {
        for query in &mut queries {
            query.find_people(store)?;
        }
        let mut lookups = Vec::new();
        for &collection in collections {
            let index = Index { store, collection, totals: store.collection_totals(collection)? };
            lookups.push((
                collection,
                queries.iter().map(|query| index.look_up(query)).collect::<Result<Vec<_>>>()?,
            ));
        }
        let mut unsaid = Vec::new();
        for (index, query) in queries.iter_mut().enumerate() {
            let own: Vec<&Lookup> = lookups.iter().map(|(_, of_each)| &of_each[index]).collect();
            let own_unsaid = unsaid_words(&query.words, &own);
            query.traits.has_unsaid_name =
                own_unsaid.iter().any(|word| word.is_name && word.sounds_like.is_none());
            unsaid.extend(own_unsaid);
            let stand_ins = own.iter().flat_map(|lookup| &lookup.stand_ins).flat_map(|each| &each.terms);
            query.terms.extend(stand_ins.map(|term| QueryTerm { text: term.clone(), is_minor: false }));
        }
        Ok(Self {
            store,
            notes,
            queries,
            lookups,
            unsaid,
            unread: store.count_unread_since_statements()? as usize,
        })
    }

    /// What the reader should know about this search, whatever it finds.
    pub fn caveats(&self) -> Caveats {
        let is_by_words_only = self.queries.iter().any(|query| query.lacks_text_model);
        Caveats { unsaid: self.unsaid.clone(), unread: self.unread, is_by_words_only, ..Caveats::default() }
    }

    pub fn has_queries(&self) -> bool {
        !self.queries.is_empty()
    }

    /// The terms of all queries, with those that stand in for them.
    pub fn terms(&self) -> Vec<QueryTerm> {
        self.queries.iter().flat_map(|query| query.terms.clone()).collect()
    }

    /// The numbers of a memory's lines that have a word of any query, in order.
    pub fn lines_with_words(&self, memory: MemoryKey) -> Vec<u32> {
        let lookups = self.lookups.iter().flat_map(|(_, of_each)| of_each);
        let mut numbers: Vec<u32> = lookups
            .flat_map(|lookup| lookup.matches.lines_with_words(memory))
            .filter(|&number| number > 0)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// Ranks the memories of `selection`, each once. The sure matches come first, and then the weak ones.
    ///
    /// It returns the wanted number if there are so many, and often more. A search may rank several selections, but
    /// they must all hide the same lines.
    pub fn rank(&mut self, selection: &Selection, options: &RankOptions) -> Result<Vec<Match>> {
        let store = self.store;
        let sketches: Vec<_> =
            self.queries.iter().map(|query| query.traits.vector.as_ref().map(TextVector::sketch)).collect();
        let mut of_each_query = vec![Vec::new(); self.queries.len()];
        for (collection, lookups) in &mut self.lookups {
            let Candidates { memories, similarities } = match collection {
                Collection::Notes => Candidates::of_notes(store, self.notes, selection, &sketches)?,
                Collection::Recordings => {
                    Candidates::of_recordings(store, selection, &sketches, options.wanted + SHORTLIST_MARGIN)?
                }
            };
            for (index, lookup) in lookups.iter_mut().enumerate() {
                let mut scorer = Scorer { store, selection, options, query: &self.queries[index], lookup };
                of_each_query[index].extend(scorer.score_best(&memories, &similarities[index])?);
            }
        }

        // Each query has its own best match, which its other matches are compared with.
        let mut matches: Vec<Match> = of_each_query
            .into_iter()
            .flat_map(|own| rank(own, options.threshold, &options.time_preference))
            .collect();
        matches.sort_by(Match::best_first);
        let (mut ranking, mut ranks) = (Vec::<Match>::new(), HashMap::new());
        for each in matches {
            let rank = *ranks.entry(each.memory.key).or_insert(ranking.len());
            match ranking.get_mut(rank) {
                Some(better) if each.is_sure => better.merge(each),
                Some(_) => {}
                None => ranking.push(each),
            }
        }
        Ok(ranking)
    }
}

/// Scores the memories of one collection for one query.
struct Scorer<'a> {
    store: &'a Reader<'a>,
    selection: &'a Selection<'a>,
    options: &'a RankOptions,
    query: &'a Query,
    lookup: &'a mut Lookup,
}

impl Scorer<'_> {
    fn score_best(
        &mut self,
        candidates: &[Candidate],
        similarities: &[Option<SketchSimilarity>],
    ) -> Result<Vec<Match>> {
        let Self { store, selection, options, query, .. } = *self;
        self.lookup.matches.weigh_among(candidates);
        let estimate = |terms: &TermMatches, index: usize| {
            let memory = &candidates[index];
            let mut similarity = similarities[index].filter(|_| options.uses_vectors_of(memory));
            if let Some(similarity) = &mut similarity
                && selection.has_actor()
            {
                similarity.highest *= ACTORS_SHARE_OF_SKETCHES;
            }
            estimate_score(memory, terms, similarity, &query.traits)
        };
        // To find a memory's hidden lines takes a query, and hiding lines can only lower its estimate.
        let upper_bounds: Vec<f32> =
            (0..candidates.len()).map(|index| estimate(&self.lookup.matches, index)).collect();
        let size = options.wanted + SHORTLIST_MARGIN;
        let picked = shortlist(candidates, &upper_bounds, size, &options.time_preference, |index| {
            self.hide_lines(candidates[index].key).map(|()| estimate(&self.lookup.matches, index))
        })?;

        let mut matches = Vec::new();
        for &memory in picked {
            self.hide_lines(memory.key)?;
            let uses_vectors = query.traits.vector.is_some() && options.uses_vectors_of(&memory);
            let mut passages = if uses_vectors { store.passages(memory.key)? } else { Vec::new() };
            if let Some(visible) = self.lookup.visible_lines.get(&memory.key) {
                passages.retain(|&(span, _)| visible.has_passage(span));
            }
            let (people, lines_of_named) =
                (store.participants(memory.key)?, store.lines_spoken_by(memory.key, &query.speakers)?);
            let evidence = Evidence { memory, people, passages, lines_of_named };
            matches.extend(Match::new(evidence, &self.lookup.matches, self.lookup.totals, &query.traits));
        }
        Ok(matches)
    }

    /// From now on, only those lines of a memory count that the selection lets through.
    fn hide_lines(&mut self, memory: MemoryKey) -> Result<()> {
        if let Entry::Vacant(entry) = self.lookup.visible_lines.entry(memory)
            && let Some(lines) = self.selection.line_visibility(memory)?
        {
            entry.insert(VisibleLines::new(memory, lines, &mut self.lookup.matches));
        }
        Ok(())
    }
}
