//! The second pass: what it may change, and when it may run.

use std::sync::Arc;

use earmark_api::{Line, RefineRequest, RefineResponse};
use earmark_core::time::SECOND;
use tonic::{Code, Status};

use crate::harness::*;

const ON_MAINS: Setup = Setup { has_second_pass: true, ..KEEPS_AUDIO };
const ON_BATTERY: Setup = Setup { is_on_battery: true, ..ON_MAINS };

fn refine(earmark: &Earmark, id: &str) -> Result<RefineResponse, Status> {
    let request = RefineRequest { memory_id: id.to_owned() };
    earmark.replies(async |client| client.refine(request).await).map(|mut replies| replies.pop().unwrap())
}

fn is_model_loaded(earmark: &Earmark) -> bool {
    // The test has one reference, and the slot's loader has another.
    Arc::strong_count(&earmark.second_transcriber) > 2
}

#[test]
fn only_the_words_change_and_search_summary_and_sweeps_follow() {
    let earmark = Earmark::with(ON_BATTERY);
    earmark.enrol(ME, "");
    let id =
        earmark.converse(ME, &["We will walk the dock today. => We will walk the dog today.", "Fine by me."]);
    let before = earmark.lines(&id);
    earmark.sweep_lines();

    let reply = refine(&earmark, &id).unwrap();
    assert_eq!((reply.done, reply.lines_heard, reply.lines_changed), (true, 2, 1));
    let text = "We will walk the dog today.".to_owned();
    let refined = Line { text: text.clone(), text_origin: Some("refined".to_owned()), ..before[0].clone() };
    assert_eq!(earmark.lines(&id), [refined, before[1].clone()]);
    assert_eq!(
        (earmark.search_ids(query("puppy")), earmark.search_ids(query("dock"))),
        (vec![id.clone()], vec![])
    );
    assert!(earmark.memory(&id).summary().contains(&text));
    assert_eq!(earmark.sweep_lines(), [text]);
    assert!(!is_model_loaded(&earmark));
    assert_eq!(refine(&earmark, "").unwrap().lines_heard, 0);
}

#[test]
fn what_the_best_model_has_heard_is_not_heard_again() {
    let earmark = Earmark::with(ON_BATTERY);
    earmark.converse(ME, &[&format!("{BY_THE_BEST_MODEL} the dog. => Surely the dock.")]);
    assert_eq!(earmark.status().memories_to_refine, 0);
    let mixed =
        earmark.converse(ME, &[&format!("{BY_THE_BEST_MODEL} not. => Surely now."), "the dock => the dog"]);
    assert_eq!(refine(&earmark, "").unwrap().lines_heard, 1);
    assert_eq!(earmark.rows(&mixed), ["?: Surely not.", "?: the dog"]);
}

#[test]
fn a_loop_an_empty_result_and_a_corrected_line_are_left_alone_even_if_it_is_corrected_meanwhile() {
    let earmark = Earmark::with(ON_BATTERY);
    let id = earmark.converse(
        ME,
        &["one => and so on, and so on, and so on, and so on", "two => noise", "three => tree"],
    );
    earmark.retitle(&id, "Counting").unwrap();
    earmark.second_transcriber.block_only("tree");
    std::thread::scope(|scope| {
        scope.spawn(|| refine(&earmark, "").unwrap());
        wait_until(|| earmark.second_transcriber.calls() == 3);
        earmark.correct(&id, 3, "free").unwrap();
        earmark.second_transcriber.unblock();
    });
    assert_eq!(earmark.rows(&id), ["?: one", "?: two", "?: free"]);
    assert_eq!(earmark.memory(&id).title(), "Counting");
}

#[test]
fn unclear_speech_becomes_a_line_only_where_no_number_has_to_move() {
    let earmark = Earmark::with(ON_BATTERY);
    let mumble = "mumbling => The case is plastic.";
    let id = earmark.converse(ME, &["one", mumble, "two", "mumbling => Thank you.", mumble, MUMBLING]);
    assert_eq!(refine(&earmark, &id).unwrap().lines_added, 1);
    assert_eq!(earmark.rows(&id), ["?: one", "?: two", "?: The case is plastic."]);
    let unclear = earmark.fetch(page_of(&id)).unwrap().unclear;
    assert_eq!(Vec::from_iter(unclear.iter().map(|stretch| stretch.after_line)), [1, 2, 3]);
    assert_eq!(
        (earmark.play(&id, &[(3, 3)]).unwrap(), earmark.status().memories_to_refine),
        (vec![mumble.to_owned()], 0)
    );
}

#[test]
fn it_waits_for_mains_power_and_goes_on_after_a_restart() {
    let earmark = Earmark::with(ON_BATTERY);
    let id = earmark.converse(ME, &["one => won"]);
    wait_until(|| earmark.status().second_pass() == "on_battery");
    assert_eq!((earmark.second_transcriber.calls(), earmark.status().memories_to_refine), (0, 1));

    let earmark = earmark.restart(ON_MAINS);
    wait_until(|| earmark.rows(&id) == ["?: won"] && !is_model_loaded(&earmark));
    assert_eq!(earmark.status().second_pass(), "idle");
}

#[test]
fn it_stops_in_mid_window_for_speech_and_begins_again_when_it_is_quiet() {
    let earmark = Earmark::with(ON_MAINS);
    earmark.second_transcriber.block();
    let id = earmark.converse(ME, &["one => won"]);
    wait_until(|| {
        earmark.advance_clock(SECOND);
        earmark.second_transcriber.calls() == 1
    });
    earmark.hear(&speech(ME, "live", 2000));
    wait_until(|| earmark.second_transcriber.failures() == 1 && earmark.status().second_pass() == "waiting");

    earmark.second_transcriber.unblock();
    earmark.hear(&quiet(1000));
    earmark.wait_for_recognition();
    assert_eq!((earmark.rows(&id), earmark.status().problems), (vec!["?: one".to_owned()], vec![]));
    earmark.advance_clock(10 * SECOND);
    wait_until(|| earmark.rows(&id) == ["?: won"]);
}

#[test]
fn a_request_that_cannot_be_served_names_the_cause() {
    assert_refused(refine(&Earmark::new(), ""), Code::FailedPrecondition, "refine_model");
    let earmark = Earmark::with(ON_BATTERY);
    earmark.import_records([record("typed", "2026-03-01", &["x"])]);
    assert_refused(refine(&earmark, "typed"), Code::NotFound, "came from a transcript");
    let id = earmark.converse(ME, &["one => failing words"]);
    assert_refused(refine(&earmark, &id), Code::FailedPrecondition, "the scripted model failed");
    assert_eq!(earmark.rows(&id), ["?: one"]);
}

#[test]
fn the_edge_of_a_forgotten_line_leaves_the_next_lines_audio_and_is_never_heard_again() {
    for is_split in [false, true] {
        let earmark = Earmark::with(ON_BATTERY);
        // The first pass takes the last word of the secret for the start of the reply, and does not hear it.
        let last_word = speech(KIM, " => zxqv", 400);
        let secret = [speech(ME, "the code is", 3000), quiet(100), last_word, speech(KIM, "a reply", 3500)];
        earmark.hear(&[secret.concat(), quiet(1000)].concat());
        let id = earmark.converse(ME, &["far => further"]);
        assert_eq!(earmark.play(&id, &[(2, 2)]).unwrap(), [" => zxqv", "a reply"]);
        let rest = if is_split { earmark.split(&id, 2).unwrap() } else { id.clone() };

        assert!(earmark.forget(lines_of(&id, &[(1, 1)])).unwrap().warnings.concat().contains("kept audio"));
        assert_eq!(earmark.play(&rest, &[]).unwrap(), ["a reply", "far => further"]);
        refine(&earmark, "").unwrap();
        assert_eq!(
            (earmark.rows(&rest), earmark.audio_files().len()),
            (vec!["?: a reply".into(), "?: further".into()], 2)
        );
    }
}
