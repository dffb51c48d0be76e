//! Things that go wrong around the daemon: clocks that jump, disks that fill and files that break.

use std::time::{Duration, Instant};

use earmark_api::{BackupRequest, SaveNoteRequest};
use earmark_core::time::{HOUR, MINUTE, SECOND};
use earmark_daemon::{HomeHolder, RestoreOptions, restore};
use jiff::tz::TimeZone;
use tonic::Code;

use crate::harness::*;

#[test]
fn a_clock_that_is_set_back_ends_the_memory_and_a_new_zone_shows_at_once() {
    let earmark = Earmark::new();
    earmark.say(ME, "by the wrong clock");
    earmark.jump_clock(-HOUR);
    earmark.say(ME, "by the right one");
    earmark.wait_for_finished(1);
    earmark.clock.set_zone(TimeZone::get("Europe/Berlin").unwrap());
    let context = earmark.context();
    assert_eq!(context.timezone, "Europe/Berlin");
    assert!(context.text.contains("[06:00:05] by the right one"), "{}", context.text);
}

#[test]
fn a_sound_cards_drift_is_taken_out_between_utterances() {
    let earmark = Earmark::new();
    earmark.advance_clock(2 * SECOND);
    earmark.say(ME, "on time");
    assert_eq!(&earmark.memories()[0].started_at[11..19], "14:00:02");
}

#[test]
fn an_overrun_in_mid_utterance_leaves_a_gap_in_the_times() {
    let earmark = Earmark::new();
    earmark.hear(&speech(ME, "before", 2000));
    earmark.overrun(speech(ME, "kept", 1000), 2 * SECOND);
    earmark.say(ME, "after");
    let lines = earmark.fetch(page_of(&earmark.memories()[0].id)).unwrap().lines;
    let times =
        lines.iter().map(|line| (&line.started_at[17..19], &line.ended_at[17..19], line.text.as_str()));
    assert_eq!(Vec::from_iter(times), [("00", "03", "before kept"), ("05", "09", "after")]);
}

#[test]
fn a_passage_that_cannot_be_embedded_holds_up_no_other() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([
        record("pet", "2026-03-01", &["a puppy"]),
        record("bad", "2026-03-02", &[FAILING_WORDS]),
    ]);
    assert_eq!(earmark.search_ids(query("dog")), ["pet"]);
    assert_eq!(earmark.search_ids(query(FAILING_WORDS)), ["bad"]);
    assert_eq!(earmark.status().problems, [""; 0]);
}

#[test]
fn a_note_is_saved_while_the_text_model_downloads() {
    let earmark = Earmark::with(Setup { is_text_model_downloading: true, ..NO_MICROPHONE });
    earmark.advance_clock(MINUTE);
    let note = SaveNoteRequest { text: "Buy tea".to_owned(), kind: "goal".to_owned(), ..Default::default() };
    let saved = earmark.call(async |client| client.save_note(note).await).unwrap();
    assert!(saved.text.contains("the text model is still loading"), "{}", saved.text);
    assert!(earmark.export().contains("Buy tea"));
}

#[test]
fn a_capture_that_stays_lost_is_announced_once_and_so_is_its_return() {
    let mut earmark = Earmark::new();
    earmark.unplug_microphone();
    wait_until(|| {
        earmark.advance_clock(MINUTE);
        !earmark.notifier.notices().is_empty()
    });
    // The daemon looks for something to announce once in each real second, whatever its clock says.
    // This gives it two more chances to repeat itself, each long after the first notice.
    let first_notice = Instant::now();
    wait_until(|| {
        earmark.advance_clock(MINUTE);
        first_notice.elapsed() > Duration::from_millis(2500)
    });

    earmark.plug_microphone_in();
    wait_until(|| {
        earmark.hear(&quiet(320));
        earmark.notifier.notices().len() > 1
    });
    let notices = earmark.notifier.notices();
    assert_eq!(notices[0], "Earmark is not listening: it was unplugged");
    assert!(notices.len() == 2 && notices[1].starts_with("Earmark is listening again"), "{notices:?}");
}

#[test]
fn a_full_disk_stops_capture_and_says_so_while_queries_go_on() {
    let earmark = Earmark::new();
    earmark.say(ME, "stored before");
    let earmark = earmark.restart(Setup { reserve_bytes: u64::MAX, ..DEFAULT_SETUP });
    wait_until(|| earmark.context().text.contains("not listening: the disk is full"));
    assert_refused(
        earmark.send_packets(&packets("s", earmark.now(), &spoken(&["x"]))),
        Code::ResourceExhausted,
        "the disk is full",
    );
    assert_eq!(earmark.all_rows(), [["?: stored before"]]);
}

#[test]
fn at_the_backlogs_cap_late_audio_is_refused_first_and_nothing_queued_is_dropped() {
    let capped = Setup { backlog_cap: MINUTE, ..NO_MICROPHONE };
    let earmark = Earmark::with(Setup { has_speech_model: false, ..capped });
    let send =
        |stream, began, count| earmark.send_packets(&packets(stream, began, &spoken(&vec!["x"; count])));
    send("a", earmark.now(), 8).unwrap();
    assert_refused(send("old", earmark.now() - HOUR, 1), Code::ResourceExhausted, "half of its cap of 1 min");
    send("b", earmark.now() + 40 * SECOND, 6).unwrap();
    assert_refused(
        send("c", earmark.now() + 70 * SECOND, 1),
        Code::ResourceExhausted,
        "reached its cap of 1 min",
    );
    assert!(earmark.status().problems.concat().contains("no audio is taken"));

    let earmark = earmark.restart(capped);
    earmark.wait_for_recognition();
    assert_eq!(earmark.memories()[0].total, 14);
}

#[test]
fn a_damaged_spool_is_set_aside_and_recording_goes_on() {
    let earmark = Earmark::new().restart_after(DEFAULT_SETUP, |home| {
        std::fs::write(home.path().join("spool.db"), [7; 9000]).unwrap();
    });
    earmark.say(ME, "still heard");
    assert_eq!(earmark.all_rows(), [["?: still heard"]]);
    assert!(earmark.status().problems.concat().contains("spool.damaged"));
}

#[test]
fn a_backup_made_while_recording_restores_memories_notes_and_voices() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    earmark.say(ME, "in the backup");
    earmark.import_records([
        serde_json::json!({"type": "note", "kind": "goal", "happened_at": "2026-03-01", "text": "a note"}),
    ]);
    earmark.hear(&speech(ME, "unfinished", 2000));
    let pieces = earmark.replies(async |client| client.backup(BackupRequest {}).await).unwrap();
    let backup = tempfile::NamedTempFile::new().unwrap();
    let empty_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&backup, Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.data))).unwrap();

    let restored = Earmark::new().restart_after(DEFAULT_SETUP, |home| {
        let lock = home.try_lock(HomeHolder::Command).unwrap().unwrap();
        let restore_from =
            |path, replace| restore(&lock, path, RestoreOptions { replace, ..Default::default() });
        let refusal = |path, replace| restore_from(path, replace).unwrap_err().to_string();
        assert!(refusal(backup.path(), false).contains("pass --replace"));
        assert!(refusal(empty_file.path(), true).contains("not a backup of Earmark"));
        restore_from(backup.path(), true).unwrap();
    });
    restored.advance_clock(10 * SECOND);
    restored.say(ME, "after it");
    assert_eq!(restored.all_rows(), [["me: in the backup", "me: after it"]]);
    assert!(restored.export().contains("a note"));
}
