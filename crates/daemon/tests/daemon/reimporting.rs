//! Importing a record again: with another title, without an id, and in the place of the stored one.

use earmark_api::{ListProfilesRequest, SaveNoteRequest};
use earmark_core::limits::{
    MAX_LINE_CHARS, MAX_NAMES_IN_MEMORY, MAX_PARTICIPANT_CHARS, MAX_SUMMARY_CHARS, MAX_TITLE_CHARS,
};
use earmark_store::Store;
use serde_json::{Value, json};
use tonic::Code;

use crate::harness::*;

/// How many records were added, replaced, and already imported.
fn import(earmark: &Earmark, file: &impl ToString, replace: bool) -> [u32; 3] {
    let reply = earmark.import_file(file.to_string().as_bytes(), replace).unwrap();
    [reply.added, reply.replaced, reply.already_imported]
}

fn exported(earmark: &Earmark) -> Value {
    serde_json::from_str(&earmark.export()).unwrap()
}

/// Records one long line by Kim, and returns its memory's id.
fn record_kim(earmark: &Earmark, text: &str) -> String {
    earmark.hear(&[speech(KIM, text, 4000), quiet(1000)].concat());
    earmark.end().finished[0].id.clone()
}

#[test]
fn an_export_whose_title_or_summary_was_edited_is_refused_and_then_applied_with_replace() {
    for (field, has_id) in [("title", true), ("summary", true), ("title", false)] {
        let earmark = Earmark::new();
        let id = record_kim(&earmark, "We take the ferry on Friday.");
        let mut record = exported(&earmark);
        record[field] = json!("Island weekend");
        if !has_id {
            record["id"] = Value::Null;
        }

        let refusal = earmark.import_file(record.to_string().as_bytes(), false);
        assert_refused(refusal, Code::AlreadyExists, "exists with another title or summary; pass --replace");
        assert_eq!(import(&earmark, &record, true), [0, 1, 0]);
        assert_eq!(exported(&earmark)[field], "Island weekend");
        assert_eq!(earmark.search_ids(query("island")), [id.as_str()]);
        assert_eq!(import(&earmark, &record, false), [0, 0, 1]);
        // Teaching needs the line's voice, which a record does not hold.
        earmark.teach(&id, 1, "Kim");
    }
}

#[test]
fn a_title_that_the_user_changed_after_the_import_stays_until_replace_is_given() {
    let earmark = Earmark::new();
    let mut record = record("m", "2026-03-01", &["We take the ferry."]);
    record["title"] = json!("From the file");
    import(&earmark, &record, false);
    earmark.retitle("m", "My own").unwrap();

    let reply = earmark.import_file(record.to_string().as_bytes(), false).unwrap();
    assert_eq!((reply.already_imported, &exported(&earmark)["title"]), (1, &json!("My own")));
    assert!(reply.warnings.concat().contains("pass --replace"), "{:?}", reply.warnings);
    assert_eq!(import(&earmark, &record, true), [0, 1, 0]);
    assert_eq!(exported(&earmark)["title"], "From the file");
}

#[test]
fn a_title_that_earmark_picked_never_takes_the_place_of_the_users() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &["We take the ferry."])]);
    let export = exported(&earmark);
    earmark.retitle("m", "My own").unwrap();
    assert_eq!([import(&earmark, &export, false), import(&earmark, &export, true)], [[0, 0, 1]; 2]);
    assert_eq!(exported(&earmark)["title"], "My own");
}

#[test]
fn replacing_a_record_keeps_the_voices_that_its_lines_taught() {
    let earmark = Earmark::new();
    let id = record_kim(&earmark, "We take the ferry on Friday.");
    earmark.teach(&id, 1, "Kim");
    let mut record = exported(&earmark);
    record["lines"][0]["text"] = json!("We take the ferry on Saturday.");
    assert_eq!(import(&earmark, &record, true), [0, 1, 0]);

    let reply = earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap();
    assert_eq!(
        reply.profiles.iter().map(|profile| profile.name.as_deref()).collect::<Vec<_>>(),
        [Some("Kim")]
    );
}

#[test]
fn what_was_replaced_is_gone_from_the_disk_when_the_import_returns() {
    let earmark = Earmark::new();
    let version = |title: &str, text: &str| json!({"id": "m", "started_at": "2026-03-01", "title": title, "lines": [{"text": text}]});
    let is_on_disk = |word: &str| contains_bytes(&earmark.home_bytes(), word.as_bytes());
    import(&earmark, &version("quokka", "zeppelin"), false);
    assert!(is_on_disk("quokka") && is_on_disk("zeppelin"));

    import(&earmark, &version("quokka", "other words"), true);
    assert!(!is_on_disk("zeppelin"));
    import(&earmark, &version("other title", "other words"), true);
    assert!(!is_on_disk("quokka"));
}

#[test]
fn records_without_ids_that_share_a_start_are_each_known_again() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let mut file = String::new();
    for number in 0..100 {
        let variant = format!("Variant {number}");
        for record in [
            json!({"started_at": "2026-03-01", "lines": [{"text": variant}]}),
            json!({"started_at": "2026-03-01", "title": variant, "lines": [{"text": "same"}]}),
            json!({"started_at": "2026-03-01", "participants": [variant], "lines": [{"text": "same"}]}),
        ] {
            file += &format!("{record}\n");
        }
    }
    assert_eq!(import(&earmark, &file.repeat(2), false), [300, 0, 300]);
    for memory in earmark.memories().iter().take(3) {
        earmark.retitle(&memory.id, "My own").unwrap();
    }
    assert_eq!(import(&earmark, &file, false), [0, 0, 300]);
}

#[test]
fn a_record_past_a_limit_stores_nothing_and_one_at_every_limit_can_be_used() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let filled = |chars: usize| format!("ferry {}", "好".repeat(chars - "ferry ".len()));
    let mut participants: Vec<String> =
        (1..MAX_NAMES_IN_MEMORY).map(|number| format!("Guest {number}")).collect();
    participants.push(filled(MAX_PARTICIPANT_CHARS));
    let mut largest =
        record("m", "2026-03-01", &[&format!("ferry {}", "<".repeat(MAX_LINE_CHARS - "ferry ".len()))]);
    largest["summary"] = json!(filled(MAX_SUMMARY_CHARS));
    largest["participants"] = json!(participants);

    largest["title"] = json!(filled(MAX_TITLE_CHARS + 1));
    let file = format!("{}\n{largest}", record("good", "2026-03-01", &["x"]));
    let message = "line 2: title has 10001 characters, but the limit is 10000; shorten it";
    assert_refused(earmark.import_file(file.as_bytes(), false), Code::InvalidArgument, message);
    assert_eq!(earmark.export(), "");

    largest["title"] = json!(filled(MAX_TITLE_CHARS));
    assert_eq!(import(&earmark, &largest, false), [1, 0, 0]);
    assert_eq!(ids(&earmark.memories()), ["m"]);
    assert_eq!(earmark.search_ids(query("ferry")), ["m"]);
    assert_eq!(earmark.fetch(page_of("m")).unwrap().lines.len(), 1);
    assert_eq!(import(&earmark, &earmark.export(), false), [0, 0, 1]);
}

#[test]
fn a_file_from_before_a_split_is_known_again_and_replaces_both_parts() {
    for has_id in [true, false] {
        let earmark = Earmark::new();
        let mut file = record("m", "2026-03-01", &["one", "two", "three", "four"]);
        if !has_id {
            file["id"] = Value::Null;
        }
        import(&earmark, &file, false);
        let id = earmark.memories()[0].id.clone();
        earmark.split(&earmark.split(&id, 2).unwrap(), 4).unwrap();
        assert_eq!([import(&earmark, &file, false), import(&earmark, &file, true)], [[0, 0, 1]; 2]);

        (file["id"], file["lines"][2]["text"]) = (json!(id), json!("free"));
        assert_eq!(import(&earmark, &file, true), [0, 1, 0]);
        assert_eq!(earmark.all_rows(), [["?: one", "?: two", "?: free", "?: four"]]);
    }
}

#[test]
fn the_lines_that_a_replacement_still_has_keep_their_audio_and_voices_under_any_number() {
    let earmark = Earmark::with(KEEPS_AUDIO);
    let id = earmark.converse(ME, &["one", "two", MUMBLING, "three"]);
    let mut record = exported(&earmark);
    record["lines"].as_array_mut().unwrap().remove(1);
    (record["lines"][1]["n"], record["lines"][1]["text"]) = (json!(2), json!("free"));
    record["unclear"][0]["after_line"] = json!(1);
    assert_eq!(import(&earmark, &record, true), [0, 1, 0]);

    assert_eq!(
        (earmark.play(&id, &[]).unwrap(), earmark.audio_files().len()),
        (vec!["one".into(), MUMBLING.into(), "three".into()], 3)
    );
    earmark.enrol(ME, "");
    assert_eq!(earmark.rows(&id), ["me: one", "me: free"]);
}

/// Records that take many transactions. One of them alone takes several.
fn large_file() -> String {
    let texts = ["The ferry leaves at nine."; 2500];
    let length = |number| if number == 1 { 2500 } else { 400 };
    (0..40)
        .map(|number| format!("{}\n", record(&format!("r{number}"), "2026-03-02", &texts[..length(number)])))
        .collect()
}

#[test]
fn a_large_file_that_is_refused_at_its_end_leaves_nothing_and_replaces_nothing() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let note =
        json!({"type": "note", "id": "n", "kind": "plan", "text": "Lunch", "happened_at": "2026-03-01"});
    earmark.import_records([record("m", "2026-03-01", &["old"]), note]);
    let before = earmark.export();
    let file = format!("{}\n{}", record("m", "2026-03-01", &["new"]), large_file());
    let refused = format!("{file}{}", record("n", "2026-03-01", &["no note"]));
    assert_refused(
        earmark.import_file(refused.as_bytes(), true),
        Code::AlreadyExists,
        "nothing was imported",
    );
    assert_eq!(earmark.export(), before);

    assert_eq!(import(&earmark, &file, true), [40, 1, 0]);
    assert_eq!((earmark.rows("m"), earmark.memory("r1").line_count), (vec!["?: new".to_owned()], 2500));
}

#[test]
fn a_note_is_saved_and_a_memory_is_forgotten_in_the_middle_of_a_large_import() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([record("m", "2026-03-01", &["zxqv"])]);
    std::thread::scope(|scope| {
        scope.spawn(|| import(&earmark, &large_file(), false));
        wait_until(|| earmark.fetch(page_of("r0")).is_ok());
        let note =
            SaveNoteRequest { text: "Lunch".to_owned(), kind: "plan".to_owned(), ..Default::default() };
        earmark.call(async |client| client.save_note(note).await).unwrap();
        earmark.forget(lines_of("m", &[])).unwrap();
        assert!(earmark.fetch(page_of("r39")).is_err(), "they have waited for all of the import");
    });
}

#[test]
fn what_an_import_had_added_when_the_process_died_is_gone_at_the_next_start() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([record("kept", "2026-03-01", &["one"]), record("half", "2026-03-02", &["two"])]);
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| {
        let store = Store::open(&home.path().join("earmark.db")).unwrap();
        store.write(|store| store.set_provisional(store.memory_by_id("half")?.unwrap().key)).unwrap();
    });
    assert_eq!(ids(&earmark.memories()), ["kept"]);
}
