//! Turns the flag `--lines` into the fields of a request.

use earmark_api::LineRange;

use crate::cli::values::LineList;

pub fn all_ranges(lines: Option<LineList>) -> Vec<LineRange> {
    lines
        .unwrap_or_default()
        .0
        .into_iter()
        .map(|range| LineRange { first: range.first, last: range.last })
        .collect()
}
