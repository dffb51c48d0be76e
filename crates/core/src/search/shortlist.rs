//! Picks the few memories that are worth scoring on their whole vectors.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::candidate::Candidate;
use crate::time::{Millis, Window};

/// A memory may be picked for being new only if its estimate is at least this fraction of the best estimate.
const MIN_FRACTION_OF_BEST_FOR_NEWEST: f32 = 0.6;

/// Which times the caller prefers. A preference adds memories to the shortlist, and never takes any off it.
#[derive(Debug, Clone, Default)]
pub struct TimePreference {
    pub newest: bool,
    pub periods: Vec<Window>,
}

impl TimePreference {
    /// Whether the time from `start` to `end` overlaps one of the periods.
    pub fn covers(&self, start: Millis, end: Millis) -> bool {
        self.periods.iter().any(|period| period.overlaps(start, end))
    }
}

/// A candidate with an estimate of its score. A higher estimate is greater, and then a newer memory.
struct Estimated<'a> {
    estimate: f32,
    memory: &'a Candidate,
    index: usize,
    is_upper_bound: bool,
}

impl Ord for Estimated<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.estimate
            .total_cmp(&other.estimate)
            .then_with(|| self.memory.position().cmp(&other.memory.position()))
    }
}

impl PartialOrd for Estimated<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Estimated<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Estimated<'_> {}

/// Picks the ongoing memories, the `size` with the best estimates, and up to `size` more for each preference.
///
/// `upper_bounds` has the highest estimate that each of the `candidates` can have. `estimate` gives the true one for
/// the candidate at an index. That may be costly, so it is called only for the candidates that reach the top.
pub fn shortlist<'a, E>(
    candidates: &'a [Candidate],
    upper_bounds: &[f32],
    size: usize,
    preference: &TimePreference,
    mut estimate: impl FnMut(usize) -> Result<f32, E>,
) -> Result<Vec<&'a Candidate>, E> {
    let mut picked = Vec::new();
    let mut rest = Vec::with_capacity(candidates.len());
    for (index, (memory, &estimate)) in candidates.iter().zip(upper_bounds).enumerate() {
        if memory.is_ongoing {
            picked.push(memory);
        } else {
            rest.push(Estimated { estimate, memory, index, is_upper_bound: true });
        }
    }

    let mut rest = BinaryHeap::from(rest);
    let mut best = Vec::new();
    while best.len() < size
        && let Some(top) = rest.pop()
    {
        if top.is_upper_bound {
            rest.push(Estimated { estimate: estimate(top.index)?, is_upper_bound: false, ..top });
        } else {
            best.push(top);
        }
    }

    let mut rest = rest.into_vec();
    for window in &preference.periods {
        let mut in_window: Vec<_> =
            rest.extract_if(.., |each| window.overlaps(each.memory.started, each.memory.ended)).collect();
        in_window.sort_unstable_by(|a, b| b.cmp(a));
        picked.extend(in_window.iter().take(size).map(|each| each.memory));
    }
    if preference.newest
        && let Some(top) = best.first()
    {
        rest.retain(|each| each.estimate >= MIN_FRACTION_OF_BEST_FOR_NEWEST * top.estimate);
        rest.sort_unstable_by_key(|each| Reverse(each.memory.position()));
        picked.extend(rest.iter().take(size).map(|each| each.memory));
    }
    picked.extend(best.iter().map(|each| each.memory));
    Ok(picked)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    const UPPER_BOUNDS: [f32; 5] = [0.9, 0.8, 0.7, 0.2, 0.1];

    /// The key of each candidate is its index in [`UPPER_BOUNDS`].
    fn candidates() -> Vec<Candidate> {
        (0..5).map(Candidate::example).collect()
    }

    fn pick_one(
        candidates: &[Candidate],
        preference: TimePreference,
        mut estimate: impl FnMut(usize) -> f32,
    ) -> Vec<i64> {
        let Ok(picked) = shortlist(candidates, &UPPER_BOUNDS, 1, &preference, |index| {
            Ok::<_, Infallible>(estimate(index))
        });
        picked.iter().map(|memory| memory.key.0).collect()
    }

    #[test]
    fn only_candidates_that_reach_the_top_are_estimated() {
        let mut estimated = Vec::new();
        let picked = pick_one(&candidates(), TimePreference::default(), |index| {
            estimated.push(index);
            if index == 0 { 0.0 } else { UPPER_BOUNDS[index] }
        });
        assert_eq!((picked, estimated), (vec![1], vec![0, 1]));
    }

    #[test]
    fn an_ongoing_memory_is_always_picked() {
        let mut candidates = candidates();
        candidates[4].is_ongoing = true;
        assert_eq!(pick_one(&candidates, TimePreference::default(), |index| UPPER_BOUNDS[index]), [4, 0]);
    }

    #[test]
    fn a_preference_adds_to_the_best() {
        let pick = |preference| pick_one(&candidates(), preference, |index| UPPER_BOUNDS[index]);
        assert_eq!(pick(TimePreference { newest: true, periods: Vec::new() }), [2, 0]);
        let periods = vec![Window { from: Some(3000), to: None }];
        assert_eq!(pick(TimePreference { newest: false, periods }), [3, 0]);
    }
}
