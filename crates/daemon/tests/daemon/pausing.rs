//! Pauses and quiet hours. The microphone's release is tested on a real sound server.

use earmark_api::{MuteRequest, PauseRequest, ResumeRequest};
use earmark_core::time::{DAY, HOUR, MINUTE, SECOND};
use earmark_store::Store;

use crate::harness::*;

fn pause(earmark: &Earmark, seconds: Option<u32>) {
    earmark.call(async |client| client.pause(PauseRequest { seconds }).await).unwrap();
}

fn resume(earmark: &Earmark) -> bool {
    earmark.call(async |client| client.resume(ResumeRequest {}).await).unwrap().was_paused
}

#[test]
fn a_pause_ends_the_memory_outlasts_a_restart_and_says_so() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.say_through_bridge("a", &["before"]);
    pause(&earmark, None);
    assert_eq!(earmark.status().finished_memories, 1);

    let earmark = earmark.restart(NO_MICROPHONE);
    earmark.say_through_bridge("b", &["private"]);
    assert!(earmark.context().text.contains("capture=\"paused\""));
    assert_eq!([resume(&earmark), resume(&earmark)], [true, false]);
    earmark.say_through_bridge("c", &["after"]);
    assert_eq!(earmark.all_rows(), [["?: before"], ["?: after"]]);
}

#[test]
fn a_mute_lasts_as_long_as_its_call_covers_bridges_and_ends_no_conversation() {
    let earmark = Earmark::new();
    earmark.say(ME, "before");
    let call = earmark.call(async |client| client.mute(MuteRequest {}).await).unwrap();
    wait_until(|| earmark.status().capture == "muted");
    earmark.say(ME, "played");
    earmark.say_through_bridge("a", &["played too"]);
    drop(call);
    wait_until(|| earmark.status().capture != "muted");
    earmark.hear(&quiet(1500));
    earmark.say(ME, "after");
    assert_eq!(earmark.all_rows(), [["?: before", "?: after"]]);
}

#[test]
fn a_microphone_that_opens_after_a_pause_brings_nothing_from_inside_it() {
    let earmark = Earmark::new();
    earmark.hear(&quiet(100));
    pause(&earmark, None);
    earmark.advance_clock(MINUTE);
    resume(&earmark);
    // This read spans the pause, so the microphone is closed and opened again.
    earmark.overrun(quiet(100), 0);
    earmark.hear_from_before_opening(speech(ME, "private", 4000));
    earmark.hear(&quiet(1000));
    earmark.say(ME, "after");
    assert_eq!(earmark.all_rows(), [["?: after"]]);
}

#[test]
fn what_a_bridge_captured_during_a_pause_is_acknowledged_and_dropped_however_late() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let all = with_end_of_stream(packets(
        "s",
        earmark.now() - 5 * SECOND,
        &spoken(&["before", "private", "secret", "after"]),
    ));
    pause(&earmark, Some(10));
    earmark.advance_clock(30 * DAY);
    assert_eq!(
        (earmark.status().capture.as_str(), earmark.send_packets(&all).unwrap()),
        ("off", 20 * 16_000)
    );
    earmark.advance_clock(MINUTE);
    earmark.wait_for_finished(1);
    assert_eq!(earmark.all_rows(), [["?: before", "?: after"]]);
}

#[test]
fn quiet_hours_pause_across_midnight_unless_the_user_resumes_that_night() {
    let earmark = Earmark::with(Setup { quiet_hours: "22:00-07:00", ..NO_MICROPHONE });
    earmark.advance_clock(12 * HOUR);
    assert_eq!(earmark.status().capture_detail, "paused until 2026-03-06 07:00");
    earmark.say_through_bridge("a", &["asleep"]);
    assert!(resume(&earmark));
    earmark.say_through_bridge("b", &["awake"]);
    earmark.advance_clock(DAY);
    earmark.say_through_bridge("c", &["asleep again"]);
    assert_eq!(
        (earmark.all_rows(), earmark.status().capture),
        (vec![vec!["?: awake".to_owned()]], "paused".to_owned())
    );
}

/// Runs `work` while another connection holds the database's write lock, as a long import would.
fn while_the_database_is_busy(earmark: &Earmark, work: impl FnOnce()) {
    let store = Store::open(&earmark.home.path().join("earmark.db")).unwrap();
    let outcome: earmark_store::Result<()> = store.write(|_| {
        work();
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_pause_takes_hold_while_the_database_is_busy_and_is_saved_afterwards() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.say_through_bridge("a", &["before"]);
    while_the_database_is_busy(&earmark, || {
        pause(&earmark, None);
        assert_eq!(earmark.status().capture, "paused");
        earmark.say_through_bridge("b", &["private"]);
    });
    earmark.wait_for_finished(1);

    let earmark = earmark.restart(NO_MICROPHONE);
    assert!(resume(&earmark));
    earmark.say_through_bridge("c", &["after"]);
    assert_eq!(earmark.all_rows(), [["?: before"], ["?: after"]]);
    assert_eq!(earmark.transcriber.transcribed(), ["after"]);
}

#[test]
fn a_pause_that_a_crash_left_only_in_the_journal_is_in_force_at_the_next_start() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let file_name = format!("pauses-v1_0_pause_{0}_{1}_{0}", earmark.now(), earmark.now() + HOUR);
    let file = earmark.home.path().join("run").join(file_name);
    let earmark = earmark.restart_after(NO_MICROPHONE, |_| std::fs::write(&file, "").unwrap());
    assert_eq!(earmark.status().capture_detail, "paused until 2026-03-05 15:00");
    wait_until(|| !file.exists());
    assert_eq!(earmark.restart(NO_MICROPHONE).status().capture, "paused");
}
