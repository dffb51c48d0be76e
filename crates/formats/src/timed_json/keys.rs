//! What the products call each part of a transcript. In each list, an earlier key wins over a later one.

/// The lists of turns, and then those of words.
pub(crate) const LISTS: [&str; 9] = [
    "utterances",
    "sentences",
    "audio_segments",
    "transcription",
    "transcript",
    "items",
    "segments",
    "chunks",
    "words",
];
pub(super) const WHISPER_LISTS: [&str; 2] = ["segments", "transcription"];
pub(super) const WORD_LISTS: [&str; 2] = ["words", "items"];
/// A list may be inside the objects under these keys.
pub(crate) const WRAPPERS: [&str; 5] = ["data", "transcript", "transcripts", "results", "result"];
/// Each channel of the audio has a list of its own.
pub(super) const CHANNELS: &str = "channels";
/// The first of these is the likeliest reading.
pub(super) const ALTERNATIVES: &str = "alternatives";

pub(crate) const TEXT: [&str; 6] = ["punctuated_word", "text", "transcript", "word", "content", "sentence"];
/// The unit of these has to be found out.
pub(crate) const START: [&str; 5] = ["start", "start_time", "startTime", "timestamp", "start_ms"];
pub(super) const END: [&str; 5] = ["end", "stop", "end_time", "endTime", "end_ms"];
/// whisper.cpp gives milliseconds, in an object with a start and an end.
pub(super) const OFFSETS: [&str; 3] = ["offsets", "from", "to"];
/// Only AssemblyAI has these beside its list, and it counts in milliseconds.
pub(super) const SIGNS_OF_MILLISECONDS: [&str; 2] = ["audio_duration", "audio_url"];

pub(super) const SPEAKER: [&str; 5] =
    ["speaker_name", "speakerName", "speaker", "speaker_label", "speaker_id"];
/// A speaker may be an object, with the name under one of these.
pub(super) const NAME: [&str; 2] = ["display_name", "name"];
pub(super) const CHANNEL: [&str; 2] = ["channel", "channel_label"];
/// Amazon lists who spoke when under this key, apart from the words.
pub(super) const SPEAKER_PERIODS: &str = "speaker_labels";

pub(super) const TITLE: &str = "title";
/// When the meeting began. Deepgram's `created` is only when it was transcribed.
pub(super) const DATE: [&str; 3] = ["date", "dateString", "recording_start_time"];

/// This program's own copy of `key`, if it is one of those above.
pub(super) fn known(key: &str) -> Option<&'static str> {
    let single_keys = &[CHANNELS, ALTERNATIVES, SPEAKER_PERIODS, TITLE];
    let all: [&[&'static str]; 12] = [
        &TEXT,
        &START,
        &END,
        &SPEAKER,
        &LISTS,
        &WRAPPERS,
        &OFFSETS,
        &SIGNS_OF_MILLISECONDS,
        &NAME,
        &CHANNEL,
        &DATE,
        single_keys,
    ];
    all.into_iter().flatten().copied().find(|known| *known == key)
}
