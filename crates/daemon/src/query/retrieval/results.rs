//! The one place in which matches become excerpts and cards. It follows each matter to its latest word.

use std::collections::HashSet;

use earmark_core::commitments::Tracked;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::model::statement::Statement;
use earmark_core::reading::takes_a_number_from;
use earmark_core::search::excerpt::{Excerpt, Place, ShownStatement, lines_to_show};
use earmark_core::search::picking::Card;
use earmark_core::search::{Match, Request, ScoredPassage, key_lines};
use earmark_core::text::{QueryTerm, focus};
use earmark_store::{Reader, Selection};

use super::search::Search;
use crate::runtime::error::Result;

/// A request without a subject reads whole memories, so it goes back at most this many.
pub(in crate::query) const MAX_READ_WITHOUT_SUBJECT: usize = 200;
/// A longer line is cut to this. It is several sentences, which is enough to judge whether the line answers.
const MAX_LINE_CHARS: usize = 400;
/// A passage has only a few lines, unless they are very short.
const MAX_PASSAGE_LINES: usize = 60;
/// The lines between two that a statement cites are shown too, if there are no more than this.
const MAX_LINES_FILLED_IN: u32 = 1;

/// A memory that a request has found, with its excerpts, best first.
pub(in crate::query) struct Found {
    /// It has no lines yet.
    pub card: Card,
    pub excerpts: Vec<Excerpt>,
}

impl Found {
    pub fn listed(memory: Memory, excerpts: Vec<Excerpt>) -> Self {
        Self { card: Card::listed(memory, Vec::new()), excerpts }
    }
}

#[derive(Clone, Copy)]
pub(in crate::query) struct Results<'a> {
    pub store: &'a Reader<'a>,
    /// It decides which memories and lines may be shown.
    pub selection: &'a Selection<'a>,
    /// How many parts of a note make an excerpt. Each holds about 400 bytes.
    pub note_parts: u32,
}

impl Results<'_> {
    /// The excerpts of a match's passages that have at least `min_score`.
    pub fn of_match(&self, search: &Search, matched: &Match, min_score: f32) -> Result<Option<Found>> {
        let Some(memory) = self.selection.memory(matched.memory.key)? else { return Ok(None) };
        let mut excerpts = Vec::new();
        if memory.is_note() {
            let best = matched.passages.first().map_or(1, |passage| passage.span.first);
            let first = best
                .saturating_sub((self.note_parts - 1) / 2)
                .min((memory.total + 1).saturating_sub(self.note_parts));
            let parts = self.selection.lines_from(memory.key, first, self.note_parts as usize)?;
            excerpts.extend(
                Excerpt::new(&memory, parts, matched.score)
                    .map(|excerpt| Excerpt { is_weak: !matched.is_sure, ..excerpt }),
            );
        } else {
            let statements = self.store.statements(memory.key)?;
            let (with_words, terms) = (search.lines_with_words(memory.key), search.terms());
            for passage in matched.passages.iter().take_while(|passage| passage.score >= min_score) {
                let Some(mut excerpt) = self.of_passage(&memory, passage, &statements, &with_words)? else {
                    continue;
                };
                shorten_lines(&mut excerpt.lines, &terms);
                excerpt.is_weak = !(matched.is_sure && (passage.is_sure || excerpts.is_empty()));
                excerpts.push(self.labelled(excerpt, &statements)?);
            }
        }
        let card = Card {
            relevance: Some(matched.relevance()),
            is_weak: !matched.is_sure,
            ..Card::listed(memory, Vec::new())
        };
        Ok(Some(Found { card, excerpts }))
    }

    fn of_passage(
        &self,
        memory: &Memory,
        passage: &ScoredPassage,
        statements: &[Statement],
        with_words: &[u32],
    ) -> Result<Option<Excerpt>> {
        let span = passage.span;
        let mut on_line = statements.iter().filter(|statement| statement.first_line() == span.first);
        let excerpt = match span.statement() {
            Some(place) => on_line
                .nth(place)
                .map(|statement| self.of_statement(memory, statement))
                .transpose()?
                .flatten(),
            None => {
                let has_words = |line: &Line| with_words.binary_search(&line.number).is_ok();
                let mut excerpt = self.around(memory, span.first, span.last, has_words)?;
                // Without vectors, a statement is found only through the line with which its words are indexed.
                for statement in on_line.filter(|_| !passage.has_vector()) {
                    if let (Some(excerpt), Some(cited)) =
                        (&mut excerpt, self.of_statement(memory, statement)?)
                    {
                        excerpt.merge(&cited);
                    }
                }
                excerpt
            }
        };
        Ok(excerpt.map(|excerpt| Excerpt { score: passage.score, ..excerpt }))
    }

    /// The lines from `first` to `last`, so that a question stays with its answer.
    fn around(
        &self,
        memory: &Memory,
        first: u32,
        last: u32,
        has_words: impl Fn(&Line) -> bool,
    ) -> Result<Option<Excerpt>> {
        let count = MAX_PASSAGE_LINES.min((last - first) as usize + 3);
        let mut lines = self.selection.lines_from(memory.key, first - 1, count)?;
        lines.retain(|line| line.number <= last + 1);
        Ok(Excerpt::new(memory, lines_to_show(lines, first..=last, has_words), 0.0))
    }

    /// The lines that a statement cites. It is `None` if the statement is rejected, or any of them may not be shown.
    pub fn of_statement(&self, memory: &Memory, statement: &Statement) -> Result<Option<Excerpt>> {
        let Some(shown) = self.shown(statement)? else { return Ok(None) };
        let mut lines: Vec<Line> = Vec::new();
        for &number in &statement.lines {
            let previous = lines.last().map_or(number, |line| line.number + 1);
            for between in (previous..number).filter(|_| number - previous <= MAX_LINES_FILLED_IN) {
                lines.extend(self.selection.line(memory.key, between)?);
            }
            let Some(line) = self.selection.line(memory.key, number)? else { return Ok(None) };
            lines.push(line);
        }
        shorten_lines(&mut lines, &[]);
        Ok(Excerpt::new(memory, lines, 0.0).map(|excerpt| Excerpt { statements: vec![shown], ..excerpt }))
    }

    /// A statement with its place in its matter, as that was at the moment that the filter looks from.
    fn shown(&self, statement: &Statement) -> Result<Option<ShownStatement>> {
        let mut places = Vec::new();
        for each in self.store.statements_on(&statement.matter_id)? {
            if self
                .selection
                .existed(each.place.memory, each.statement.lines.last().copied().unwrap_or_default())?
            {
                places.push(each.place);
            }
        }
        let Some(own) = places.iter().position(|place| place.statement_id == statement.id) else {
            return Ok(None);
        };
        let Statement { id, text, matter, lines, .. } = statement.clone();
        let later = places.split_off(own + 1);
        Ok(Some(ShownStatement {
            id,
            text,
            matter,
            lines,
            replaces: own.checked_sub(1).map(|before| places[before].clone()),
            later,
        }))
    }

    /// Adds to an excerpt each of its memory's `statements` that cites one of its lines and has been replaced.
    fn labelled(&self, mut excerpt: Excerpt, statements: &[Statement]) -> Result<Excerpt> {
        for statement in statements {
            if excerpt.lines.iter().any(|line| statement.lines.contains(&line.number))
                && let Some(shown) = self.shown(statement)?.filter(ShownStatement::is_replaced)
            {
                excerpt.add_statement(shown);
            }
        }
        Ok(excerpt)
    }

    /// The same for an excerpt that no search has made.
    pub fn with_labels(&self, excerpt: Excerpt) -> Result<Excerpt> {
        let statements = self.store.statements(excerpt.memory.key)?;
        self.labelled(excerpt, &statements)
    }

    /// Up to `limit` excerpts of a recording, around the lines that settle or promise something.
    pub fn of_key_lines(&self, memory: &Memory, request: &Request, limit: usize) -> Result<Vec<Excerpt>> {
        let mut excerpts = Vec::new();
        for number in key_lines(request, &self.store.all_lines(memory.key)?) {
            if excerpts.len() == limit {
                break;
            }
            if let Some(mut excerpt) =
                self.around(memory, number, number, |_| false)?.or(self.of_lines(memory, [number])?)
            {
                shorten_lines(&mut excerpt.lines, &[]);
                excerpts.push(self.with_labels(excerpt)?);
            }
        }
        Ok(excerpts)
    }

    /// One excerpt for each commitment, with the request that it accepts. Those of one memory stand together.
    pub fn of_commitments(&self, commitments: &[Tracked]) -> Result<Vec<Found>> {
        let mut found: Vec<Found> = Vec::new();
        for Tracked { stored, made_in, .. } in commitments {
            let Some(memory) = self.selection.memory(made_in.memory)? else { continue };
            let excerpt =
                self.of_lines(&memory, stored.request.iter().map(|quote| quote.line).chain([stored.line]))?;
            match found.iter_mut().find(|each| each.card.memory.key == memory.key) {
                Some(same) => same.excerpts.extend(excerpt),
                None => found.push(Found::listed(memory, Vec::from_iter(excerpt))),
            }
        }
        Ok(found)
    }

    fn of_lines(&self, memory: &Memory, numbers: impl IntoIterator<Item = u32>) -> Result<Option<Excerpt>> {
        let mut lines = Vec::new();
        for number in numbers {
            lines.extend(self.selection.line(memory.key, number)?);
        }
        shorten_lines(&mut lines, &[]);
        Ok(Excerpt::new(memory, lines, 0.0))
    }

    /// The lines of the statement at `place`, if the selection has them.
    pub fn at(&self, place: &Place) -> Result<Option<Excerpt>> {
        let (Some(memory), Some(placed)) =
            (self.selection.memory(place.memory)?, self.store.statement(&place.statement_id)?)
        else {
            return Ok(None);
        };
        if self.selection.among([memory.key]).count()? == 0 {
            return Ok(None);
        }
        self.of_statement(&memory, &placed.statement)
    }

    /// The latest word on each matter in which `excerpt` is outdated, and then `excerpt` itself.
    pub fn after_latest_words(&self, excerpt: &Excerpt) -> Result<Vec<Excerpt>> {
        let mut excerpts = vec![excerpt.clone()];
        let mut followed = HashSet::new();
        let mut index = 0;
        // The lines of a latest word may be outdated in another matter.
        while let Some(current) = excerpts.get(index).cloned() {
            for place in current.latest_words().filter(|place| followed.insert(place.statement_id.clone())) {
                let Some(latest) = self.at(place)? else { continue };
                let source = self.source_of_number(&latest)?.filter(|source| !source.touches(&current));
                for each in source.into_iter().chain([latest]) {
                    excerpts.push(self.with_labels(each.in_place_of(excerpt))?);
                }
            }
            index += 1;
        }
        excerpts.reverse();
        Ok(excerpts)
    }

    /// What the statement of `latest` has replaced, if it takes a number from there. "The same price" is no evidence
    /// without the line that has the price.
    fn source_of_number(&self, latest: &Excerpt) -> Result<Option<Excerpt>> {
        let statement = &latest.statements[0];
        let Some(place) = &statement.replaces else { return Ok(None) };
        let lends = |earlier: &Excerpt| {
            takes_a_number_from(&earlier.statements[0].text, &statement.text, &latest.lines)
        };
        Ok(self.at(place)?.filter(lends))
    }

    /// [`Self::after_latest_words`], and then what the first of those has replaced. A change often says only what is
    /// new, such as the hour of an appointment and not its day.
    pub fn with_history(&self, excerpt: &Excerpt) -> Result<Vec<Excerpt>> {
        let mut excerpts = self.after_latest_words(excerpt)?;
        let standing =
            excerpts.iter().flat_map(|each| &each.statements).find(|statement| !statement.is_replaced());
        if let Some(place) = standing.and_then(|statement| statement.replaces.as_ref())
            && let Some(earlier) = self.at(place)?
        {
            excerpts.extend(self.after_latest_words(&self.with_labels(earlier.in_place_of(excerpt))?)?);
        }
        Ok(excerpts)
    }

    /// A card for each of `found`, as it is. A row that is outdated is labelled so.
    pub fn cards(found: Vec<Found>) -> Vec<Card> {
        let filled = |Found { mut card, excerpts }| {
            for excerpt in &excerpts {
                if card.has_room_for(excerpt) {
                    card.add(excerpt);
                }
            }
            card
        };
        found.into_iter().map(filled).collect()
    }

    /// Up to `limit` cards, in which the latest word on a matter comes before what it has replaced. An outdated row is
    /// left out if there is no room for its latest word. The memories that are `already_shown` get no card.
    pub fn cards_with_latest_words(
        &self,
        found: &[Found],
        limit: usize,
        already_shown: &[MemoryKey],
    ) -> Result<Vec<Card>> {
        let mut cards: Vec<Card> = Vec::new();
        // Adds the excerpts in order, for as long as each has a card or may get one. A new card is made like `model`.
        let add = |cards: &mut Vec<Card>, excerpts: Vec<Excerpt>, model: &Card, limit: usize| {
            for excerpt in excerpts.iter().filter(|excerpt| !already_shown.contains(&excerpt.memory.key)) {
                let index = cards
                    .iter()
                    .position(|card| card.memory.key == excerpt.memory.key)
                    .unwrap_or(cards.len());
                if index == cards.len() && cards.len() < limit {
                    cards.push(Card { memory: excerpt.memory.clone(), ..model.clone() });
                }
                let Some(card) = cards.get_mut(index) else { break };
                card.add(excerpt);
            }
        };
        for (rank, Found { card, excerpts }) in found.iter().enumerate() {
            match excerpts.first() {
                Some(best) if rank == 0 => add(&mut cards, self.with_history(best)?, card, limit),
                Some(best) => add(&mut cards, self.after_latest_words(best)?, card, limit),
                None if cards.len() < limit && cards.iter().all(|own| own.memory.key != card.memory.key) => {
                    cards.push(card.clone())
                }
                None => {}
            }
        }
        for Found { card, excerpts } in found {
            for excerpt in excerpts.iter().skip(1) {
                if cards.iter().any(|own| own.memory.key == card.memory.key && own.has_room_for(excerpt)) {
                    add(&mut cards, self.after_latest_words(excerpt)?, card, 0);
                }
            }
        }
        Ok(cards)
    }
}

/// Cuts each long line so that it starts at the sentence that has most of `terms`.
pub(in crate::query) fn shorten_lines(lines: &mut [Line], terms: &[QueryTerm]) {
    for line in lines {
        line.text = focus(&line.text, terms, MAX_LINE_CHARS);
    }
}
