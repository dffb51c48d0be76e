//! A choice of lines by their numbers, such as 1-4 and 8-11.

use std::ops::RangeInclusive;

use super::line::{Line, MAX_LINE_NUMBER};

/// Its ranges are in order, and no two of them touch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineSet(Vec<RangeInclusive<u32>>);

impl LineSet {
    /// The ranges may be in any order, and may overlap.
    pub fn new(mut ranges: Vec<RangeInclusive<u32>>) -> Self {
        ranges.sort_by_key(|range| *range.start());
        let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if *range.start() <= last.end().saturating_add(1) => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => merged.push(range),
            }
        }
        Self(merged)
    }

    pub fn of(lines: &[Line]) -> Self {
        Self::new(lines.iter().map(|line| line.number..=line.number).collect())
    }

    /// Every line that a memory has or will have.
    pub fn all() -> Self {
        Self(vec![1..=MAX_LINE_NUMBER])
    }

    pub fn ranges(&self) -> &[RangeInclusive<u32>] {
        &self.0
    }

    pub fn contains(&self, number: u32) -> bool {
        self.range_with(number).is_some()
    }

    pub fn overlaps(&self, numbers: RangeInclusive<u32>) -> bool {
        let next = self.0.get(self.0.partition_point(|range| range.end() < numbers.start()));
        next.is_some_and(|range| range.start() <= numbers.end())
    }

    /// Whether it has the two lines on both sides of the pause that follows line `number`.
    pub fn surrounds_pause_after(&self, number: u32) -> bool {
        self.range_with(number).is_some_and(|range| number < *range.end())
    }

    fn range_with(&self, number: u32) -> Option<&RangeInclusive<u32>> {
        let range = self.0.get(self.0.partition_point(|range| *range.end() < number))?;
        if range.contains(&number) { Some(range) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_sorted_and_joined() {
        let set = LineSet::new(vec![8..=11, 3..=4, 1..=2, 9..=10]);
        assert_eq!(set.ranges(), [1..=4, 8..=11]);
        assert_eq!(
            Vec::from_iter((0..13).filter(|&number| set.contains(number))),
            [1, 2, 3, 4, 8, 9, 10, 11]
        );
        assert!(set.surrounds_pause_after(2) && !set.surrounds_pause_after(4));
    }
}
