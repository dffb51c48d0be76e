//! Correcting a line, a misheard name, and a summary.

use earmark_api::{CorrectWordsRequest, CorrectWordsResponse, RemoveSpellingRequest};
use earmark_core::limits::{MAX_LINE_CHARS, MAX_TITLE_CHARS};
use earmark_core::time::MINUTE;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

fn words(misheard: &str, right: &str) -> CorrectWordsRequest {
    CorrectWordsRequest { misheard: misheard.to_owned(), right: right.to_owned(), ..Default::default() }
}

fn correct_words(earmark: &Earmark, request: CorrectWordsRequest) -> CorrectWordsResponse {
    earmark.call(async |client| client.correct_words(request).await).unwrap()
}

#[test]
fn the_old_words_leave_everything_and_the_voice_the_audio_and_the_title_stay() {
    let earmark = Earmark::with(KEEPS_AUDIO);
    let id = earmark.converse(ME, &["We do have to use a quixotic medal.", "The case is plastic."]);
    earmark.retitle(&id, "Materials").unwrap();
    earmark.sweep_lines();
    assert!(contains_bytes(&earmark.home_bytes(), b"quixot"));

    let text = "We don't have to use metal.";
    assert_eq!(earmark.correct(&id, 1, text).unwrap().line.unwrap().text_origin(), "user");
    earmark.advance_clock(31 * MINUTE);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"quixot"));
    assert_eq!(
        (earmark.search_ids(query("metal")), earmark.sweep_lines()),
        (vec![id.clone()], vec![text.to_owned()])
    );
    earmark.enrol(ME, "");
    assert_eq!(earmark.rows(&id)[0], format!("me: {text}"));
    assert_eq!((earmark.memory(&id).title(), earmark.play(&id, &[(1, 1)]).unwrap().len()), ("Materials", 1));

    let other_home = Earmark::new();
    other_home.import_file(earmark.export().as_bytes(), false).unwrap();
    assert_eq!(other_home.export(), earmark.export());
}

#[test]
fn a_name_is_previewed_and_then_corrected_in_lines_and_titles_but_not_in_a_share() {
    let earmark = Earmark::new();
    earmark.import_records([
        json!({"id": "a", "started_at": "2026-03-01", "title": "Lunch with Shivon", "summary": "Food.",
               "lines": [{"text": "Shivon's late.", "speaker": "me"}, {"text": "Shivonne is not."}]}),
        record("b", "2026-03-02", &["Yes.", "我问过Shivon了"]),
        json!({"id": "given", "shared_by": "Kim", "started_at": "2026-03-01", "lines": [{"text": "Shivon"}]}),
    ]);
    let before = earmark.export();
    let preview = correct_words(
        &earmark,
        CorrectWordsRequest { dry_run: true, learn: true, ..words("Shivon", "Siobhan") },
    );
    assert_eq!((preview.lines, preview.memories, preview.learnt, earmark.export()), (2, 2, false, before));

    assert_eq!(correct_words(&earmark, words("Shivon", "Siobhan")).changes, preview.changes);
    assert_eq!(earmark.rows("a"), ["me: Siobhan's late.", "?: Shivonne is not."]);
    assert_eq!(
        (earmark.memory("a").title(), earmark.rows("given")),
        ("Lunch with Siobhan", vec!["?: Shivon".to_owned()])
    );
    assert!(!earmark.memory("b").summary().contains("Shivon"));
}

#[test]
fn a_learnt_spelling_applies_at_once_and_after_a_restart_until_it_is_reversed_or_removed() {
    let learn = |earmark: &Earmark, misheard, right| {
        correct_words(earmark, CorrectWordsRequest { learn: true, ..words(misheard, right) })
    };
    let heard = |earmark: &Earmark, text| earmark.lines(&earmark.converse(ME, &[text])).remove(0).text;
    let earmark = Earmark::new();
    correct_words(&earmark, words("Tim", "Kim"));
    learn(&earmark, "李伟", "黎玮");
    assert_eq!(heard(&earmark, "Tim和李伟说过"), "Tim和黎玮说过");

    let earmark = earmark.restart(DEFAULT_SETUP);
    assert_eq!(heard(&earmark, "李伟"), "黎玮");
    learn(&earmark, "黎玮", "李伟");
    assert_eq!([heard(&earmark, "李伟"), heard(&earmark, "黎玮")], ["李伟"; 2]);
    let request = RemoveSpellingRequest { words: "李伟".to_owned() };
    earmark.call(async |client| client.remove_spelling(request).await).unwrap();
    assert_eq!(heard(&earmark, "黎玮"), "黎玮");
}

#[test]
fn the_users_summary_outlasts_marks_and_corrections_until_it_is_given_up() {
    let earmark = Earmark::new();
    let id = earmark.converse(ME, &["I will book the ferry.", "The tent is ready."]);
    let set_summary = |text: &str| earmark.edit(json!({"memory_id": id, "summary": text}));
    set_summary("Ferry and tent for the island.").unwrap();
    earmark.enrol(ME, "");
    earmark.correct(&id, 1, "I will book the train.").unwrap();
    assert_eq!(earmark.memory(&id).summary(), "Ferry and tent for the island.");
    assert_eq!(earmark.search_ids(query("island")), [id.as_str()]);
    assert!(set_summary("").unwrap().summary().contains("I will book the train."));
}

#[test]
fn a_correction_that_would_make_any_text_too_long_to_import_changes_nothing() {
    let filled = |chars: usize| format!("Bo {}", "x".repeat(chars - 3));
    let long_title = json!({"id": "old", "started_at": "2026-03-01", "title": filled(MAX_TITLE_CHARS), "lines": [{"text": "x"}]});
    for (old, part) in
        [(record("old", "2026-03-01", &[&filled(MAX_LINE_CHARS)]), "line 1"), (long_title, "the title")]
    {
        let earmark = Earmark::with(NO_TEXT_MODEL);
        earmark.import_records([old, record("new", "2026-03-02", &["Bo is here."])]);
        let before = earmark.export();
        let outcome = earmark.call(async |client| client.correct_words(words("Bo", "Beau")).await);
        assert_refused(outcome, Code::InvalidArgument, &format!("{part} of old longer than the limit"));
        assert_eq!(earmark.export(), before);
    }
}
