//! Forgetting, down to the bytes.

use earmark_api::{ForgetRequest, ListProfilesRequest, MarkLineRequest};
use earmark_core::speech::audio::to_pcm16;
use earmark_core::time::{DAY, MINUTE};
use serde_json::json;
use tonic::Code;

use crate::harness::*;

fn whole(id: &str) -> ForgetRequest {
    ForgetRequest { memory_id: id.to_owned(), ..Default::default() }
}

fn lines(id: &str, first: u32, last: u32) -> ForgetRequest {
    ForgetRequest { line_start: Some(first), line_end: Some(last), ..whole(id) }
}

#[test]
fn lines_go_with_their_index_entries_title_and_summary_and_the_rest_keep_their_numbers() {
    let earmark = Earmark::new();
    let secret = "I will pay Zxqvarn 9000 euros on Friday for the 翡翠.";
    let mut memory =
        record("m", "2026-03-01", &["The garden looks lovely today.", secret, "The roses are out."]);
    memory["summary"] = "A payment to Zxqvarn.".into();
    earmark.import_records([memory]);
    earmark.retitle("m", "Paying Zxqvarn").unwrap();

    let preview = earmark.forget(ForgetRequest { dry_run: true, ..lines("m", 2, 2) }).unwrap();
    assert!(preview.lines == 1 && contains_bytes(&earmark.home_bytes(), b"zxqv"));
    assert_eq!(earmark.forget(lines("m", 2, 2)).unwrap(), preview);
    let bytes = earmark.home_bytes();
    assert!(
        !contains_bytes(&bytes, b"zxqv")
            && !contains_bytes(&bytes, "翡".as_bytes())
            && contains_bytes(&bytes, b"roses")
    );
    let page = earmark.fetch(page_of("m")).unwrap();
    assert_eq!((page.lines[1].n, page.memory.unwrap().total), (3, 3));
    assert_eq!(
        [earmark.search_ids(query("Zxqvarn")).len(), earmark.search_ids(query("roses")).len()],
        [0, 1]
    );
}

#[test]
fn nothing_is_left_in_a_database_whose_pages_have_split_and_merged() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    for round in 0..6 {
        let memory = |(id, word): (&str, &str)| {
            let texts: Vec<String> =
                (0..900).map(|n| format!("{word}{} {}", n * 7 + round, "and so on ".repeat(n % 9))).collect();
            record(&format!("{id}{round}"), "2026-03-01", &Vec::from_iter(texts.iter().map(String::as_str)))
        };
        earmark.import_records([("secret", "Zxqv"), ("kept", "Plain")].map(memory));
    }
    assert!(contains_bytes(&earmark.home_bytes(), b"zxq"));
    for round in 0..6 {
        earmark.forget(whole(&format!("secret{round}"))).unwrap();
    }
    assert!(!contains_bytes(&earmark.home_bytes(), b"zxq"));
    assert_eq!(earmark.search_ids(query("Plain4200")), ["kept0"]);
}

#[test]
fn the_last_minutes_go_with_their_queued_audio_and_the_unfinished_utterance() {
    let earmark = Earmark::new();
    earmark.say(ME, "earlier");
    earmark.hear(&quiet(70_000));
    earmark.say(ME, "zxqv recognised");
    earmark.transcriber.block();
    let queued = speech(ME, "zxqv queued", 3000);
    earmark.hear(&[queued.clone(), quiet(1000), speech(ME, "zxqv unfinished", 500)].concat());
    assert!(contains_bytes(&earmark.home_bytes(), &to_pcm16(&queued[..32])));

    let reply = earmark.forget(ForgetRequest { last_seconds: Some(60), ..Default::default() }).unwrap();
    assert!(reply.lines == 1 && reply.queued_seconds > 3.0, "{reply:?}");
    assert!(!contains_bytes(&earmark.home_bytes(), &to_pcm16(&queued[..32])));
    earmark.transcriber.unblock();
    earmark.say(ME, "later");
    assert_eq!(earmark.all_rows(), [["?: earlier", "?: later"]]);
    assert!(earmark.memories()[0].total == 3 && !contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn the_last_minutes_go_even_if_the_clock_has_just_been_set_back() {
    let earmark = Earmark::new();
    earmark.say(ME, "zxqv");
    earmark.jump_clock(-60 * MINUTE);
    let reply = earmark.forget(ForgetRequest { last_seconds: Some(60), ..Default::default() }).unwrap();
    assert_eq!(reply.lines, 1);
    earmark.say_through_bridge("s", &["later"]);
    assert_eq!(earmark.all_rows(), [["?: later"]]);
}

#[test]
fn a_bridges_replay_brings_nothing_back_under_any_name_but_an_import_does() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let (began, audio) = (earmark.now() - MINUTE, spoken(&["one", "two"]));
    earmark.send_packets(&packets("s", began, &audio)).unwrap();
    let id = earmark.end().finished[0].id.clone();
    let export = earmark.export();
    assert_eq!(earmark.forget(whole(&id)).unwrap().whole_memories, 1);

    for stream in ["s", "renamed"] {
        assert_eq!(
            earmark.send_packets(&with_end_of_stream(packets(stream, began, &audio))).unwrap(),
            160_000
        );
    }
    earmark.wait_for_recognition();
    assert_refused(earmark.fetch(page_of(&id)), Code::NotFound, "no memory has that id");
    assert_eq!(earmark.export(), "");
    assert_eq!(earmark.import_file(export.as_bytes(), false).unwrap().added, 1);
}

#[test]
fn a_voice_that_a_line_taught_and_its_place_among_the_participants_go_with_it() {
    let earmark = Earmark::new();
    earmark.say(KIM, "I am going to tell you a secret.");
    earmark.say(ME, "The weather is fine.");
    let id = earmark.memories()[0].id.clone();
    let correction = MarkLineRequest {
        memory_id: id.clone(),
        line: 1,
        speaker: "others".into(),
        teach: true,
        name: "Zxqv".into(),
    };
    earmark.call(async |client| client.mark_line(correction).await).unwrap();
    assert_eq!(earmark.memory(&id).participants, ["Zxqv"]);
    let profiles =
        || earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles;
    assert_eq!(profiles().len(), 1);

    earmark.forget(lines(&id, 1, 1)).unwrap();
    assert!(profiles().is_empty() && !contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn a_shared_memory_can_be_removed_and_a_wrong_request_removes_nothing() {
    let earmark = Earmark::new();
    earmark.import_records([
        json!({"id": "given", "shared_by": "Kim", "started_at": "2026-03-01", "lines": [{"text": "Hello."}]}),
    ]);
    assert_refused(earmark.forget(ForgetRequest::default()), Code::InvalidArgument, "give memory_id");
    assert_refused(earmark.forget(lines("given", 2, 3)), Code::OutOfRange, "this memory has 1 line");
    assert_eq!(earmark.forget(whole("given")).unwrap().lines, 1);
    assert_eq!(earmark.export(), "");
}

#[test]
fn retention_forgets_by_age() {
    let earmark = Earmark::with(Setup { retention: Some(7 * DAY), ..NO_MICROPHONE });
    earmark.import_records([record("old", "2026-03-01", &["zxqv"]), record("new", "2026-03-04", &["fresh"])]);
    assert!(contains_bytes(&earmark.home_bytes(), b"zxqv"));
    earmark.advance_clock(5 * DAY);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"zxqv"));
    assert_eq!(ids(&earmark.memories()), ["new"]);
}

#[test]
fn a_request_that_confirms_a_preview_deletes_what_was_shown_and_nothing_that_came_since() {
    for is_by_time in [true, false] {
        let earmark = Earmark::new();
        earmark.say(ME, "zxqv shown");
        earmark.transcriber.block();
        earmark.say_without_waiting(ME, "zxqv queued");
        let request = match is_by_time {
            true => ForgetRequest { last_seconds: Some(60), ..Default::default() },
            false => whole(&earmark.memories()[0].id),
        };
        let preview = earmark.forget(ForgetRequest { dry_run: true, ..request.clone() }).unwrap();
        assert!(preview.lines == 1 && preview.queued_seconds > 3.0, "{preview:?}");

        let happened_at = (earmark.now() - 1000).to_string();
        earmark.transcriber.unblock();
        earmark.hear(&quiet(90_000));
        earmark.say(ME, "later");
        earmark.import_records([
            json!({"type": "note", "kind": "plan", "text": "Lunch", "happened_at": happened_at}),
        ]);
        earmark.transcriber.block();
        earmark.say_without_waiting(ME, "latest");
        let reply = earmark.forget(ForgetRequest { preview: preview.preview, ..request }).unwrap();
        assert_eq!((reply.lines, reply.notes, reply.queued_seconds), (2, 0, 0.0));
        earmark.transcriber.unblock();
        earmark.wait_for_recognition();
        assert_eq!(earmark.all_rows(), [["?: later", "?: latest"]]);
        assert!(!contains_bytes(&earmark.home_bytes(), b"zxqv"));
    }
}

#[test]
fn the_last_minutes_of_a_clock_that_is_a_year_behind_take_no_speech_of_a_bridge() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.transcriber.block();
    earmark.send_packets(&packets("s", earmark.now() - MINUTE, &spoken(&["kept"]))).unwrap();
    earmark.jump_clock(-365 * DAY);
    let request = ForgetRequest { last_seconds: Some(60), ..Default::default() };
    let preview = earmark.forget(ForgetRequest { dry_run: true, ..request.clone() }).unwrap().preview;
    assert_eq!(earmark.forget(ForgetRequest { preview, ..request }).unwrap().queued_seconds, 0.0);
    earmark.transcriber.unblock();
    wait_until(|| earmark.export().contains("kept"));
}

#[test]
fn a_preview_that_was_not_copied_whole_is_refused() {
    let request = ForgetRequest { last_seconds: Some(60), preview: "{".to_owned(), ..Default::default() };
    assert_refused(Earmark::new().forget(request), Code::InvalidArgument, "preview is not from a dry run");
}
