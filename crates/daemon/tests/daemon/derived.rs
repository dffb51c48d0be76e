//! What rests on lines goes with them, whatever has happened to those lines in between. Nothing else goes.

use earmark_api::*;
use earmark_core::time::{DAY, MINUTE};
use serde_json::{Value, json};
use tonic::Code;

use crate::harness::*;

const TALK: [&str; 4] =
    ["The garden looks lovely.", "The roses are out.", "The spare key is with Zxqvarn.", "Bring the ladder."];

fn titled_record() -> Value {
    let mut record = record("m", "2026-03-01", &TALK);
    (record["title"], record["summary"]) =
        ("Garden and Zxqvarn".into(), "Roses, a garden, and Zxqvarn.".into());
    record
}

fn copy_of(earmark: &Earmark) -> Earmark {
    let copy = Earmark::new();
    copy.import_file(earmark.export().as_bytes(), false).unwrap();
    copy
}

#[track_caller]
fn assert_secret_is_gone(earmark: &Earmark) {
    assert!(!contains_bytes(&earmark.home_bytes(), b"zxqv"), "{}", earmark.export());
}

fn spelling_count(earmark: &Earmark) -> usize {
    earmark.call(async |client| client.list_spellings(ListSpellingsRequest {}).await).unwrap().spellings.len()
}

#[test]
fn a_title_goes_with_its_line_after_one_split_or_two_and_in_another_home() {
    for splits in [&[3][..], &[2, 3]] {
        let earmark = Earmark::new();
        earmark.import_records([titled_record()]);
        let last_part = splits.iter().fold("m".to_owned(), |id, &line| earmark.split(&id, line).unwrap());
        assert_eq!(earmark.memory("m").title(), "Garden and Zxqvarn");
        for home in [&copy_of(&earmark), &earmark] {
            let warnings = home.forget(lines_of(&last_part, &[])).unwrap().warnings.concat();
            assert!(warnings.contains("the title of m rests on those lines"), "{warnings}");
            assert_secret_is_gone(home);
        }
    }
}

#[test]
fn a_title_still_finds_its_line_when_the_part_between_them_is_forgotten() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &TALK)]);
    let middle = earmark.split("m", 2).unwrap();
    let last = earmark.split(&middle, 3).unwrap();
    earmark.retitle("m", "Zxqvarn").unwrap();
    earmark.forget(lines_of(&middle, &[])).unwrap();
    earmark.forget(lines_of(&last, &[(4, 4)])).unwrap();
    assert_eq!(earmark.memory("m").title(), "Zxqvarn");
    earmark.forget(lines_of(&last, &[])).unwrap();
    assert_secret_is_gone(&earmark);
}

#[test]
fn a_title_goes_with_a_line_that_has_lost_its_word_or_has_gained_it() {
    let earmark = Earmark::new();
    earmark.import_records([titled_record()]);
    earmark.correct("m", 3, "The spare key is with a friend.").unwrap();
    assert_eq!(earmark.memory("m").title(), "Garden and Zxqvarn");
    for home in [&copy_of(&earmark), &earmark] {
        home.forget(lines_of("m", &[(3, 3)])).unwrap();
        assert_secret_is_gone(home);
    }

    earmark.retitle("m", "A long talk about nothing much with Zxqvarn").unwrap();
    earmark.correct("m", 4, "Bring Zxqvarn.").unwrap();
    earmark.forget(lines_of("m", &[(4, 4)])).unwrap();
    assert_secret_is_gone(&earmark);
}

#[test]
fn a_title_stays_until_the_last_line_with_its_word_goes() {
    let earmark = Earmark::new();
    earmark.import_records([record(
        "m",
        "2026-03-01",
        &["Ask Zxqvarn.", "Good news.", "Zxqvarn knows.", "Bye now."],
    )]);
    earmark.retitle("m", "Good old Zxqvarn").unwrap();
    earmark.forget(lines_of("m", &[(1, 2)])).unwrap();
    assert_eq!(earmark.memory("m").title(), "Good old Zxqvarn");
    earmark.forget(lines_of("m", &[(3, 3)])).unwrap();
    assert_secret_is_gone(&earmark);
}

#[test]
fn an_imported_summary_in_another_script_goes_with_any_line() {
    let earmark = Earmark::new();
    let mut record = record("m", "2026-03-01", &TALK);
    record["summary"] = "备用钥匙在朋友那里。".into();
    earmark.import_records([record]);
    earmark.forget(lines_of("m", &[(3, 3)])).unwrap();
    assert!(!earmark.export().contains("钥匙"));
}

#[test]
fn forgetting_to_the_end_of_a_split_memory_is_refused_and_forgetting_all_of_it_names_the_other_part() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &TALK)]);
    let second = earmark.split("m", 3).unwrap();
    let from_line_2 = ForgetRequest { line_start: Some(2), ..lines_of("m", &[]) };
    assert_refused(earmark.forget(from_line_2.clone()), Code::OutOfRange, &second);
    let preview = earmark.forget(ForgetRequest { dry_run: true, ..lines_of("m", &[]) }).unwrap();
    assert!(preview.warnings.concat().contains(&second));

    earmark.forget(lines_of(&second, &[])).unwrap();
    assert_eq!(earmark.forget(from_line_2).unwrap().lines, 1);
}

/// Two talks of the user and Kim. The first has taught both voices.
fn taught_voices(setup: Setup) -> (Earmark, [String; 2]) {
    let earmark = Earmark::with(setup);
    let ids = [(); 2].map(|()| {
        earmark.advance_clock(5 * DAY);
        earmark.say(ME, "I will bring the tent.");
        earmark.converse(KIM, &["I will bring the stove."])
    });
    earmark.teach(&ids[0], 1, "");
    earmark.teach(&ids[0], 2, "Kim");
    (earmark, ids)
}

#[track_caller]
fn assert_marked(earmark: &Earmark, id: &str) {
    let lines = earmark.lines(id);
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| (line.speaker(), line.person()))),
        [("me", ""), ("others", "Kim")]
    );
    assert_eq!(earmark.memory(id).participants, ["Me", "Kim"]);
}

#[test]
fn a_forgotten_line_takes_its_voiceprint_and_leaves_the_marks_until_the_user_removes_them() {
    let (earmark, [first, second]) = taught_voices(DEFAULT_SETUP);
    let warnings = earmark.forget(lines_of(&first, &[])).unwrap().warnings.concat();
    assert!(warnings.contains("your voice") && warnings.contains("Kim's voice"), "{warnings}");
    assert_eq!(earmark.profile_count(), 0);
    let earmark = earmark.restart(DEFAULT_SETUP);
    earmark.enrol(STRANGER, "Lee");
    assert_marked(&earmark, &second);
    assert_eq!(earmark.rows(&earmark.converse(ME, &["Later."])), ["?: Later."]);

    // A mark that comes from a later enrolment goes with that enrolment.
    let later = earmark.converse(KIM, &["That is not me."]);
    earmark.teach(&later, 1, "");
    earmark.undo().unwrap();
    assert_eq!(earmark.lines(&second)[0].speaker(), "me");
    assert_ne!(earmark.lines(&second)[1].speaker(), "me");

    earmark.call(async |client| client.remove_profile(RemoveProfileRequest::default()).await).unwrap();
    assert_eq!(earmark.lines(&second)[0].speaker, None);
}

#[test]
fn retention_takes_neither_the_marks_nor_the_enrolments() {
    let (earmark, [first, second]) = taught_voices(Setup { retention: Some(7 * DAY), ..DEFAULT_SETUP });
    earmark.advance_clock(4 * DAY);
    wait_until(|| earmark.fetch(page_of(&first)).is_err());
    assert_marked(&earmark, &second);
    assert_eq!(
        (earmark.profile_count(), earmark.rows(&earmark.converse(ME, &["Later."]))),
        (2, vec!["me: Later.".into()])
    );
}

#[test]
fn a_voiceprint_goes_when_a_replacement_lacks_its_line() {
    let (earmark, [first, second]) = taught_voices(DEFAULT_SETUP);
    let export = earmark.export_with(ExportRequest { memory_id: first, ..Default::default() }).unwrap();
    let mut record: Value = serde_json::from_str(&export).unwrap();
    record["lines"].as_array_mut().unwrap().pop();
    earmark.import_file(record.to_string().as_bytes(), true).unwrap();
    assert_eq!(earmark.profile_count(), 1);
    assert!(!earmark.memory(record["id"].as_str().unwrap()).summary().contains("stove"));
    assert_marked(&earmark, &second);
}

#[test]
fn a_learnt_spelling_goes_with_the_last_line_that_it_spelled() {
    let earmark = Earmark::new();
    earmark.import_records([record("unrelated", "2026-03-01", &["Siobhan wrote a book."])]);
    let first = earmark.converse(ME, &["Ask Zxqvarn."]);
    earmark.learn_spelling("Zxqvarn", "Siobhan");
    let later = earmark.converse(ME, &["Zxqvarn is here.", "Fine."]);
    earmark.forget(lines_of(&first, &[])).unwrap();
    assert_eq!(spelling_count(&earmark), 1);

    earmark.correct(&later, 1, "Somebody is here.").unwrap();
    assert!(earmark.forget(lines_of(&later, &[(1, 1)])).unwrap().warnings.concat().contains("spelling"));
    assert_secret_is_gone(&earmark);
}

#[test]
fn a_spelling_that_was_learnt_in_advance_stays_until_it_has_had_a_line_and_lost_it() {
    let earmark = Earmark::new();
    earmark.learn_spelling("Shivon", "Zxqvarn");
    earmark.forget(lines_of(&earmark.converse(ME, &["Unrelated."]), &[])).unwrap();
    assert_eq!(spelling_count(&earmark), 1);
    earmark.forget(lines_of(&earmark.converse(ME, &["Ask Shivon."]), &[])).unwrap();
    assert_secret_is_gone(&earmark);
}

#[test]
fn a_correction_reaches_the_lines_of_a_late_upload_that_is_not_yet_shown() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.send_packets(&packets("s", earmark.now() - DAY, &spoken(&["Ask Shivon."]))).unwrap();
    wait_until(|| earmark.export().contains("Shivon"));
    assert!(earmark.memories().is_empty());
    earmark.learn_spelling("Shivon", "Siobhan");
    assert!(earmark.export().contains("Ask Siobhan."));
}

#[test]
fn a_place_goes_with_the_minutes_in_which_it_was_set_or_with_its_last_memory() {
    let earmark = Earmark::new();
    let set_place = |place: &str| {
        let request = SetPlaceRequest { place: place.to_owned() };
        earmark.call(async |client| client.set_place(request).await).unwrap();
    };
    set_place("Zxqvarn/Clinic");
    let id = earmark.converse(ME, &["one"]);
    set_place("Home");
    earmark.forget(lines_of(&id, &[])).unwrap();
    assert_secret_is_gone(&earmark);

    earmark.advance_clock(20 * MINUTE);
    set_place("Zxqvarn/Clinic");
    earmark.say(ME, "two");
    earmark.forget(ForgetRequest { last_seconds: Some(600), ..Default::default() }).unwrap();
    assert_secret_is_gone(&earmark);
    assert_eq!(earmark.memory(&earmark.converse(ME, &["three"])).place, None);
}

#[test]
fn a_removed_persons_name_leaves_notes_the_list_of_the_absent_and_what_is_kept_for_undoing() {
    let earmark = Earmark::new();
    let record = json!({"id": "m", "started_at": "2026-03-01", "participants": ["Zxqvarn"], "lines": [{"text": TALK[0]}]});
    earmark.import_records([record]);
    earmark.edit(json!({"memory_id": "m", "remove_people": ["Zxqvarn"]})).unwrap();
    assert_secret_is_gone(&earmark);

    earmark.import_records([json!({"type": "note", "kind": "plan", "text": "Lunch", "happened_at": "2026-03-01", "with": ["Zxqvarn"]})]);
    let request = MarkLineRequest {
        memory_id: "m".into(),
        line: 1,
        speaker: "others".into(),
        name: "Zxqvarn".into(),
        teach: false,
    };
    earmark.call(async |client| client.mark_line(request).await).unwrap();
    let request = RemovePersonRequest { name: "Zxqvarn".to_owned() };
    earmark.call(async |client| client.remove_person(request).await).unwrap();
    assert_secret_is_gone(&earmark);
}

#[test]
fn notes_that_quote_the_lines_are_listed_and_go_only_on_request() {
    let earmark = Earmark::new();
    let note = |id: &str, text: &str| json!({"type": "note", "id": id, "kind": "plan", "text": text, "happened_at": "2026-03-02"});
    earmark.import_records([
        record(
            "m",
            "2026-03-01",
            &["We pay the plumber on Friday.", "The code is 4471.", "押金下周转到房东账户。", TALK[0]],
        ),
        note("quotes", "Ana said that we pay the plumber on Friday"),
        note("number", "Door: 4471"),
        note("chinese", "记得押金下周转到房东账户"),
        note("same-words", "Friday: find a plumber, and pay the rent"),
        note("other-line", "The garden looks lovely"),
    ]);
    let listed = |reply: ForgetResponse| Vec::from_iter(reply.quoting_notes.into_iter().map(|note| note.id));
    let preview = earmark.forget(ForgetRequest { dry_run: true, ..lines_of("m", &[(1, 3)]) }).unwrap();
    assert_eq!(listed(preview), ["quotes", "number", "chinese"]);

    assert_eq!(listed(earmark.forget(lines_of("m", &[(1, 1)])).unwrap()), ["quotes"]);
    assert_eq!(
        earmark.forget(ForgetRequest { with_notes: true, ..lines_of("m", &[(2, 3)]) }).unwrap().notes,
        2
    );
    assert!(earmark.export().contains("Ana said") && !contains_bytes(&earmark.home_bytes(), b"4471."));
    assert_eq!(earmark.export().lines().count(), 4);
}

#[test]
fn a_quoted_promise_follows_the_corrections_of_its_line() {
    let earmark = Earmark::with(Setup { has_endpoint: true, ..DEFAULT_SETUP });
    let promise = "I am taking the deposit to Shivon on Friday.";
    let reply = json!({"title": "The deposit", "summary": "The deposit is due.", "commitments": [{"line": 2, "task": "take the deposit to Shivon"}]});
    *earmark.language_model.reply.lock() = Some(reply.to_string());
    earmark.import_records([record("m", "2026-03-01", &["The deposit is due.", promise])]);
    wait_until(|| earmark.memory("m").summary() == "The deposit is due.");
    *earmark.language_model.reply.lock() = None;
    let promises = || {
        let reply =
            earmark.call(async |client| client.list_commitments(ListCommitmentsRequest::default()).await);
        Vec::from_iter(reply.unwrap().commitments.into_iter().map(|commitment| commitment.text))
    };
    assert_eq!(promises(), [promise]);

    earmark.learn_spelling("Shivon", "Siobhan");
    assert_eq!(promises(), [promise.replace("Shivon", "Siobhan")]);
    assert_eq!(earmark.memory("m").summary(), "The deposit is due.");
    earmark.correct("m", 2, "I am taking the deposit to Siobhan on Monday.").unwrap();
    assert_eq!(promises(), ["I am taking the deposit to Siobhan on Monday."]);
    earmark.correct("m", 2, "It rained.").unwrap();
    assert!(promises().is_empty());
}
