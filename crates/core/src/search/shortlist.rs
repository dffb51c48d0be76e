//! Picks the few memories that are worth judging on their whole vectors.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::Candidate;
use crate::time::Window;

/// A memory may be picked for being new if it has this share of the best one's promise.
const SHARE_FOR_NEWEST: f32 = 0.6;

/// What the caller cares about besides relevance. It adds to the shortlist, and takes nothing off it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Favour {
    pub newest: bool,
    pub around: Option<Window>,
}

struct Prospect<'a> {
    promise: f32,
    memory: &'a Candidate,
    /// Its place among the hopes, until it has been checked.
    unchecked: Option<usize>,
}

impl Ord for Prospect<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.promise
            .total_cmp(&other.promise)
            .then_with(|| self.memory.position().cmp(&other.memory.position()))
    }
}

impl PartialOrd for Prospect<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Prospect<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Prospect<'_> {}

/// The `size` most promising memories, those that are ongoing, and those favoured.
///
/// Each comes with the most that it can promise. `check` gives what the one at an index really does, at a cost,
/// so it is asked only about those that reach the top.
pub fn shortlist<E>(
    hopes: Vec<(f32, &Candidate)>,
    size: usize,
    favour: Favour,
    mut check: impl FnMut(usize) -> Result<f32, E>,
) -> Result<Vec<&Candidate>, E> {
    let mut picked: Vec<_> =
        hopes.iter().map(|&(_, memory)| memory).filter(|memory| memory.is_ongoing).collect();
    let prospect = |(index, (promise, memory))| Prospect { promise, memory, unchecked: Some(index) };
    let mut rest: BinaryHeap<_> =
        hopes.into_iter().enumerate().map(prospect).filter(|each| !each.memory.is_ongoing).collect();
    let mut best = Vec::new();
    while best.len() < size
        && let Some(top) = rest.pop()
    {
        match top.unchecked {
            Some(index) => rest.push(Prospect { promise: check(index)?, unchecked: None, ..top }),
            None => best.push(top),
        }
    }

    let mut rest = rest.into_vec();
    if let Some(window) = favour.around {
        let mut then: Vec<_> =
            rest.extract_if(.., |each| window.overlaps(each.memory.started, each.memory.ended)).collect();
        then.sort_unstable_by(|a, b| b.cmp(a));
        picked.extend(then.iter().take(size).map(|each| each.memory));
    }
    if let Some(top) = best.first().filter(|_| favour.newest) {
        rest.retain(|each| each.promise >= SHARE_FOR_NEWEST * top.promise);
        rest.sort_unstable_by_key(|each| Reverse(each.memory.position()));
        picked.extend(rest.iter().take(size).map(|each| each.memory));
    }
    picked.extend(best.iter().map(|each| each.memory));
    Ok(picked)
}
