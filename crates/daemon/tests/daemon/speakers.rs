//! Enrolment, marks, corrections and participants.

use earmark_api::{ListProfilesRequest, MarkLineRequest, MarkLineResponse, RemoveProfileRequest};
use earmark_core::time::{HOUR, MINUTE};
use serde_json::json;
use tonic::{Code, Status};

use crate::harness::*;

/// Speaks one line in each voice. Returns the memory's id.
fn converse(earmark: &Earmark) -> String {
    for speaker in [ME, KIM, STRANGER, SOUNDALIKE] {
        earmark.say(speaker, "I am the user, and this is my promise.");
    }
    earmark.memories()[0].id.clone()
}

fn speakers(earmark: &Earmark, id: &str) -> String {
    earmark.rows(id).iter().map(|row| row.split_once(':').unwrap().0).collect::<Vec<_>>().join(" ")
}

fn mark(
    earmark: &Earmark,
    id: &str,
    line: u32,
    speaker: &str,
    teach: Option<&str>,
) -> Result<MarkLineResponse, Status> {
    let (memory_id, speaker, name) =
        (id.to_owned(), speaker.to_owned(), teach.unwrap_or_default().to_owned());
    let request = MarkLineRequest { memory_id, line, speaker, teach: teach.is_some(), name };
    earmark.call(async |client| client.mark_line(request).await)
}

fn remove(earmark: &Earmark, name: &str) -> Result<u32, Status> {
    let request = RemoveProfileRequest { name: name.to_owned(), enrolment: None };
    earmark.call(async |client| client.remove_profile(request).await).map(|reply| reply.lines_remarked)
}

#[test]
fn nothing_is_marked_before_an_enrolment_and_the_past_is_marked_after() {
    let earmark = Earmark::new();
    let id = converse(&earmark);
    assert_eq!(speakers(&earmark, &id), "? ? ? ?");
    assert!(earmark.end().finished[0].speakers_none);

    assert_eq!(earmark.enrol(ME, "").lines_remarked, 3);
    assert_eq!(speakers(&earmark, &id), "me others others ?");
    let memory = &earmark.memories()[0];
    assert_eq!((memory.speakers_none, &memory.participants[..]), (false, &["Me".to_owned()][..]));
}

#[test]
fn enrolling_again_adds_to_the_profile_unless_it_replaces_it() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    let id = converse(&earmark);
    let second = earmark.enrol(KIM, "");
    assert_eq!((second.enrolments, speakers(&earmark, &id).as_str()), (2, "me me others ?"));
    assert!(second.advice.concat().contains("does not sound like the earlier enrolments"));

    earmark.enrol_audio(&speech(STRANGER, "", 5000), "", true).unwrap();
    assert_eq!(speakers(&earmark, &id), "others others me others");
}

#[test]
fn enrolment_refuses_too_little_speech_with_the_reason() {
    let earmark = Earmark::new();
    for (audio, name, message) in [
        (vec![0.0; 160_000], "", "the audio is silent; check that the microphone is not muted"),
        (vec![0.01; 160_000], "", "the audio has sound (up to -40 dB) but no speech"),
        ([speech(ME, "", 2048), quiet(9000)].concat(), "", "only 2.0 s of speech. It needs 3 s"),
        (speech(KIM, "", 5000), "others", "name is \"others\", which is a mark"),
    ] {
        assert_refused(earmark.enrol_audio(&audio, name, false), Code::InvalidArgument, message);
    }
    assert!(!earmark.status().enrolled);
    let short = earmark.enrol_audio(&speech(ME, "", 4000), "", false).unwrap();
    assert!(short.advice[0].starts_with("15 s of speech gives surer marks") && earmark.status().enrolled);
}

#[test]
fn a_named_person_takes_part_by_saying_something_of_substance_and_still_reads_others() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    earmark.enrol(KIM, "Kim");
    earmark.say(ME, "Okay.");
    earmark.say(KIM, "Yeah, yeah, okay, sure.");
    let memory = &earmark.memories()[0];
    assert_eq!((memory.participants.len(), memory.speakers_none), (0, false));

    earmark.say(KIM, "接口方案周五给你。");
    assert_eq!(earmark.end().finished[0].participants, ["Kim"]);
    assert_eq!(speakers(&earmark, &memory.id), "me others others");
    assert_eq!(earmark.search(query("Kim")).unwrap().hits.len(), 1);
}

#[test]
fn removing_a_profile_takes_its_marks_and_its_name_away() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    earmark.enrol(KIM, "Kim");
    let id = converse(&earmark);
    let profiles =
        earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles;
    assert_eq!(
        profiles.iter().map(|profile| profile.name.as_deref()).collect::<Vec<_>>(),
        [None, Some("Kim")]
    );

    assert_eq!(remove(&earmark, "Kim").unwrap(), 0);
    assert_eq!(earmark.memories()[0].participants, ["Me"]);
    assert_refused(remove(&earmark, "Kim"), Code::NotFound, "no voice is enrolled for \"Kim\"");
    assert_eq!((remove(&earmark, "").unwrap(), speakers(&earmark, &id).as_str()), (3, "? ? ? ?"));
    assert!(earmark.memories()[0].speakers_none);
}

#[test]
fn corrected_and_imported_marks_survive_remarking() {
    let earmark = Earmark::new();
    earmark.import_records([
        json!({"id": "old", "started_at": "2026-03-01", "lines": [{"speaker": "me", "text": "x"}]}),
    ]);
    let id = converse(&earmark);
    assert_eq!(mark(&earmark, &id, 1, "unknown", None).unwrap().line.unwrap().mark_origin(), "user");
    mark(&earmark, &id, 2, "me", None).unwrap();
    earmark.enrol(ME, "");
    earmark.say(ME, "a later line");
    assert_eq!(
        (speakers(&earmark, &id).as_str(), speakers(&earmark, "old").as_str()),
        ("? me others ? me", "me")
    );
}

#[test]
fn a_correction_teaches_only_on_request_and_another_undoes_it() {
    let earmark = Earmark::new();
    let id = converse(&earmark);
    converse(&earmark);
    mark(&earmark, &id, 1, "me", None).unwrap();
    assert_eq!(speakers(&earmark, &id), "me ? ? ? ? ? ? ?");
    mark(&earmark, &id, 1, "me", Some("")).unwrap();
    mark(&earmark, &id, 2, "others", Some("Kim")).unwrap();
    assert_eq!(speakers(&earmark, &id), "me others others others me others others others");
    assert_eq!(earmark.memories()[0].participants, ["Me", "Kim"]);

    mark(&earmark, &id, 1, "unknown", None).unwrap();
    assert_eq!(speakers(&earmark, &id), "? others ? ? ? others ? ?");
}

#[test]
fn a_correction_that_cannot_be_made_changes_nothing() {
    use Code::{InvalidArgument, OutOfRange};
    let earmark = Earmark::new();
    earmark.import_records([
        record("old", "2026-03-01", &["x"]),
        json!({"id": "given", "shared_by": "Kim", "started_at": "2026-03-01", "lines": [{"text": "x"}]}),
    ]);
    earmark.hear(&speech(ME, "short", 1000));
    let short = earmark.end().finished[0].id.clone();
    let before = earmark.export();
    for (id, line, speaker, teach, code, message) in [
        ("old", 2, "me", None, OutOfRange, "line is 2, but this memory, of 1 line, has no such line"),
        ("old", 1, "Kim", None, InvalidArgument, "speaker is \"Kim\", but must be me, others or unknown"),
        ("old", 1, "me", Some(""), InvalidArgument, "no single voice is stored for it"),
        ("old", 1, "others", Some(""), InvalidArgument, "teach needs name"),
        ("given", 1, "me", None, InvalidArgument, "a shared memory"),
        (&short, 1, "me", Some(""), InvalidArgument, "it has under 3 s of speech"),
    ] {
        assert_refused(mark(&earmark, id, line, speaker, teach), code, message);
    }
    assert_eq!(earmark.export(), before);
}

#[test]
fn a_reply_after_a_tenth_of_a_second_is_its_own_line_and_the_first_does_not_wait_for_it() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    earmark.hear(&[speech(ME, "question", 3000), quiet(100), speech(KIM, "long answer", 3500)].concat());
    earmark.wait_for_recognition();
    let id = earmark.memories()[0].id.clone();
    assert_eq!(earmark.rows(&id), ["me: question"]);

    earmark.hear(&[quiet(100), speech(ME, "yes", 400), quiet(1000)].concat());
    earmark.wait_for_recognition();
    assert_eq!(earmark.rows(&id), ["me: question", "others: long answer", "me: yes"]);
}

const NO_VOICEPRINT_MODEL: Setup = Setup { has_voiceprint_model: false, ..DEFAULT_SETUP };

fn wait_until_speech_is_held(earmark: &Earmark) {
    wait_until(|| earmark.status().problems.concat().contains("for the voiceprint model"));
    assert!(earmark.all_rows().concat().is_empty());
}

#[test]
fn speech_waits_for_a_missing_voiceprint_model_and_gets_its_marks_when_that_is_back() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    let earmark = earmark.restart(NO_VOICEPRINT_MODEL);
    earmark.say_without_waiting(ME, "mine");
    earmark.say_without_waiting(STRANGER, "theirs");
    wait_until_speech_is_held(&earmark);
    let context = earmark.context().text;
    assert!(context.contains("Speech is kept but not yet recognised: it waits up to a day"), "{context}");
    assert_eq!(earmark.status().models[3].problem(), "voiceprint is missing");
    assert_refused(
        earmark.enrol_audio(&speech(ME, "", 5000), "", false),
        Code::FailedPrecondition,
        "voiceprint is missing",
    );

    let earmark = earmark.restart(DEFAULT_SETUP);
    earmark.wait_for_recognition();
    assert_eq!(earmark.all_rows(), [["me: mine", "others: theirs"]]);
}

#[test]
fn a_bridges_speech_that_waited_is_marked_for_a_user_who_enrols_later() {
    let earmark = Earmark::with(NO_VOICEPRINT_MODEL);
    earmark
        .send_packets(&with_end_of_stream(packets("s", earmark.now() - HOUR, &spoken(&["mine"]))))
        .unwrap();
    wait_until_speech_is_held(&earmark);
    let earmark = earmark.restart(DEFAULT_SETUP);
    earmark.advance_clock(MINUTE);
    earmark.wait_for_finished(1);
    earmark.enrol(KIM, "");
    assert_eq!(earmark.all_rows(), [["me: mine"]]);
}

#[test]
fn a_voiceprint_model_that_never_comes_does_not_leave_earmark_deaf() {
    let earmark = Earmark::with(NO_VOICEPRINT_MODEL);
    earmark.say_without_waiting(ME, "first");
    wait_until_speech_is_held(&earmark);
    earmark.advance_clock(11 * MINUTE);
    earmark.wait_for_recognition();
    earmark.say(ME, "second");
    assert_eq!(earmark.all_rows().concat().len(), 2);
}

#[test]
fn the_wait_for_the_voiceprint_model_ends_before_the_backlog_is_full() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    let earmark = earmark.restart(Setup { backlog_cap: MINUTE, ..NO_VOICEPRINT_MODEL });
    earmark.send_packets(&packets("s", earmark.now(), &spoken(&["x"; 10]))).unwrap();
    earmark.wait_for_recognition();
    assert_eq!(earmark.memories()[0].total, 10);
}
