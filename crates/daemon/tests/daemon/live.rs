//! How speech becomes memories.

use earmark_core::time::{HOUR, MINUTE, SECOND};
use earmark_daemon::{Home, HomeHolder};

use crate::harness::*;

#[test]
fn a_gap_of_three_minutes_ends_a_memory_and_a_shorter_one_does_not() {
    let earmark = Earmark::new();
    earmark.say(ME, "Shall we start with the budget?");
    let id = earmark.memories()[0].id.clone();
    earmark.hear(&quiet(175_000));
    earmark.say(KIM, "Fine by me.");
    assert_eq!(earmark.memories()[0].title, None);

    earmark.hear(&quiet(185_000));
    earmark.wait_for_finished(1);
    earmark.say(KIM, "Something else.");
    let [ongoing, first] = &earmark.memories()[..] else { panic!("expected two memories") };
    assert_eq!((first.id.as_str(), first.total, first.title()), (id.as_str(), 2, "The budget"));
    assert_eq!((ongoing.status.as_str(), ongoing.total), ("ongoing", 1));
}

#[test]
fn time_asleep_counts_towards_the_gap_and_times_stay_true() {
    let earmark = Earmark::new();
    earmark.say(ME, "Before the lid closes.");
    earmark.advance_clock(HOUR);
    earmark.say(ME, "After it opens.");
    let starts: Vec<_> =
        earmark.memories().iter().map(|memory| memory.started_at[11..19].to_owned()).collect();
    assert_eq!(starts, ["15:00:05", "14:00:00"]);
}

#[test]
fn slow_recognition_delays_lines_but_groups_them_by_capture_time() {
    let earmark = Earmark::new();
    earmark.say(ME, "one");
    earmark.transcriber.block();
    earmark.say_without_waiting(ME, "two");
    earmark.advance_clock(2 * MINUTE);
    earmark.say_without_waiting(ME, "three");
    earmark.advance_clock(10 * MINUTE);
    earmark.say_without_waiting(ME, "four");
    assert_eq!(earmark.context().behind_seconds, 12 * 60 + 10);

    earmark.transcriber.unblock();
    earmark.wait_for_recognition();
    let rows: Vec<_> = earmark.memories().iter().map(|memory| earmark.rows(&memory.id)).collect();
    assert_eq!(rows, [vec!["?: four"], vec!["?: one", "?: two", "?: three"]]);
}

#[test]
fn after_three_hours_the_first_lull_ends_a_memory() {
    let earmark = Earmark::new();
    for _ in 0..63 {
        earmark.advance_clock(165 * SECOND);
        earmark.say(ME, "still going");
    }
    // 2 h 55 min so far. Talk runs on over the third hour's end, and only then pauses.
    for _ in 0..60 {
        earmark.say_without_waiting(KIM, "no lull");
    }
    earmark.hear(&quiet(8000));
    earmark.say(ME, "after the lull");
    assert_eq!(earmark.memories().iter().map(|memory| memory.total).collect::<Vec<_>>(), [1, 123]);
}

#[test]
fn end_keeps_an_unfinished_utterance_and_what_follows_is_a_new_memory() {
    let earmark = Earmark::new();
    earmark.hear(&speech(ME, "cut off in the", 2000));
    let ended = earmark.end().finished;
    assert_eq!(earmark.rows(&ended[0].id), ["?: cut off in the"]);

    earmark.say(ME, "middle");
    earmark.say(ME, "and more");
    let memories = earmark.memories();
    assert_eq!((memories.len(), memories[0].total), (2, 2));
    assert_eq!(ids(&earmark.end().finished), [&memories[0].id]);
    assert_eq!(earmark.end().finished, []);
}

#[test]
fn a_restart_inside_the_gap_goes_on_in_the_same_memory() {
    let earmark = Earmark::new();
    earmark.say(ME, "before");
    earmark.hear(&speech(ME, "during", 2000));
    let earmark = earmark.restart(DEFAULT_SETUP);
    earmark.say(ME, "after");
    let [memory] = &earmark.memories()[..] else { panic!("expected one memory") };
    assert_eq!(earmark.rows(&memory.id), ["?: before", "?: during", "?: after"]);
}

#[test]
fn without_a_speech_model_audio_waits_for_one() {
    let earmark = Earmark::with(Setup { has_speech_model: false, ..DEFAULT_SETUP });
    earmark.say_without_waiting(ME, "kept for later");
    assert!(
        earmark
            .context()
            .text
            .contains("<note>Speech is kept but not yet recognised: whisper is missing.</note>")
    );
    assert!(earmark.end().still_recognising);

    let earmark = earmark.restart(DEFAULT_SETUP);
    earmark.wait_for_finished(1);
    assert_eq!(earmark.rows(&earmark.memories()[0].id), ["?: kept for later"]);
}

#[test]
fn a_clip_that_keeps_failing_is_set_aside_and_tried_again_the_next_day() {
    let earmark = Earmark::new();
    earmark.say_without_waiting(ME, FAILING_WORDS);
    earmark.say(ME, "the rest goes on");
    assert_eq!(earmark.rows(&earmark.memories()[0].id), ["?: the rest goes on"]);
    assert_eq!(earmark.transcriber.failures(), 5);
    assert!(earmark.status().problems.concat().contains("1 utterance failed recognition"));

    earmark.advance_clock(25 * HOUR);
    earmark.say(ME, "the next day");
    assert_eq!(earmark.transcriber.failures(), 6);
}

#[test]
fn a_monologue_is_cut_at_twenty_seconds_with_no_audio_lost() {
    let earmark = Earmark::new();
    earmark.hear(&[speech(ME, "on and on", 50_000), quiet(1000)].concat());
    earmark.wait_for_recognition();
    let lines = earmark.fetch(page_of(&earmark.memories()[0].id)).unwrap().lines;
    let spans: Vec<_> = lines.iter().map(|line| (&line.started_at[17..19], &line.ended_at[17..19])).collect();
    assert_eq!(spans, [("00", "20"), ("20", "40"), ("40", "50")]);
    assert!(lines.windows(2).all(|pair| pair[0].ended_at == pair[1].started_at));
}

#[test]
fn recognised_audio_leaves_the_disk() {
    let earmark = Earmark::new();
    let audio = speech(ME, "private", 4000);
    let stored_form = earmark_core::speech::audio::to_pcm16(&audio[..64]);
    let is_on_disk = || contains_bytes(&earmark.home_bytes(), &stored_form);
    earmark.hear(&audio[..16_000]);
    assert!(is_on_disk(), "an open utterance is durable within a second");
    earmark.hear(&quiet(1000));
    wait_until(|| !is_on_disk());
}

#[test]
fn a_dead_or_lost_microphone_is_never_reported_as_recording() {
    let mut earmark = Earmark::new();
    assert_eq!(earmark.context().capture, "recording");
    earmark.hear(&[0.0; 11 * 16_000]);
    assert!(earmark.context().text.contains("capture=\"silent\""));
    earmark.hear(&quiet(320));
    assert_eq!(earmark.status().capture, "recording");

    earmark.unplug_microphone();
    wait_until(|| earmark.status().capture == "unavailable");
    assert!(earmark.context().text.contains("<note>Earmark is not listening: it was unplugged.</note>"));
}

#[test]
fn a_second_daemon_on_the_same_home_is_refused() {
    let earmark = Earmark::new();
    let refusal =
        Home::new(earmark.home.path().to_owned()).try_lock(HomeHolder::Daemon).unwrap_err().to_string();
    assert!(refusal.contains(&format!("(process {}) is already running", std::process::id())), "{refusal}");
}

#[test]
fn every_few_minutes_the_speech_model_may_leave_memory_and_speech_is_heard_afterwards() {
    let earmark = Earmark::new();
    let idle_checks = || earmark.transcriber.idle_checks.load(std::sync::atomic::Ordering::SeqCst);
    earmark.say(ME, "before");
    assert_eq!(idle_checks(), 0);
    earmark.advance_clock(6 * earmark_core::time::MINUTE);
    wait_until(|| idle_checks() == 1);
    earmark.say(ME, "after");
    assert_eq!(earmark.all_rows().concat(), ["?: before", "?: after"]);
}
