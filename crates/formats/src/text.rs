//! Text files as people save them: UTF-8 or UTF-16, with or without a byte order mark, and any line ending.

use std::io::{BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

pub(crate) const NOT_UTF8: &str = "it is not UTF-8 text; save the file as UTF-8";

/// Every format here opens with ASCII, whose zero bytes show UTF-16 even without a mark.
fn utf16_of(head: &[u8]) -> Option<&'static Encoding> {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    match head {
        [0xff, 0xfe, a, 0, ..] if is_plain(a) => Some(UTF_16LE),
        [0xfe, 0xff, 0, a, ..] if is_plain(a) => Some(UTF_16BE),
        [a, 0, b, 0, c, 0, ..] if [a, b, c].into_iter().all(is_plain) => Some(UTF_16LE),
        [0, a, 0, b, 0, c, ..] if [a, b, c].into_iter().all(is_plain) => Some(UTF_16BE),
        _ => None,
    }
}

/// Whether a file that starts with `head` is text, whatever its name says.
pub fn is_text(head: &[u8]) -> bool {
    utf16_of(head).is_some() || !(head.starts_with(b"RIFF") || head.contains(&0))
}

pub(crate) fn lossy(head: &[u8]) -> String {
    utf16_of(head).unwrap_or(UTF_8).decode(head).0.into_owned()
}

/// The file as UTF-8. Bytes that are not valid come through as they are, for the caller to report.
pub(crate) fn decoded(file: impl Read) -> Result<impl BufRead> {
    let mut file = BufReader::new(file);
    let encoding = utf16_of(file.fill_buf()?);
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(BufReader::new(decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(file)))
}

/// All of the file, with every line ending as `\n`.
pub(crate) fn whole(file: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(file)?.read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::at_line(valid.split(|&byte| byte == b'\n').count(), NOT_UTF8)
    })?;
    // A file that was converted twice has CR CR LF. Some editors leave a Ctrl-Z at the end.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    Ok(text.trim_end_matches('\u{1a}').to_owned())
}
