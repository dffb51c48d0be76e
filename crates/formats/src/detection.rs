//! Tells a file's format by its content.

use std::io::{Read, Seek};

use crate::error::{Error, Result};
use crate::json::{self, Keys, Layout};
use crate::{bee, limitless, subtitles, text, timed_json, timed_text};

/// This much of a file's start is enough to tell any format that is not JSON.
const HEAD_BYTES: u64 = 1 << 16;
/// Each of these keys settles the format. Other keys are so common that a record may have one as an extra field.
const SETTLING_KEYS: [&str; 3] = ["lines", "conversations", "transcript_segments"];
/// An object with one of these is meant as a record, so the reader of records says what it lacks.
const RECORD_KEYS: [&str; 5] = ["started_at", "happened_at", "type", "kind", "shared_by"];
const RECORD_TIME_KEYS: [&str; 2] = ["started_at", "happened_at"];
const CONVERSATION_KEYS: [&str; 2] = ["conversations", "conversation"];
const OMI_KEYS: [&str; 3] = ["transcript_segments", "structured", "discarded"];
const BEE_KEYS: [&str; 2] = ["transcriptions", "short_summary"];

/// Which reader a file needs.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    Records,
    Subtitles,
    Omi(Layout),
    LimitlessJson(Layout),
    LimitlessMarkdown,
    LimitlessZip,
    BeeJson(Layout),
    BeeMarkdown,
    TimedJson,
    TimedText,
}

/// Whether a file that starts with `head` is for [`read`](crate::read), rather than an audio file.
pub fn is_transcript(head: &[u8]) -> bool {
    is_zip(head) || text::is_text(head)
}

/// A ZIP file starts with its first entry, or, if it is empty, with the end of its list of entries.
fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

pub(crate) fn detect(file: &mut (impl Read + Seek)) -> Result<Content> {
    let mut head = Vec::new();
    file.rewind()?;
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    if is_zip(&head) {
        return Ok(Content::LimitlessZip);
    }
    let head = text::without_layout(&text::decode_lossily(&head)).replace('\r', "\n");
    let head = head.trim_start_matches(|c: char| c.is_whitespace() || c == text::BYTE_ORDER_MARK);
    let is_list = head.strip_prefix('[').is_some_and(|rest| {
        rest.trim_start().chars().next().is_none_or(|first| matches!(first, '{' | '[' | ']'))
    });
    let content =
        if is_list || head.starts_with('{') { detect_json(file, is_list)? } else { detect_text(head) };
    content.ok_or_else(|| Error::at_line(1, Error::unknown_format()))
}

/// The formats with the surest signs come first.
fn detect_text(head: &str) -> Option<Content> {
    Some(if bee::looks_like(head) {
        Content::BeeMarkdown
    } else if limitless::looks_like(head) {
        Content::LimitlessMarkdown
    } else if text::rows(head).any(|(_, row)| timed_text::is_console_row(row)) {
        Content::TimedText
    } else if subtitles::looks_like(head) {
        Content::Subtitles
    } else if timed_text::looks_like(head) {
        Content::TimedText
    } else if head.is_empty() || head.contains("\"lines\"") {
        // The reader of records will say what is wrong with the text before the first one.
        Content::Records
    } else {
        return None;
    })
}

/// Goes by the keys of the first object.
fn detect_json(file: &mut (impl Read + Seek), is_list: bool) -> Result<Option<Content>> {
    let mut keys_inside = |inside: &[&str], last_keys: &[&str]| -> Result<Keys> {
        file.rewind()?;
        Ok(json::first_keys(text::as_utf8(&mut *file), inside, last_keys))
    };
    let keys = keys_inside(&[], &SETTLING_KEYS)?;
    let is_note = keys.has_any(&["kind"]) && keys.has_any(&["text"]);
    let has_timed_list =
        |keys: &Keys| keys.has_any(&timed_json::LISTS) || keys.has_any(&timed_json::WRAPPERS);
    let is_timed = has_timed_list(&keys)
        || (is_list && keys.has_any(&timed_json::TEXT) && keys.has_any(&timed_json::START));
    let (items, pages) = (Layout { is_list, has_pages: false }, Layout { is_list, has_pages: true });
    Ok(Some(if keys.has_any(&["lines"]) || is_note {
        Content::Records
    } else if keys.has_any(&["transcript_segments"]) {
        Content::Omi(items)
    } else if keys.has_any(&CONVERSATION_KEYS) {
        let conversation = keys_inside(&CONVERSATION_KEYS, &[&OMI_KEYS[..], &BEE_KEYS].concat())?;
        if conversation.has_any(&BEE_KEYS) {
            Content::BeeJson(pages)
        } else if conversation.has_any(&OMI_KEYS) || !conversation.is_complete {
            Content::Omi(pages)
        } else {
            return Ok(None);
        }
    } else if keys.has_any(&["data"]) && has_timed_list(&keys_inside(&["data"], &["lifelogs", "transcript"])?)
    {
        Content::TimedJson
    } else if keys.has_any(&["data", "lifelogs"]) {
        Content::LimitlessJson(pages)
    } else if keys.has_any(&["contents", "markdown"]) {
        Content::LimitlessJson(items)
    } else if keys.has_any(&BEE_KEYS) {
        Content::BeeJson(items)
    } else if keys.has_any(&["segments", "transcription"]) || (is_timed && !keys.has_any(&RECORD_TIME_KEYS)) {
        Content::TimedJson
    } else if keys.has_any(&RECORD_KEYS) || keys.is_empty() || !keys.is_complete {
        Content::Records
    } else {
        return Ok(None);
    }))
}
