//! People who are not to be recorded.

use earmark_api::*;
use tonic::{Code, Status};

use crate::harness::*;

fn ignore(earmark: &Earmark, name: &str, stop: bool) -> Result<IgnorePersonResponse, Status> {
    earmark
        .call(async |client| client.ignore_person(IgnorePersonRequest { name: name.to_owned(), stop }).await)
}

fn ignoring_kim(setup: Setup) -> Earmark {
    let earmark = Earmark::with(setup);
    earmark.enrol(ME, "");
    earmark.enrol(KIM, "Kim");
    assert_eq!(ignore(&earmark, "kim", false).unwrap().name, "Kim");
    earmark
}

#[test]
fn their_speech_is_never_recognised_drafted_or_kept_and_the_transcript_names_nobody() {
    let earmark = ignoring_kim(KEEPS_AUDIO);
    earmark.say(ME, "Hello.");
    earmark.hear(&speech(KIM, "Zanzibar", 3000));
    assert!(!earmark.context().text.contains("Zanzibar"));
    earmark.hear(&quiet(1000));
    let id = earmark.converse(STRANGER, &["Goodbye."]);

    assert_eq!(earmark.rows(&id), ["me: Hello.", "others: Goodbye."]);
    let text = earmark.fetch(page_of(&id)).unwrap().text;
    assert!(text.contains("s of speech left out at") && !text.contains("Kim"), "{text}");
    assert!(!earmark.transcriber.transcribed().concat().contains("Zanzibar"));
    assert_eq!(earmark.play(&id, &[]).unwrap(), ["Hello.", "Goodbye."]);
    assert!(earmark.export().contains(r#""left_out":true"#));

    ignore(&earmark, "Kim", true).unwrap();
    assert_eq!(earmark.rows(&earmark.converse(KIM, &["Back."])), ["others: Back."]);
}

#[test]
fn it_needs_their_voice_and_nothing_but_its_own_command_ends_it() {
    let earmark = ignoring_kim(DEFAULT_SETUP);
    assert_refused(ignore(&earmark, "Lee", false), Code::NotFound, "does not know the voice");
    let removal =
        earmark.call(async |client| client.remove_person(RemovePersonRequest { name: "Kim".into() }).await);
    assert_refused(removal, Code::AlreadyExists, "people ignore --stop");
    earmark.enrol_audio(&speech(KIM, "", 16_000), "Kim", true).unwrap();
    let renaming = RenamePersonRequest { name: "Kim".into(), new_name: "Kim Lee".into() };
    earmark.call(async |client| client.rename_person(renaming).await).unwrap();
    assert_eq!(earmark.restart(DEFAULT_SETUP).status().ignored_people, ["Kim Lee"]);
}

#[test]
fn without_the_voiceprint_model_speech_waits_for_as_long_as_it_takes() {
    let earmark = ignoring_kim(DEFAULT_SETUP).restart(Setup { has_voiceprint_model: false, ..DEFAULT_SETUP });
    earmark.say_without_waiting(KIM, "Zanzibar");
    wait_until(|| earmark.status().problems.concat().contains("needed to leave out \"Kim\""));
    earmark.advance_clock(2 * earmark_core::time::DAY);
    assert!(!earmark.context().text.contains("Zanzibar") && earmark.status().backlog_seconds > 0.0);
}

#[test]
fn forgetting_a_person_takes_their_lines_everywhere_and_keeps_the_voice_that_is_ignored() {
    let earmark = Earmark::new();
    earmark.say(KIM, "Zanzibar is lovely.");
    let first = earmark.converse(STRANGER, &["Is it?"]);
    earmark.converse(KIM, &["Zanzibar again."]);
    earmark.teach(&first, 1, "Kim");
    ignore(&earmark, "Kim", false).unwrap();
    let line = serde_json::json!({"speaker": "others", "person": "Kim", "text": "Zanzibar, in a file."});
    earmark.import_records([serde_json::json!({"started_at": "2026-03-01", "lines": [line]})]);

    let request = ForgetRequest { person: "kim".to_owned(), ..Default::default() };
    let preview = earmark.forget(ForgetRequest { dry_run: true, ..request.clone() }).unwrap();
    assert_eq!((preview.lines, preview.whole_memories, earmark.memories().len()), (3, 2, 3));
    assert_eq!(earmark.forget(ForgetRequest { preview: preview.preview, ..request }).unwrap().lines, 3);
    assert_eq!(earmark.lines(&first).remove(0).text, "Is it?");
    assert!(!contains_bytes(&earmark.home_bytes(), b"zanzibar"));
    assert_eq!(earmark.status().ignored_people, ["Kim"]);
    let stranger = ForgetRequest { person: "Lee".to_owned(), ..Default::default() };
    assert_refused(earmark.forget(stranger), Code::NotFound, "no line and no voice");
}
