//! Restoring a backup over a home in which the user has paused and forgotten since.

use earmark_api::{PauseRequest, ResumeRequest};
use earmark_core::time::MINUTE;
use earmark_daemon::{Home, HomeHolder, RestoreOptions, Restored, restore};
use serde_json::json;

use crate::harness::*;

const REPLACE: RestoreOptions = RestoreOptions { replace: true, bring_back_forgotten: false };

fn restore_into(home: &Home, backup: &[u8], options: RestoreOptions) -> Restored {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, backup).unwrap();
    restore(&home.try_lock(HomeHolder::Command).unwrap().unwrap(), file.path(), options).unwrap()
}

/// Returns a backup with secrets, and the home in which they were then forgotten.
fn forgotten_since_backup() -> (Vec<u8>, Earmark) {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([
        record("zxqv", "2026-03-01", &["one"]),
        record("split", "2026-03-02", &["two", "three", "zxqv"]),
        record("joined", "2026-03-03", &["four", "zxqv", "five"]),
        json!({"type": "note", "id": "n", "kind": "plan", "text": "zxqv", "happened_at": "2026-03-01"}),
    ]);
    earmark.split("joined", 2).unwrap();
    let backup = earmark.backup();
    earmark.undo().unwrap();
    let second = earmark.split("split", 2).unwrap();
    for (id, ranges) in [("zxqv", &[][..]), (&second, &[(3, 3)]), ("joined", &[(2, 2)]), ("n", &[])] {
        earmark.forget(lines_of(id, ranges)).unwrap();
    }
    (backup, earmark)
}

#[test]
fn what_was_forgotten_since_is_forgotten_again_before_the_restore_returns() {
    let (backup, earmark) = forgotten_since_backup();
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| {
        let restored = restore_into(home, &backup, REPLACE);
        assert_eq!((restored.lines_forgotten, restored.notes_forgotten), (3, 1));
        assert!(!contains_bytes(&std::fs::read(home.path().join("earmark.db")).unwrap(), b"zxqv"));
    });
    assert_eq!(earmark.all_rows(), [vec!["?: two", "?: three"], vec!["?: four"], vec!["?: five"]]);

    // What the user has brought back on purpose is in the next backup to stay.
    earmark.import_records([record("zxqv", "2026-03-01", &["one"])]);
    let backup = earmark.backup();
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| drop(restore_into(home, &backup, REPLACE)));
    assert_eq!(earmark.rows("zxqv"), ["?: one"]);
}

#[test]
fn on_request_it_comes_back() {
    let (backup, earmark) = forgotten_since_backup();
    let options = RestoreOptions { bring_back_forgotten: true, ..REPLACE };
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| drop(restore_into(home, &backup, options)));
    assert_eq!((earmark.rows("split").len(), earmark.export().lines().count()), (3, 5));
}

#[test]
fn a_pause_stays_and_one_that_has_ended_does_not_come_back() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let listening = earmark.backup();
    earmark.call(async |client| client.pause(PauseRequest::default()).await).unwrap();
    let paused = earmark.backup();
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| {
        assert!(restore_into(home, &listening, REPLACE).paused_until.is_some());
    });
    assert_eq!(earmark.status().capture, "paused");

    earmark.advance_clock(MINUTE);
    earmark.call(async |client| client.resume(ResumeRequest {}).await).unwrap();
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| drop(restore_into(home, &paused, REPLACE)));
    earmark.advance_clock(MINUTE);
    earmark.say_through_bridge("s", &["heard"]);
    assert_eq!(earmark.all_rows(), [["?: heard"]]);
}

#[test]
fn over_a_damaged_database_it_works_and_says_what_it_could_not_read() {
    let (backup, earmark) = forgotten_since_backup();
    let earmark = earmark.restart_after(NO_MICROPHONE, |home| {
        std::fs::write(home.path().join("earmark.db"), [7; 5000]).unwrap();
        assert!(restore_into(home, &backup, REPLACE).unreadable_history.is_some());
    });
    assert_eq!(earmark.rows("split").len(), 3);
}
