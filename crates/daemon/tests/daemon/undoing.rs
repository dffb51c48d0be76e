//! Undoing corrections, marks, namings and splits.

use earmark_api::*;
use earmark_core::time::MINUTE;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

/// All that the user can see of the memories, the voices and the spellings.
fn state(earmark: &Earmark) -> (String, Vec<String>, Vec<Spelling>) {
    let profiles =
        earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles;
    let spellings =
        earmark.call(async |client| client.list_spellings(ListSpellingsRequest {}).await).unwrap();
    (
        earmark.export(),
        profiles.into_iter().map(|each| format!("{:?} {}", each.name, each.enrolments)).collect(),
        spellings.spellings,
    )
}

fn rename(earmark: &Earmark, name: &str, new_name: &str) {
    let request = RenamePersonRequest { name: name.to_owned(), new_name: new_name.to_owned() };
    earmark.call(async |client| client.rename_person(request).await).unwrap();
}

#[test]
fn a_named_step_is_undone_only_while_it_is_the_latest() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([record("m", "2026-03-01", &["one"])]);
    let undo = |dry_run, step: &str| {
        earmark.call(async |client| client.undo(UndoRequest { dry_run, step: step.to_owned() }).await)
    };
    earmark.correct("m", 1, "two").unwrap();
    let step = undo(true, "").unwrap().step;
    earmark.correct("m", 1, "three").unwrap();
    assert_refused(undo(false, &step), Code::NotFound, "no longer the latest");
    earmark.undo().unwrap();
    undo(false, &step).unwrap();
    assert_eq!(earmark.rows("m"), ["?: one"]);
}

#[test]
fn each_kind_of_change_is_taken_back_exactly_the_last_first_and_after_a_restart() {
    let earmark = Earmark::with(KEEPS_AUDIO);
    let ids = [(); 2].map(|()| {
        earmark.say(ME, "I will ask Shivon about the tent.");
        earmark.say(STRANGER, "The parcel is for you.");
        earmark.converse(KIM, &["Shivon has the stove.", "I will bring the ladder."])
    });
    earmark.enrol(STRANGER, "Lee");
    earmark.import_records([json!({"id": "typed", "started_at": "2026-03-01", "title": "Lunch with Shivon",
        "summary": "Shivon is late.", "participants": ["Kim"], "lines": [{"text": "Shivon is late."}]})]);
    let name_voice = || {
        let voices =
            earmark.call(async |client| client.list_people(ListPeopleRequest {}).await).unwrap().voices;
        let request = NameVoiceRequest { voice: voices[0].id.clone(), name: "Kim".to_owned() };
        earmark.call(async |client| client.name_voice(request).await).unwrap();
    };
    let changes: [&dyn Fn(); 9] = [
        &|| drop(earmark.correct("typed", 1, "Nobody is late.").unwrap()),
        &|| earmark.teach(&ids[0], 1, ""),
        &|| earmark.learn_spelling("Shivon", "Siobhan"),
        &name_voice,
        &|| drop(earmark.split(&ids[0], 3).unwrap()),
        &|| earmark.mark(&ids[0], 1, "unknown"),
        &|| rename(&earmark, "Kim", "Lee"),
        &|| earmark.learn_spelling("Siobhan", "Shivon"),
        &|| drop(earmark.split(&ids[0], 2).unwrap()),
    ];
    let mut states = Vec::new();
    for change in changes {
        states.push(state(&earmark));
        change();
        assert_ne!(Some(&state(&earmark)), states.last());
    }

    let earmark = earmark.restart(KEEPS_AUDIO);
    while let Some(before) = states.pop() {
        let reply = earmark.undo().unwrap();
        assert_eq!((state(&earmark), reply.next.is_some()), (before, !states.is_empty()), "{}", reply.undone);
    }
    assert_refused(earmark.undo(), Code::NotFound, "there is nothing to undo");
    assert_eq!(earmark.play(&ids[0], &[]).unwrap().len(), 4);
    assert!(earmark.search_ids(query("ladder")).contains(&ids[0]));
    assert!(!contains_bytes(&earmark.home_bytes(), b"siobhan"));
}

#[test]
fn a_title_that_the_user_has_written_since_stays() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &["Ask Shivon."])]);
    earmark.retitle("m", "Shivon").unwrap();
    earmark.learn_spelling("Shivon", "Siobhan");
    earmark.retitle("m", "My own").unwrap();
    earmark.undo().unwrap();
    assert_eq!(
        (earmark.rows("m"), earmark.memory("m").title()),
        (vec!["?: Ask Shivon.".to_owned()], "My own")
    );
}

#[test]
fn the_old_words_are_in_no_backup_and_leave_the_disk_after_half_an_hour_or_with_any_forget() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([
        record("m", "2026-03-01", &["zxqva", "zxqvb"]),
        record("other", "2026-03-02", &["x"]),
    ]);
    earmark.correct("m", 1, "one").unwrap();
    assert!(!contains_bytes(&earmark.backup(), b"zxqva"));
    earmark.advance_clock(29 * MINUTE);
    earmark.correct("m", 2, "two").unwrap();
    assert!(contains_bytes(&earmark.home_bytes(), b"zxqva"));
    earmark.advance_clock(2 * MINUTE);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"zxqva"));

    assert!(
        earmark.forget(lines_of("other", &[])).unwrap().warnings.concat().contains("no longer be undone")
    );
    assert!(!contains_bytes(&earmark.home_bytes(), b"zxqvb"));
    assert_refused(earmark.undo(), Code::NotFound, "for 30 minutes");
    assert_eq!(earmark.rows("m"), ["?: one", "?: two"]);
}
