//! The limits on the size of a result.

/// No result has more code points.
pub const RESULT_LIMIT: usize = 24_000;
/// The rows of one transcript page have no more code points.
pub const PAGE_LIMIT: usize = 12_000;
/// What the memories of one result may take. The rest is kept for its closing notes and its cursor.
pub(super) const BODY_LIMIT: usize = RESULT_LIMIT - 1000;

/// No result has more bytes either. A Chinese character takes three, and some clients pass on only about 40 kB.
pub(super) const RESULT_BYTES: usize = 36_000;

pub fn fits_in_result(text: &str) -> bool {
    text.len() <= RESULT_BYTES && width(text) <= RESULT_LIMIT
}

/// How much of a result `text` takes up. It is its width, or more where its bytes would reach their limit first.
pub(super) fn weight(text: &str) -> usize {
    width(text).max((text.len() * RESULT_LIMIT).div_ceil(RESULT_BYTES))
}

/// How many code points of `text` are sure to have no more [`weight`] than `budget`.
pub(super) fn width_within(text: &str, budget: usize) -> usize {
    budget.min(budget * RESULT_BYTES / RESULT_LIMIT / most_bytes_per_char(text))
}

pub(super) fn most_bytes_per_char(text: &str) -> usize {
    text.chars().map(char::len_utf8).max().unwrap_or(1)
}

/// The size of `text` as the limits count it, in code points.
pub fn width(text: &str) -> usize {
    text.chars().count()
}

/// Takes `blocks` from the start for as long as their [`weight`] fits in `budget`.
///
/// Each block takes `separator_width` beside its own width. No block after the first that does not fit is made.
pub(super) fn take_fitting(
    blocks: impl IntoIterator<Item = String>,
    separator_width: usize,
    budget: usize,
) -> Vec<String> {
    let mut taken = Vec::new();
    let mut used = 0;
    for block in blocks {
        used += weight(&block) + separator_width;
        if used > budget {
            break;
        }
        taken.push(block);
    }
    taken
}

/// The first `max_chars` code points of `text`, or all of it if it is no longer.
pub(super) fn prefix(text: &str, max_chars: usize) -> &str {
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_taken_up_to_the_first_that_does_not_fit() {
        let blocks = || ["会议", "abc", "d"].map(str::to_owned);
        assert_eq!(take_fitting(blocks(), 1, 9), ["会议", "abc"]);
        assert_eq!(take_fitting(blocks(), 1, 8), ["会议"]);
    }
}
