//! Fills a result with the best excerpts. An outdated line is never picked without the one that replaced it.

use std::cmp::Reverse;

use super::candidate::Position;
use super::excerpt::{Excerpt, Place, ShownStatement};
use crate::model::memory::{Line, Memory};

/// A card takes further excerpts while it has no more rows and bytes than this.
const MAX_CARD_ROWS: usize = 14;
const MAX_CARD_BYTES: usize = 1200;

/// A memory in a result, with the lines that are shown of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Card {
    pub memory: Memory,
    /// They are in order. There are none if the memory matches only by its title or its people.
    pub lines: Vec<Line>,
    pub statements: Vec<ShownStatement>,
    /// From 0 to 1. It is `None` in a listing, which has no query.
    pub relevance: Option<f32>,
    pub is_weak: bool,
}

impl Card {
    /// A card that no query has found.
    pub fn listed(memory: Memory, lines: Vec<Line>) -> Self {
        Self { memory, lines, statements: Vec::new(), relevance: None, is_weak: false }
    }

    pub fn has_room_for(&self, excerpt: &Excerpt) -> bool {
        let new = excerpt.lines.iter().filter(|line| self.lines.iter().all(|own| own.number != line.number));
        let bytes: Vec<usize> = self.lines.iter().chain(new).map(|line| line.text.len()).collect();
        self.lines.is_empty()
            || (bytes.len() <= MAX_CARD_ROWS && bytes.iter().sum::<usize>() <= MAX_CARD_BYTES)
    }

    pub fn add(&mut self, excerpt: &Excerpt) {
        let mut whole = excerpt.clone();
        whole.merge(&Excerpt {
            lines: std::mem::take(&mut self.lines),
            statements: std::mem::take(&mut self.statements),
            ..excerpt.clone()
        });
        (self.lines, self.statements) = (whole.lines, whole.statements);
    }

    /// Up to three of the later talks that replace what this card shows, oldest first. The latest is always among them.
    pub fn later(&self) -> Vec<&Place> {
        const MAX_LATER: usize = 3;
        let mut places: Vec<&Place> = self.statements.iter().flat_map(|statement| &statement.later).collect();
        places.retain(|place| place.memory != self.memory.key);
        places.sort_by_key(|place| (place.spoken, place.memory));
        places.dedup_by_key(|place| place.memory);
        places.split_off(places.len().saturating_sub(MAX_LATER))
    }
}

/// Picks from `ranked`, best first, at most `limit` excerpts whose sizes add up to no more than `budget`.
///
/// Excerpts that touch are merged. The latest word on a matter must be ranked before what it has replaced.
pub fn within_budget(
    ranked: &[Excerpt],
    limit: usize,
    budget: usize,
    size: impl Fn(&Excerpt) -> usize,
) -> Vec<Excerpt> {
    let mut picked: Vec<(Excerpt, usize)> = Vec::new();
    for excerpt in ranked {
        let is_shown =
            |place: &Place| excerpt.shows(place) || picked.iter().any(|(each, _)| each.shows(place));
        if !excerpt.latest_words().all(is_shown) {
            continue;
        }
        let (touching, apart): (Vec<_>, Vec<_>) = picked.iter().partition(|(each, _)| each.touches(excerpt));
        let mut merged = excerpt.clone();
        for (each, _) in touching {
            merged.merge(each);
        }
        let merged_size = size(&merged);
        if apart.len() < limit && merged_size + apart.iter().map(|(_, size)| size).sum::<usize>() <= budget {
            let position = picked.iter().position(|(each, _)| each.touches(excerpt)).unwrap_or(picked.len());
            picked.retain(|(each, _)| !each.touches(excerpt));
            picked.insert(position, (merged, merged_size));
        }
    }
    picked.into_iter().map(|(excerpt, _)| excerpt).collect()
}

/// The order in which a packet shows its excerpts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsRanked,
    NewestFirst,
    /// The statements that stand now lead, and the rest follows as it was spoken, so that a change reads as one.
    AsSpoken,
}

impl Order {
    /// Whatever the order is, real talk comes before media, and the time that was asked about before other times.
    pub fn sort(self, excerpts: &mut [Excerpt]) {
        let position = |excerpt: &Excerpt| Position { started: excerpt.time(), key: excerpt.memory.key };
        let leads = |excerpt: &Excerpt| excerpt.statements.iter().any(|statement| !statement.is_replaced());
        match self {
            Self::AsRanked => return,
            Self::NewestFirst => excerpts.sort_by_key(|excerpt| Reverse(position(excerpt))),
            Self::AsSpoken => {
                excerpts.sort_by_key(|excerpt| if leads(excerpt) { None } else { Some(position(excerpt)) })
            }
        }
        excerpts.sort_by_key(|excerpt| (excerpt.memory.is_media, !excerpt.is_preferred, excerpt.is_weak));
    }
}
