//! Compares a record in a file with the stored memory that it may be a copy of.

use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::device;
use earmark_core::model::memory::{Line, Memory, owner_label};
use earmark_core::model::record::Record;
use earmark_core::model::tags::Tags;

/// How a record differs from a stored memory, from the least to the most. What it leaves out is not compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    None,
    /// The stored title or summary differs, and was probably written here after the file was.
    CaptionChangedHere,
    /// The file has another title or summary, and nothing else differs.
    CaptionChangedInFile,
    Content,
}

/// Compares `record` with `memory` and its `lines`.
///
/// If the user has split the memory, or edited its people or tags, those count only when `overwrites_edits` is set.
pub(super) fn compare(
    record: &Record,
    memory: &Memory,
    lines: &[Line],
    overwrites_edits: bool,
) -> Difference {
    let is_split = lines.len() > memory.line_count as usize;
    let ignores_edits = (memory.is_edited || is_split) && !overwrites_edits;
    let has_same_tags = record.tags == Tags::default() || record.tags == memory.tags;
    let has_same_content = has_same_words(record, memory, lines)
        && has_same_speakers(record, lines)
        && record.shared_by == memory.shared_by
        && record.note == memory.note
        && (ignores_edits
            || (record.people == memory.people && has_same_tags && record.is_media == memory.is_media));
    if !has_same_content {
        return Difference::Content;
    }
    match &memory.digest {
        Some(stored) => compare_captions(record, stored).into_iter().max().unwrap_or(Difference::None),
        None if record.title.is_none() && record.summary.is_none() => Difference::None,
        None => Difference::Content,
    }
}

/// Whether `memory` is the user's own, and has the record's words with other marks or names.
pub(super) fn differs_only_in_speakers(record: &Record, memory: &Memory, lines: &[Line]) -> bool {
    memory.shared_by.is_none()
        && memory.is_finished()
        && has_same_words(record, memory, lines)
        && !has_same_speakers(record, lines)
}

fn has_same_words(record: &Record, memory: &Memory, lines: &[Line]) -> bool {
    // Subtitles have no time of their own, so they are the same wherever they are put.
    let is_movable = record.device.as_deref().is_some_and(device::is_subtitles);
    let shift = memory.started - record.started;
    let is_same = |(given, stored): (&Line, &Line)| {
        (given.number, given.start + shift, given.end + shift, &given.text)
            == (stored.number, stored.start, stored.end, &stored.text)
    };
    (shift == 0 || is_movable)
        && record.lines.len() == lines.len()
        && record.lines.iter().zip(lines).all(is_same)
}

fn has_same_speakers(record: &Record, lines: &[Line]) -> bool {
    record.lines.iter().zip(lines).all(|(given, stored)| {
        given.mark == stored.mark && (given.person.is_none() || given.person == stored.person)
    })
}

/// The differences of the title and of the summary.
fn compare_captions(record: &Record, stored: &Digest) -> [Difference; 2] {
    let picked = || Digest::of(&record.lines, &owner_label(record.shared_by.as_deref()));
    [
        compare_caption(record.title.as_ref(), &stored.title, || picked().title),
        compare_caption(record.summary.as_ref(), &stored.summary, || picked().summary),
    ]
}

/// `picked` gives what Earmark would pick from the record's lines.
fn compare_caption(
    given: Option<&Caption>,
    stored: &Caption,
    picked: impl FnOnce() -> Caption,
) -> Difference {
    let Some(given) = given else { return Difference::None };
    // The origin alone does not show that a caption was picked: whoever edits an export leaves the origin as it is.
    if given.text == stored.text || (given.origin == Origin::Lines && given.text == picked().text) {
        Difference::None
    } else if precedence(stored.origin) > precedence(given.origin) {
        Difference::CaptionChangedHere
    } else {
        Difference::CaptionChangedInFile
    }
}

/// While a memory's lines stay the same, Earmark replaces a caption only by one of higher precedence.
fn precedence(origin: Origin) -> u8 {
    match origin {
        Origin::Lines => 0,
        Origin::Endpoint => 1,
        Origin::Calendar => 2,
        Origin::Import => 3,
        Origin::User => 4,
    }
}

/// The `stored` digest, with the record's title and summary where those differ from it.
pub(super) fn with_captions_of(record: &Record, stored: &Digest) -> Digest {
    let choose = |given: &Option<Caption>, stored: &Caption, difference| match given {
        Some(given) if difference != Difference::None => {
            // The user asked for this text, so Earmark must not take it for its own and write over it.
            let origin = if given.origin.is_derived() { Origin::Import } else { given.origin };
            Caption { text: given.text.clone(), origin }
        }
        _ => stored.clone(),
    };
    let [title_difference, summary_difference] = compare_captions(record, stored);
    Digest {
        title: choose(&record.title, &stored.title, title_difference),
        summary: choose(&record.summary, &stored.summary, summary_difference),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caption_has_changed_in_the_file_unless_the_stored_one_can_have_replaced_it() {
        let caption = |text: &str, origin| Caption { text: text.to_owned(), origin };
        for (given_text, given_origin, stored_origin, expected) in [
            ("stored", Origin::Import, Origin::Lines, Difference::None),
            ("picked", Origin::Lines, Origin::Endpoint, Difference::None),
            ("picked", Origin::Lines, Origin::User, Difference::None),
            ("other", Origin::Import, Origin::User, Difference::CaptionChangedHere),
            ("other", Origin::Endpoint, Origin::User, Difference::CaptionChangedHere),
            ("other", Origin::Lines, Origin::Lines, Difference::CaptionChangedInFile),
            ("other", Origin::Import, Origin::Endpoint, Difference::CaptionChangedInFile),
            ("other", Origin::User, Origin::User, Difference::CaptionChangedInFile),
        ] {
            let (given, stored) = (caption(given_text, given_origin), caption("stored", stored_origin));
            let found = compare_caption(Some(&given), &stored, || caption("picked", Origin::Lines));
            assert_eq!(found, expected, "{given:?} against {stored_origin:?}");
        }
    }
}
