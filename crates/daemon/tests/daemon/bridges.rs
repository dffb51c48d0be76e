//! Audio from bridges: repeats, gaps, reconnects and late uploads.

use earmark_api::SendRequest;
use earmark_api::send_request::Audio;
use earmark_core::time::{HOUR, MINUTE, SECOND};
use proptest::prelude::*;
use tonic::Code;

use crate::harness::*;

fn timed_rows(earmark: &Earmark) -> Vec<(String, String, String)> {
    let [memory] = &earmark.memories()[..] else { panic!("expected one memory") };
    let lines = earmark.fetch(page_of(&memory.id)).unwrap().lines;
    lines.into_iter().map(|line| (line.started_at, line.ended_at, line.text)).collect()
}

#[test]
fn any_cuts_repeats_and_restarts_give_the_lines_of_an_unbroken_stream() {
    let unbroken = Earmark::with(NO_MICROPHONE);
    let all = with_end_of_stream(packets(
        "s",
        unbroken.now() - 20 * SECOND,
        &spoken(&["one", "two", "three", "four"]),
    ));
    unbroken.send_packets(&all).unwrap();
    unbroken.wait_for_recognition();
    let expected = timed_rows(&unbroken);
    assert_eq!(expected.len(), 4);

    let connections = prop::collection::vec((0..5_usize, 1..12_usize, prop::bool::weighted(0.3)), 1..7);
    let outcome = seeded_runner(12).run(&connections, |connections| {
        let (mut earmark, mut sent) = (Earmark::with(NO_MICROPHONE), 0_usize);
        for (repeated, more, restarts) in connections.into_iter().chain([(0, all.len(), false)]) {
            let end = (sent + more).min(all.len());
            let acknowledged =
                earmark.send_packets(&all[sent.saturating_sub(repeated).min(end - 1)..end]).unwrap();
            if restarts {
                earmark = earmark.restart(NO_MICROPHONE);
            }
            let opening = SendRequest { audio: None, ..all[0].clone() };
            prop_assert_eq!(
                [acknowledged, earmark.send_packets(&[opening]).unwrap()],
                [end as u64 * 8000; 2]
            );
            sent = end;
        }
        earmark.wait_for_recognition();
        prop_assert_eq!(&timed_rows(&earmark), &expected);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_gap_stays_a_gap_whether_the_samples_or_the_clock_show_it() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let mut all = packets("s", earmark.now(), &spoken(&["one", "lost", "three", "later"]));
    for packet in &mut all[30..] {
        packet.captured_at_ms += MINUTE;
    }
    all.drain(10..20);
    earmark.send_packets(&all).unwrap();
    earmark.wait_for_recognition();
    let rows: Vec<_> =
        timed_rows(&earmark).iter().map(|(start, _, text)| format!("{} {text}", &start[14..19])).collect();
    assert_eq!(rows, ["00:00 one", "00:10 three", "01:15 later"]);
}

#[test]
fn a_reconnect_does_not_split_a_conversation_that_went_on_meanwhile() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let audio = [spoken(&["before"]), quiet(170_000), spoken(&["while away"])].concat();
    let all = packets("s", earmark.now(), &audio);
    earmark.advance_clock(160 * SECOND);
    earmark.send_packets(&all[..320]).unwrap();
    earmark.advance_clock(MINUTE);
    let earmark = earmark.restart(NO_MICROPHONE);
    earmark.send_packets(&all[320..]).unwrap();
    earmark.wait_for_recognition();
    assert_eq!(earmark.all_rows(), [["?: before", "?: while away"]]);

    earmark.advance_clock(4 * MINUTE);
    earmark.wait_for_finished(1);
}

#[test]
fn a_late_upload_becomes_finished_memories_at_their_times_and_live_speech_goes_first() {
    let earmark = Earmark::new();
    earmark.transcriber.block();
    let morning = [&["morning"; 10][..], &["blocked", "morning"]].concat();
    let audio = [spoken(&morning), quiet(200_000), spoken(&["noon"])].concat();
    earmark.send_packets(&with_end_of_stream(packets("old", earmark.now() - 5 * HOUR, &audio))).unwrap();
    earmark.say_without_waiting(ME, "now");

    // Recognition stops in the middle of the morning, whose memory then has lines but is not finished.
    earmark.transcriber.block_only("blocked");
    wait_until(|| earmark.transcriber.transcribed().contains(&"blocked".to_owned()));
    assert!(contains_bytes(&earmark.home_bytes(), b"morning") && earmark.status().finished_memories == 0);
    let ongoing: Vec<_> = earmark.context().ongoing.iter().map(|each| each.lines[0].text.clone()).collect();
    assert_eq!(ongoing, ["now"], "the past is never shown as ongoing");

    earmark.transcriber.unblock();
    earmark.wait_for_finished(2);
    assert!(earmark.transcriber.transcribed().iter().position(|text| text == "now").unwrap() <= 4);
    let cards: Vec<_> =
        earmark.memories().iter().map(|card| (card.started_at[11..16].to_owned(), card.total)).collect();
    assert_eq!(cards, [("14:00".to_owned(), 1), ("09:04".to_owned(), 1), ("09:00".to_owned(), 12)]);
}

#[test]
fn each_device_has_its_own_ongoing_memory_and_end_ends_them_all() {
    let earmark = Earmark::new();
    earmark.say(ME, "at the laptop");
    earmark.say_through_bridge("s", &["in the kitchen"]);
    let ongoing: Vec<_> = earmark.context().ongoing.iter().map(|each| each.lines[0].text.clone()).collect();
    assert_eq!(
        (ongoing, earmark.status().bridges),
        (vec!["at the laptop".into(), "in the kitchen".into()], vec!["pendant".into()])
    );
    assert_eq!(earmark.end().finished.len(), 2);
    earmark.say_through_bridge("next", &["afterwards"]);
    assert_eq!(earmark.memories().len(), 3);
}

#[test]
fn the_words_of_a_bridge_that_dies_in_mid_sentence_still_become_a_line() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.send_packets(&packets("s", earmark.now(), &speech(KIM, "cut off", 2000))).unwrap();
    assert_eq!(earmark.context().capture, "recording");
    earmark.advance_clock(31 * SECOND);
    wait_until(|| earmark.all_rows() == [["?: cut off"]]);
}

#[test]
fn a_bad_packet_is_refused_with_its_cause_and_the_stream_goes_on() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let all = packets("s", earmark.now(), &spoken(&["intact"]));
    earmark.send_packets(&all[..3]).unwrap();
    let with = |audio| SendRequest { audio: Some(audio), ..all[3].clone() };
    for (packet, code, message) in [
        (with(Audio::Pcm16(vec![0; 3])), Code::InvalidArgument, "odd number of bytes"),
        (with(Audio::Opus(vec![0xff; 3])), Code::InvalidArgument, "not an Opus packet"),
        (with(Audio::Pcm16(vec![0; 2 << 20])), Code::ResourceExhausted, "1048576"),
        (
            SendRequest { captured_at_ms: 1_772_690_400, ..all[3].clone() },
            Code::InvalidArgument,
            "give epoch milliseconds",
        ),
        (
            SendRequest { first_sample: u64::MAX, ..all[3].clone() },
            Code::InvalidArgument,
            "count a stream's samples from 0",
        ),
        (
            SendRequest { device: "../x y".into(), ..all[3].clone() },
            Code::InvalidArgument,
            "device is \"../x y\"",
        ),
    ] {
        assert_refused(earmark.send_packets(&[packet]), code, message);
    }
    earmark.send_packets(&all[3..]).unwrap();
    earmark.wait_for_recognition();
    assert_eq!(earmark.all_rows(), [["?: intact"]]);
}

#[test]
fn opus_packets_are_placed_by_their_decoded_length_and_repeats_are_dropped() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let mut encoder = opus::Encoder::new(16_000, opus::Channels::Mono, opus::Application::Audio).unwrap();
    // The scripted detector looks at the middle of each frame, where this has a crest once Opus has delayed it.
    let tone: Vec<f32> =
        (0..32_000).map(|n| 0.2 * ((n + 104) as f32 * std::f32::consts::TAU / 128.0).cos()).collect();
    let mut packet = |(frame, first_sample): (&[f32], u64)| SendRequest {
        device: "pendant".to_owned(),
        stream: "opus".to_owned(),
        first_sample,
        captured_at_ms: earmark.now() + first_sample as i64 / 16,
        audio: Some(Audio::Opus(encoder.encode_vec_float(frame, 400).unwrap())),
        ..Default::default()
    };
    let all: Vec<_> = tone.chunks(320).zip((0..).step_by(320)).map(&mut packet).collect();
    assert_eq!(earmark.send_packets(&all[..60]).unwrap(), 19_200);
    earmark.transcriber.block();
    assert_eq!(earmark.send_packets(&with_end_of_stream(all[40..].to_vec())).unwrap(), 32_000);
    assert!((1.8..=2.0).contains(&earmark.status().backlog_seconds));
    earmark.transcriber.unblock();
}

#[test]
fn a_bridge_that_sends_only_zeros_is_not_reported_as_listening() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let zeros = vec![0.0; earmark_core::speech::audio::samples_in(11_000)];
    earmark.send_packets(&packets("muted", earmark.now() - 11 * SECOND, &zeros)).unwrap();
    assert_eq!(earmark.status().capture, "silent");
    earmark.send_packets(&packets("unmuted", earmark.now(), &spoken(&["hello"]))).unwrap();
    assert_eq!(earmark.status().capture, "recording");
}
