//! Makes untrusted text safe inside a result, so that it can forge no tag, row or mark.

use jiff::tz::TimeZone;

use super::size::{prefix, width};
use crate::model::memory::{Line, MAX_NAME_CHARS, ME, Memory, OTHERS};
use crate::text::{is_colon, is_unsafe_to_show, label_colons};
use crate::time::{Millis, clock_time};

/// Ends a text that was cut to fit.
pub(super) const CUT: &str = "… (cut)";

/// The comma, and the characters that a reader would take for one in a list of names.
const COMMAS: [char; 4] = [',', '，', '﹐', '‚'];

fn push_escaped(out: &mut String, c: char) {
    match c {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        // Each becomes exactly one space, so that offsets in code points still hold. A tab does no harm here.
        c if c != '\t' && is_unsafe_to_show(c) => out.push(' '),
        c => out.push(c),
    }
}

/// Escapes `text`. A character for which `is_special` holds, given its byte offset, becomes a numeric entity.
pub(super) fn escape_with(text: &str, is_special: impl Fn(usize, char) -> bool) -> String {
    let mut out = String::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        if is_special(offset, c) {
            out.push_str(&format!("&#{};", u32::from(c)));
        } else {
            push_escaped(&mut out, c);
        }
    }
    out
}

/// Escapes text that stands between tags.
pub(crate) fn escape(text: &str) -> String {
    escape_with(text, |_, _| false)
}

/// Escapes text that stands inside a quoted attribute.
pub fn attribute(text: &str) -> String {
    escape(text).replace('"', "&quot;")
}

/// Writes ` name="value"` for each attribute that has a value.
pub(super) fn attributes<'a>(pairs: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let mut out = String::new();
    for (name, value) in pairs {
        if let Some(value) = value {
            out += &format!(" {name}=\"{}\"", attribute(value));
        }
    }
    out
}

/// Escapes a name that stands as a mark or in a list, where a colon or a comma would seem to end it.
pub(crate) fn escape_name(name: &str) -> String {
    escape_with(name, |_, c| is_colon(c) || COMMAS.contains(&c))
}

/// Escapes the words of a row in `memory`. Where they begin like a mark, the colon is escaped too.
pub(super) fn escape_speech(text: &str, memory: &Memory) -> String {
    let colons = match &memory.shared_by {
        None => label_colons(text, &[ME, OTHERS]),
        Some(sharer) => label_colons(text, &[ME, OTHERS, sharer, &memory.owner_label()]),
    };
    escape_with(text, |offset, _| colons.binary_search(&offset).is_ok())
}

/// The start of a text that fits in a limit.
pub(super) struct Fitted<'a> {
    /// That start as it is stored.
    pub source: &'a str,
    pub escaped: String,
}

/// Escapes as much of `text` as fits in `limit`. Whole characters are taken, so no entity is cut in two.
pub(super) fn fit(text: &str, limit: usize, escape: impl Fn(&str) -> String) -> Fitted<'_> {
    // Escaping never shortens a text, so nothing beyond this can fit.
    let longest = prefix(text, limit);
    let escaped = escape(longest);
    if width(&escaped) <= limit {
        return Fitted { source: longest, escaped };
    }
    let starts: Vec<&str> = longest.char_indices().map(|(end, _)| &longest[..end]).collect();
    // The first of them is empty, and so it always fits.
    let source = starts[starts.partition_point(|start| width(&escape(start)) <= limit) - 1];
    Fitted { source, escaped: escape(source) }
}

/// Escapes `text` within `limit`, and ends it with [`CUT`] if it does not fit whole.
pub(super) fn clip(text: &str, limit: usize, escape: impl Fn(&str) -> String) -> String {
    let fitted = fit(text, limit, &escape);
    if fitted.source.len() == text.len() {
        return fitted.escaped;
    }
    fit(text, limit.saturating_sub(width(CUT)), escape).escaped + CUT
}

/// Whether [`clip`] has cut any line of `text`.
pub(super) fn has_cut_line(text: &str) -> bool {
    text.lines().any(|line| line.ends_with(CUT))
}

/// `Me: `, `Others: ` or the sharer's name with a colon. It is empty for an unknown speaker.
fn mark(line: &Line, memory: &Memory) -> String {
    match line.label(&memory.owner_label()) {
        Some(label) => format!("{}: ", escape_name(label)),
        None => String::new(),
    }
}

/// What stands before the words in a row with a number, such as `[12, 09:03:44] Me: `.
pub(super) fn numbered_row_start(line: &Line, memory: &Memory, zone: &TimeZone) -> String {
    format!("[{}, {}] {}", line.number, clock_time(line.start, zone), mark(line, memory))
}

/// The tag with which the agent tools name a line's speaker, or nothing. Speech cannot forge a tag.
pub(super) fn person_tag(line: &Line) -> String {
    match line.other_person() {
        Some(name) => format!(" <person name=\"{}\"/>", clip(name, MAX_NAME_CHARS, attribute)),
        None => String::new(),
    }
}

/// A [`row`] that also names its speaker.
pub(super) fn named_row(line: &Line, words_limit: usize, memory: &Memory, zone: &TimeZone) -> String {
    let words = clip_speech(&line.text, words_limit, memory);
    format!("[{}] {}{words}{}\n", clock_time(line.start, zone), mark(line, memory), person_tag(line))
}

/// Escapes the words of a row within `limit`.
pub(super) fn clip_speech(text: &str, limit: usize, memory: &Memory) -> String {
    clip(text, limit, |text| escape_speech(text, memory))
}

/// A row without a number, such as `[09:03:44] Me: Hello.` Its words take at most `words_limit`.
pub(super) fn row(line: &Line, words_limit: usize, memory: &Memory, zone: &TimeZone) -> String {
    let words = clip_speech(&line.text, words_limit, memory);
    format!("[{}] {}{words}\n", clock_time(line.start, zone), mark(line, memory))
}

/// A row for words that have neither a number nor a mark yet.
pub(super) fn pending_row(
    start: Millis,
    text: &str,
    words_limit: usize,
    memory: &Memory,
    zone: &TimeZone,
) -> String {
    format!("[{}] {}\n", clock_time(start, zone), clip_speech(text, words_limit, memory))
}

/// Earmark's own note on a result. Speech cannot forge one, since speech cannot hold a tag.
pub fn note(text: &str) -> String {
    format!("<note>{}</note>\n", escape(text))
}

/// The tag that gives the cursor of the next page.
pub(super) fn continuation(cursor: &str) -> String {
    format!("<continuation next_cursor=\"{cursor}\"/>\n")
}

/// Joins the blocks of a result, each of which ends with a line break, with an empty line between them.
pub(super) fn join_blocks(blocks: &[String]) -> String {
    blocks.join("\n").trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::recording;

    #[test]
    fn a_cut_never_splits_an_entity() {
        assert_eq!(fit("a&b", 5, escape).escaped, "a");
        assert_eq!(fit("a&b", 6, escape).escaped, "a&amp;");
        assert_eq!(fit("&", 0, escape).escaped, "");
        assert_eq!(clip("a&b", 7, escape), "a&amp;b");
        assert_eq!(clip("abc&defghijk", 12, escape), "abc… (cut)");
    }

    #[test]
    fn a_character_that_breaks_or_reorders_a_row_becomes_one_space() {
        assert_eq!(escape("a\nb\u{202e}c\u{2066}d\u{1b}e\u{2028}f\tg"), "a b c d e f\tg");
    }

    #[test]
    fn words_that_begin_like_a_mark_have_the_colon_escaped() {
        let own = recording("Title");
        assert_eq!(escape_speech("Me: yes: no", &own), "Me&#58; yes: no");
        assert_eq!(escape_speech("\u{41c}e: yes", &own), "\u{41c}e&#58; yes");
        assert_eq!(escape_speech("\u{39f}thers：yes", &own), "\u{39f}thers&#65306;yes");
        assert_eq!(escape_speech("Kim: yes", &own), "Kim: yes");
        let shared = Memory { shared_by: Some("Kim".to_owned()), ..own };
        assert_eq!(escape_speech("K\u{456}m: yes", &shared), "K\u{456}m&#58; yes");
    }

    #[test]
    fn a_name_cannot_end_a_mark_or_start_another_name() {
        assert_eq!(escape_name("Me：Ana，Me, x"), "Me&#65306;Ana&#65292;Me&#44; x");
    }
}
