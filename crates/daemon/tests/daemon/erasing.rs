//! Whatever deletes something also erases it from the disk, and damage to one file costs no more than that file.

use std::process::Command;

use earmark_api::*;
use earmark_core::time::{DAY, MINUTE};
use earmark_store::{Spool, Store};
use serde_json::json;

use crate::harness::*;

fn forget(earmark: &Earmark, id: &str) -> ForgetResponse {
    let request = ForgetRequest { memory_id: id.to_owned(), ..Default::default() };
    earmark.forget(request).unwrap()
}

fn remove_profile(earmark: &Earmark, name: &str) {
    earmark
        .call(async |client| {
            client.remove_profile(RemoveProfileRequest { name: name.to_owned(), enrolment: None }).await
        })
        .unwrap();
}

fn profile_count(earmark: &Earmark) -> usize {
    earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles.len()
}

/// Two memories in which Kim's voice is heard, and is taught under the name Zxqv by the first line of the first.
fn taught_voice() -> (Earmark, [String; 2]) {
    let earmark = Earmark::new();
    let ids = ["I am going to tell you about the garden.", "The roses came out last week."].map(|text| {
        earmark.say(KIM, text);
        earmark.say(ME, "The weather is fine today.");
        earmark.end().finished[0].id.clone()
    });
    earmark.teach(&ids[0], 1, "Zxqv");
    assert!(ids.iter().all(|id| earmark.memory(id).participants == ["Zxqv"]));
    (earmark, ids)
}

#[track_caller]
fn assert_name_is_gone(earmark: &Earmark) {
    assert!(earmark.memories().iter().all(|memory| memory.participants.is_empty()));
    assert!(!contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn a_removed_profiles_name_is_gone_even_without_the_voiceprint_model() {
    let (earmark, _) = taught_voice();
    let earmark = earmark.restart(Setup { has_voiceprint_model: false, ..NO_MICROPHONE });
    remove_profile(&earmark, "Zxqv");
    assert_name_is_gone(&earmark);
}

#[test]
fn a_name_is_gone_when_the_line_that_taught_it_is_marked_again_or_when_its_last_line_is_forgotten() {
    let (earmark, [first, second]) = taught_voice();
    earmark.mark(&first, 1, "others");
    earmark.advance_clock(31 * MINUTE);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"zxqv"));
    assert_name_is_gone(&earmark);

    earmark.teach(&first, 1, "Zxqv");
    forget(&earmark, &first);
    assert_eq!(earmark.memory(&second).participants, ["Zxqv"]);
    forget(&earmark, &second);
    assert_name_is_gone(&earmark);
}

#[test]
fn a_participant_whom_the_user_added_stays_when_the_profile_is_removed() {
    let (earmark, [first, second]) = taught_voice();
    let edit = EditMemoryRequest {
        memory_id: second.clone(),
        add_people: vec!["Zxqv".into()],
        ..Default::default()
    };
    earmark.call(async |client| client.edit_memory(edit).await).unwrap();
    remove_profile(&earmark, "Zxqv");
    assert_eq!([first, second].map(|id| earmark.memory(&id).participants.len()), [0, 1]);
}

#[test]
fn a_replaced_or_removed_voiceprint_leaves_the_disk_at_once() {
    let earmark = Earmark::with(NO_MICROPHONE);
    // The scripted voiceprint of each speaker is 1 in that speaker's dimension, and 0 in the other three.
    let is_on_disk = |speaker: usize| {
        let values = [0, 1, 2, 3].map(|dimension| f32::from(dimension == speaker).to_le_bytes());
        contains_bytes(&earmark.home_bytes(), values.as_flattened())
    };
    earmark.enrol(KIM, "Kim");
    assert!(is_on_disk(KIM));
    earmark.enrol_audio(&speech(STRANGER, "", 16_000), "Kim", true).unwrap();
    assert!(is_on_disk(STRANGER) && !is_on_disk(KIM));
    remove_profile(&earmark, "Kim");
    assert!(!is_on_disk(STRANGER));
}

#[test]
fn a_replaced_memory_keeps_the_profile_that_it_taught_until_that_line_is_forgotten() {
    let (earmark, [first, _]) = taught_voice();
    let record =
        earmark.export_with(ExportRequest { memory_id: first.clone(), ..Default::default() }).unwrap();
    assert_eq!(
        earmark.import_file(record.replace("garden", "orchard").as_bytes(), true).unwrap().replaced,
        1
    );
    assert_eq!(profile_count(&earmark), 1);
    forget(&earmark, &first);
    assert_eq!(profile_count(&earmark), 0);
}

#[test]
fn each_of_several_forgets_at_once_leaves_nothing_when_it_returns() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let words = ["zxqva", "zxqvb", "zxqvc", "zxqvd"];
    earmark.import_records(words.map(|word| record(&word[4..], "2026-03-01", &[word])));
    std::thread::scope(|scope| {
        for word in words {
            let earmark = &earmark;
            scope.spawn(move || {
                forget(earmark, &word[4..]);
                assert!(!contains_bytes(&earmark.home_bytes(), word.as_bytes()));
            });
        }
    });
}

#[test]
fn a_memory_that_is_too_long_for_one_transaction_is_forgotten_whole() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let lines = Vec::from_iter((0..4500).map(|second| json!({"start": second, "text": "zxqv"})));
    earmark.import_records([json!({"id": "long", "started_at": "2026-03-01", "lines": lines})]);
    let reply = forget(&earmark, "long");
    assert_eq!((reply.lines, reply.whole_memories), (4500, 1));
    assert!(earmark.export().is_empty() && !contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn a_forget_that_ended_before_its_scrub_is_completed_at_the_next_start() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([record("m", "2026-03-01", &["zxqv"])]);
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| {
        let store = Store::open(&home.path().join("earmark.db")).unwrap();
        store.write(|store| store.forget_memory(store.memory_by_id("m")?.unwrap().key)).unwrap();
        drop(store);
        assert!(contains_bytes(&std::fs::read(home.path().join("earmark.db")).unwrap(), b"zxqv"));
    });
    assert!(earmark.search_ids(query("zxqv")).is_empty());
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"zxqv"));
}

#[test]
fn a_stream_whose_position_was_pruned_is_not_stored_twice_and_other_old_audio_is_still_taken() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let began = earmark.now() - MINUTE;
    let stream = with_end_of_stream(packets("walk", began, &spoken(&["one", "two"])));
    earmark.send_packets(&stream).unwrap();
    earmark.end();
    earmark.advance_clock(31 * DAY);
    let spool = Spool::open(&earmark.home.path().join("spool.db")).unwrap();
    wait_until(|| spool.arrived_since(0).unwrap().is_empty());

    earmark.send_packets(&stream).unwrap();
    earmark.send_packets(&with_end_of_stream(packets("earlier", began - DAY, &spoken(&["new"])))).unwrap();
    earmark.wait_for_recognition();
    earmark.wait_for_finished(2);
    assert_eq!(earmark.all_rows(), [vec!["?: new"], vec!["?: one", "?: two"]]);
}

#[test]
fn a_spool_that_is_damaged_while_the_daemon_runs_is_replaced_and_later_speech_is_heard() {
    let earmark = Earmark::new();
    earmark.say(ME, "before");
    // A scrub leaves no good copy of the page in the log or in the writer's cache, which would repair it unnoticed.
    earmark.import_records([record("m", "2026-03-01", &["to be forgotten"])]);
    forget(&earmark, "m");
    // Another process writes, because closing the file in this one would drop SQLite's locks.
    let overwrite_root_of_chunks = "yes | dd of=spool.db bs=4096 seek=4 count=1 conv=notrunc 2>/dev/null";
    Command::new("sh")
        .args(["-c", overwrite_root_of_chunks])
        .current_dir(earmark.home.path())
        .status()
        .unwrap();

    earmark.say(ME, "during");
    earmark.say(ME, "after");
    assert_eq!(earmark.all_rows(), [["?: before", "?: during", "?: after"]]);
    let problems = earmark.status().problems.concat();
    assert!(problems.contains("spool.damaged") && !problems.contains("restore"), "{problems}");
}
