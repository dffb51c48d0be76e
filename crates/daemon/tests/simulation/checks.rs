//! Reads what a daemon holds, and compares it with the model.

use std::collections::BTreeMap;

use earmark_api::{Client, ExportRequest};
use earmark_core::time::Millis;
use serde_json::Value;
use tokio_stream::StreamExt;
use tonic::Status;

use crate::daemon::DaemonProcess;
use crate::model::{Expectation, Model, Replacement, Source};
use crate::words::{self, SPEECH_MS, Word};

/// A line is at most this much longer than its speech, since it starts a little before and ends a little after.
const PADDING_MS: Millis = 500;
/// The voice detector goes by frames, so a line may miss this much at its edges.
const EDGE_MS: Millis = 100;

/// A memory or a note, as an export shows it. A note is taken for a memory of one line.
pub struct Record {
    pub id: String,
    pub source: Source,
    pub is_note: bool,
    pub is_finished: bool,
    /// Whether an interrupted import of audio left it. It stays so until that file is imported again.
    pub is_unfinished_import: bool,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub number: u32,
    pub start: Millis,
    pub end: Millis,
    pub word: Word,
    pub text: String,
    pub is_corrected: bool,
    /// `me` or a name, if its voice was recognised.
    pub recognised_as: Option<String>,
}

pub fn export(daemon: &DaemonProcess) -> Result<Vec<Record>, Status> {
    let parts: Vec<_> = daemon.call(async |channel| {
        Client::new(channel).export(ExportRequest::default()).await?.into_inner().collect().await
    })?;
    let text = String::from_utf8(parts.into_iter().flat_map(|part| part.data).collect()).unwrap();
    Ok(text.lines().map(|line| read_record(&serde_json::from_str(line).unwrap())).collect())
}

fn read_record(record: &Value) -> Record {
    let id = record["id"].as_str().unwrap().to_owned();
    let time =
        |field: &str| record[field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond();
    if record["type"] == "note" {
        let (start, word) = (time("happened_at"), word_of(record));
        let lines = vec![Line {
            number: 1,
            start,
            end: start + SPEECH_MS,
            word,
            text: word.to_string(),
            is_corrected: false,
            recognised_as: None,
        }];
        return Record {
            id,
            source: Source::Item(word.to_string()),
            is_note: true,
            is_finished: true,
            is_unfinished_import: false,
            lines,
        };
    }
    let source = match record["device"].as_str() {
        None => Source::Item(id.clone()),
        Some("local") => Source::Microphone,
        Some(device) => match device.split_once(':').unwrap() {
            ("bridge", name) => Source::Bridge(name.to_owned()),
            (_, fingerprint) => Source::Item(fingerprint.to_owned()),
        },
    };
    let read_line = |line: &Value| {
        let time_of =
            |field: &str| time("started_at") + (line[field].as_f64().unwrap() * 1000.0).round() as Millis;
        let number = line["n"].as_u64().unwrap() as u32;
        let recognised = if line["speaker"] == "me" { Some("me") } else { line["person"].as_str() };
        Line {
            number,
            start: time_of("start"),
            end: time_of("end"),
            word: word_of(line),
            text: line["text"].as_str().unwrap().to_owned(),
            is_corrected: line["text_origin"] == "user",
            recognised_as: recognised.filter(|_| line["mark_origin"] == "voice").map(str::to_owned),
        }
    };
    let lines = record["lines"].as_array().unwrap().iter().map(read_line).collect();
    let is_finished = record["status"] == "finished";
    let is_unfinished_import = !is_finished && record["device"].is_null();
    Record { id, source, is_note: false, is_finished, is_unfinished_import, lines }
}

fn word_of(line: &Value) -> Word {
    let words = words::written_in(line["text"].as_str().unwrap().as_bytes());
    assert_eq!(words.len(), 1, "nobody said this: {line}");
    *words.first().unwrap()
}

/// How much of one word is stored. A fault in mid-utterance may rightly leave it in several lines.
#[derive(Debug, Default, Clone, Copy)]
pub struct Amount {
    lines: Millis,
    length: Millis,
}

impl Amount {
    /// Whether one line holds all of the word.
    pub fn is_certainly_whole(self) -> bool {
        self.lines == 1 && self.length >= SPEECH_MS
    }

    fn may_be_whole(self) -> bool {
        self.length >= SPEECH_MS - self.lines * EDGE_MS
    }

    fn is_doubled(self) -> bool {
        self.length > SPEECH_MS + self.lines * PADDING_MS
    }
}

pub fn amounts<'a>(lines: impl IntoIterator<Item = &'a Line>) -> BTreeMap<Word, Amount> {
    let mut amounts = BTreeMap::<Word, Amount>::new();
    for line in lines {
        let amount = amounts.entry(line.word).or_default();
        amount.lines += 1;
        amount.length += line.end - line.start;
    }
    amounts
}

pub fn amounts_in(records: &[Record]) -> BTreeMap<Word, Amount> {
    amounts(records.iter().flat_map(|record| &record.lines))
}

/// Asserts that no word is doubled, and that none is there which `expect` rules out.
pub fn assert_nothing_extra(records: &[Record], model: &Model, expect: impl Fn(Word) -> Expectation) {
    for (word, amount) in amounts_in(records) {
        let (expectation, said) = (expect(word), &model.said[word.0]);
        assert!(!amount.is_doubled(), "{word} is doubled: {amount:?}, {said:?}");
        let is_allowed = matches!(expectation, Expectation::Kept | Expectation::Unknown);
        assert!(is_allowed, "{word} is in an answer, but it is {expectation:?}: {said:?}");
    }
}

/// Asserts that each line whose voice was recognised still says so, whatever has been forgotten or has expired.
pub fn assert_marks_stay(records: &[Record], model: &Model) {
    for line in records.iter().flat_map(|record| &record.lines) {
        if let Some(speaker) = model.recognised.get(&line.word) {
            assert_eq!(line.recognised_as.as_ref(), Some(speaker), "{} has lost its mark", line.word);
        }
    }
}

/// Fails with the first of `words` that the model expects to be kept, and that is not there whole.
pub fn find_all_kept(
    records: &[Record],
    model: &Model,
    words: impl Iterator<Item = Word>,
) -> Result<(), String> {
    let amounts = amounts_in(records);
    for word in words.filter(|&word| model.expect(word) == Expectation::Kept) {
        let amount = amounts.get(&word).copied().unwrap_or_default();
        if !amount.may_be_whole() {
            return Err(format!("{word} was acknowledged and is lost: {amount:?}, {:?}", model.said[word.0]));
        }
    }
    Ok(())
}

/// Asserts that each replacement that failed has left all of the old words, or else all of the new.
pub fn assert_replacements_are_atomic(records: &[Record], model: &Model) {
    let stored = amounts_in(records);
    let count_stored = |words: &[Word]| words.iter().filter(|word| stored.contains_key(word)).count();
    for Replacement { old, new } in &model.unfinished_replacements {
        if !old.iter().chain(new).any(|&word| model.may_be_gone(word)) {
            let counts = (count_stored(old), count_stored(new));
            assert!(
                counts.0 == old.len() || counts == (0, new.len()),
                "{counts:?} are left of {old:?} and {new:?}"
            );
        }
    }
}

/// Asserts that `bytes` hold neither the text nor the audio of a word that was forgotten or said in a pause.
pub fn assert_no_traces(place: &str, bytes: &[u8], model: &Model, expect: impl Fn(Word) -> Expectation) {
    for (form, found) in [("text", words::written_in(bytes)), ("audio", words::spoken_in(bytes))] {
        for word in found.into_iter().filter(|word| word.0 < model.said.len()) {
            let (expectation, said) = (expect(word), &model.said[word.0]);
            let is_allowed = !matches!(expectation, Expectation::Forgotten | Expectation::SaidInPause);
            assert!(is_allowed, "the {form} of {word} is in {place}, but it is {expectation:?}: {said:?}");
        }
    }
}
