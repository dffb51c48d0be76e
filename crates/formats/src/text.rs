//! Text files as people save them: UTF-8, or UTF-16 with a byte order mark, and with any line ending.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use earmark_core::limits::{MAX_SUBTITLE_ROWS, MAX_SUBTITLES_BYTES};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

use crate::error::{Error, Result};
use crate::limits::{SPLIT_THE_FILE, too_large};

pub(crate) const NOT_UTF8: &str = "it is not UTF-8 text; save the file as UTF-8";
/// Files that were joined with `cat` have this in their middle.
pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';
/// Some editors leave this Ctrl-Z at the end of a file.
const END_OF_FILE_MARK: char = '\u{1a}';

/// The bytes as UTF-8. Those that are not valid come through as they are, for the caller to report.
pub fn as_utf8(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// The start of a file, which may end inside a character, as text.
pub(crate) fn decode_lossily(head: &[u8]) -> String {
    encoding_rs::UTF_8.decode(head).0.into_owned()
}

/// Whether a file that starts with `head` is text, whatever its name says.
pub(crate) fn is_text(head: &[u8]) -> bool {
    // A short audio file of these kinds may have no zero byte.
    let is_audio = head.starts_with(b"RIFF") || head.starts_with(b"#!AMR");
    !is_audio && !decode_lossily(head).contains('\0')
}

/// All of the file, with every line ending as `\n`, and without the marks that editors add.
///
/// The caller has checked its size.
pub(crate) fn read_whole(file: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    as_utf8(file).read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::at_line(valid.split(|&byte| byte == b'\n').count(), NOT_UTF8)
    })?;
    // A file that was converted twice has CR CR LF.
    static LINE_ENDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\r\r?\n|\r"));
    Ok(LINE_ENDING.replace_all(text.trim_end_matches(END_OF_FILE_MARK), "\n").replace(BYTE_ORDER_MARK, ""))
}

/// All of a transcript whose format cannot be read a memory at a time.
pub(crate) fn read_transcript(mut file: impl Read + Seek) -> Result<String> {
    if file.seek(SeekFrom::End(0))? > MAX_SUBTITLES_BYTES {
        return Err(too_large(
            "one file of subtitles or one transcript",
            MAX_SUBTITLES_BYTES,
            SPLIT_THE_FILE,
        ));
    }
    file.rewind()?;
    let text = read_whole(file)?;
    if let Some((number, _)) = rows(&text).nth(MAX_SUBTITLE_ROWS) {
        let problem = format!("the file is over the limit of {MAX_SUBTITLE_ROWS} rows; {SPLIT_THE_FILE}");
        return Err(Error::at_line(number, problem));
    }
    Ok(text)
}

/// `text` without what copying from a document or a terminal adds: spaces that do not break, and colour codes.
pub(crate) fn without_layout(text: &str) -> String {
    without_colours(text).replace('\u{a0}', " ")
}

pub(crate) fn without_colours(text: &str) -> Cow<'_, str> {
    static COLOUR_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
    COLOUR_CODE.replace_all(text, "")
}

/// The lines of `text` that are not blank, trimmed, and each with its number.
pub(crate) fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, row)| !row.is_empty())
}

/// Compiles one of this crate's own regular expressions.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("every pattern is compiled by a test")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_and_the_marks_of_editors_are_tidied() {
        assert_eq!(read_whole("😀\r\r\n\u{feff}b\rc\r\n\u{1a}".as_bytes()).unwrap(), "😀\nb\nc\n");
    }

    #[test]
    fn another_encoding_is_named_by_its_line() {
        let file = ["line\n".repeat(20_000).as_bytes(), b"caf\xe9"].concat();
        assert_eq!(read_whole(&file[..]), Err(Error::at_line(20_001, NOT_UTF8)));
    }
}
