//! Import of audio files.

use earmark_api::{ForgetRequest, ImportAudioRequest, ImportAudioResult};
use earmark_core::speech::audio::to_pcm16;
use earmark_core::time::DAY;
use tonic::{Code, Status};

use crate::harness::*;

/// Two conversations: lines at 10 s and 15 s, and one at 260 s.
fn audio_file() -> Vec<f32> {
    [quiet(10_000), utterance(ME, "one"), utterance(KIM, "two"), quiet(240_000), speech(ME, "three", 4000)]
        .concat()
}

fn import(earmark: &Earmark, audio: &[f32], at: &str, completes: bool) -> Result<ImportAudioResult, Status> {
    import_with(
        earmark,
        audio,
        ImportAudioRequest { started_at: at.to_owned(), ..Default::default() },
        completes,
    )
}

fn import_with(
    earmark: &Earmark,
    audio: &[f32],
    options: ImportAudioRequest,
    completes: bool,
) -> Result<ImportAudioResult, Status> {
    let part = |audio: &[f32], last| ImportAudioRequest {
        audio: to_pcm16(audio),
        last,
        fingerprint: "ab".repeat(32),
        ..options.clone()
    };
    let parts: Vec<_> =
        audio.chunks(30_001).map(|audio| part(audio, false)).chain([part(&[], completes)]).collect();
    let replies = earmark.replies(async |client| client.import_audio(tokio_stream::iter(parts)).await)?;
    Ok(replies.into_iter().find_map(|reply| reply.result).unwrap())
}

fn timed_rows(earmark: &Earmark, result: &ImportAudioResult) -> Vec<Vec<String>> {
    let rows = |id: &str| {
        earmark
            .fetch(page_of(id))
            .unwrap()
            .lines
            .iter()
            .map(|line| format!("{} {}", &line.started_at[8..19], line.text))
            .collect()
    };
    result.memories.iter().map(|memory| rows(&memory.id)).collect()
}

const ROWS: [&[&str]; 2] = [&["01T09:00:09 one", "01T09:00:14 two"], &["01T09:04:19 three"]];

#[test]
fn an_audio_file_becomes_finished_memories_at_its_true_times_and_leaves_live_speech_alone() {
    let earmark = Earmark::new();
    earmark.say(ME, "live");
    let result = import(&earmark, &audio_file(), "2026-03-01 09:00", true).unwrap();
    assert_eq!(timed_rows(&earmark, &result), ROWS);
    earmark.say(ME, "still live");
    let states: Vec<_> = earmark.memories().into_iter().map(|memory| (memory.status, memory.total)).collect();
    assert_eq!(states, [("ongoing".to_owned(), 2), ("finished".to_owned(), 1), ("finished".to_owned(), 2)]);
}

#[test]
fn the_same_audio_file_adds_nothing_whatever_its_time_also_after_a_move() {
    let (earmark, other_home) = (Earmark::new(), Earmark::new());
    let first = import(&earmark, &audio_file(), "2026-03-01 09:00", true).unwrap();
    other_home.import_file(earmark.export().as_bytes(), false).unwrap();
    for home in [earmark, other_home] {
        let again = import(&home, &audio_file(), "2026-03-02 10:00", true).unwrap();
        assert_eq!(again, ImportAudioResult { already_imported: true, ..first.clone() });
        assert_eq!(home.memories().len(), 2);
    }
}

#[test]
fn an_interrupted_import_stays_hidden_and_completes_when_run_again() {
    let earmark = Earmark::new();
    let audio = audio_file();
    assert_refused(
        import(&earmark, &audio[..17 * 16_000], "2026-02-20 12:00", false),
        Code::Aborted,
        "ended early",
    );
    earmark.wait_for_recognition();
    assert_eq!((earmark.memories(), earmark.context().ongoing), (vec![], vec![]));
    assert!(earmark.status().problems.concat().contains("1 import was interrupted"));

    let result = import(&earmark, &audio, "2026-03-01 09:00", true).unwrap();
    assert_eq!(timed_rows(&earmark, &result), ROWS);
    assert_eq!(earmark.transcriber.calls(), 3);
    assert!(earmark.status().problems.is_empty());
}

/// Interrupts an import after its first line, and returns the id of the memory that it left.
fn interrupt_an_import(earmark: &Earmark) -> String {
    let audio = [utterance(ME, "zxqv"), quiet(3000)].concat();
    import(earmark, &audio, "2026-03-01 09:00", false).unwrap_err();
    earmark.wait_for_recognition();
    let exported: serde_json::Value = serde_json::from_str(&earmark.export()).unwrap();
    assert_eq!(exported["lines"][0]["text"], "zxqv");
    exported["id"].as_str().unwrap().to_owned()
}

#[test]
fn what_an_interrupted_import_left_is_named_by_status_and_can_be_exported_and_forgotten() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let memory_id = interrupt_an_import(&earmark);
    assert!(earmark.status().problems.concat().contains(&memory_id));
    let request = ForgetRequest { memory_id, ..Default::default() };
    assert_eq!(earmark.forget(request).unwrap().lines, 1);
    assert!(earmark.status().problems.is_empty() && !contains_bytes(&earmark.home_bytes(), b"zxqv"));

    let result = import(&earmark, &audio_file(), "2026-03-01 09:00", true).unwrap();
    assert_eq!(timed_rows(&earmark, &result), ROWS);
}

#[test]
fn retention_removes_what_an_interrupted_import_left() {
    let earmark = Earmark::with(Setup { retention: Some(30 * DAY), ..NO_MICROPHONE });
    interrupt_an_import(&earmark);
    earmark.advance_clock(30 * DAY);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"zxqv"));
    assert_eq!(earmark.export(), "");
}

#[test]
fn a_replaced_import_stays_until_its_replacement_is_complete() {
    let earmark = Earmark::with(NO_MICROPHONE);
    import(&earmark, &utterance(ME, "zxqv"), "2026-03-02 09:00", true).unwrap();
    let replacing =
        ImportAudioRequest { started_at: "2026-03-01 09:00".to_owned(), replace: true, ..Default::default() };
    let audio = audio_file();
    import_with(&earmark, &audio[..17 * 16_000], replacing.clone(), false).unwrap_err();
    earmark.wait_for_recognition();
    assert_eq!(earmark.all_rows(), [["?: zxqv"]]);

    let result = import_with(&earmark, &audio, replacing, true).unwrap();
    assert_eq!(timed_rows(&earmark, &result), ROWS);
    assert!(earmark.memories().len() == 2 && !contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn a_voice_that_a_line_taught_goes_with_that_line_after_the_file_was_imported_again() {
    let earmark = Earmark::new();
    let first = import(&earmark, &audio_file(), "2026-03-01 09:00", true).unwrap();
    earmark.teach(&first.memories[0].id, 2, "Kim");
    let again =
        ImportAudioRequest { started_at: "2026-03-01 09:00".into(), replace: true, ..Default::default() };
    let second = import_with(&earmark, &audio_file(), again, true).unwrap();
    assert_eq!(earmark.profile_count(), 1);
    earmark.forget(lines_of(&second.memories[0].id, &[(2, 2)])).unwrap();
    assert_eq!(earmark.profile_count(), 0);
}

#[test]
fn a_missing_model_is_named() {
    let earmark = Earmark::with(Setup { has_speech_model: false, ..DEFAULT_SETUP });
    assert_refused(
        import(&earmark, &audio_file(), "2026-03-01", true),
        Code::FailedPrecondition,
        "whisper is missing",
    );

    let earmark = earmark.restart(Setup { has_voiceprint_model: false, ..DEFAULT_SETUP });
    let result = import(&earmark, &audio_file(), "2026-03-01", true).unwrap();
    assert_eq!(result.warnings, ["no line is marked, since voiceprint is missing"]);
    assert_eq!(earmark.rows(&result.memories[0].id), ["?: one", "?: two"]);
}

#[test]
fn a_restart_in_the_middle_of_an_utterance_neither_shortens_nor_doubles_it() {
    let audio = [speech(ME, "one", 2000), quiet(600), speech(KIM, "two", 4000)].concat();
    let mut earmark = Earmark::new();
    for _ in 0..2 {
        import(&earmark, &audio[..60_000], "2026-03-01 09:00", false).unwrap_err();
        earmark = earmark.restart(DEFAULT_SETUP);
        earmark.wait_for_recognition();
    }
    let id = import(&earmark, &audio, "2026-03-01 09:00", true).unwrap().memories[0].id.clone();
    let lines = earmark.fetch(page_of(&id)).unwrap().lines;
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line.ended_at[17..19])), ["02", "06"]);
}
