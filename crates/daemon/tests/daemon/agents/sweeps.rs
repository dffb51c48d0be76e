//! Sweeps, and the watermark that each consumer has.

use std::collections::BTreeMap;

use proptest::prelude::*;
use tonic::Code;

use super::*;
use crate::harness::*;

fn acknowledging(reply: &QueryMemoryResponse) -> Value {
    json!({"sweep": {"ack": reply.next_cursor}})
}

#[test]
fn only_an_ack_moves_a_watermark_and_only_its_own_consumers() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records(
        ["a", "b", "c"]
            .iter()
            .zip(["03", "01", "02"])
            .map(|(id, day)| note(id, &format!("2026-03-{day}"), id, json!({}))),
    );
    let first = earmark.query(json!({"sweep": {}, "limit": 2}));
    assert_eq!((entry_ids(&first).join(" "), first.has_more), ("a b".to_owned(), true));
    assert_eq!(earmark.query_ids(json!({"sweep": {}})), "a b c");
    let foreign = merged(acknowledging(&first), json!({"consumer": "other"}));
    assert_refused(earmark.try_query(foreign), Code::InvalidArgument, "the consumer \"other\"");
    assert!(earmark.try_query(merged(acknowledging(&first), json!({"kind": "wrong"}))).is_err());
    assert_eq!(earmark.query(json!({"sweep": {}, "mode": "counts"})).counts.unwrap().total, 3);

    let second = earmark.query(acknowledging(&first));
    assert_eq!((entry_ids(&second).join(" "), second.has_more), ("c".to_owned(), false));
    let earmark = earmark.restart(NO_MICROPHONE);
    assert_eq!(earmark.query_ids(json!({"sweep": {}})), "c");
    assert!(earmark.query(acknowledging(&second)).text.contains("Nothing is new"));
    assert_eq!(earmark.query_ids(acknowledging(&first)), "");
    assert_eq!(earmark.query_ids(json!({"sweep": {}, "consumer": "other"})), "a b c");
    assert_eq!(earmark.query_ids(json!({"sweep": {}, "consumer": "other", "query": "b"})), "b");
}

#[test]
fn a_late_upload_and_a_memory_that_grew_are_swept_with_their_new_lines() {
    let earmark = Earmark::new();
    let texts = |reply: &QueryMemoryResponse| {
        Vec::from_iter(reply.entries.iter().flat_map(|entry| &entry.lines).map(|line| line.text.clone()))
    };
    earmark.say(KIM, "First.");
    let first = earmark.query(json!({"sweep": {}}));
    assert_eq!(texts(&first), ["First."]);

    // The note comes between two lines, so its page moves the watermark past the earlier.
    earmark.say(KIM, "Second.");
    let between = earmark.save_note("Between.", json!({}));
    earmark.say(KIM, "Third.");
    let second = earmark.query(merged(acknowledging(&first), json!({"limit": 1})));
    assert_eq!(entry_ids(&second), [between]);
    let third = earmark.query(acknowledging(&second));
    assert_eq!(
        (texts(&third), third.entries[0].first_new_line),
        (vec!["Second.".to_owned(), "Third.".to_owned()], Some(2))
    );

    let upload =
        with_end_of_stream(packets("old", earmark.now() - 86_400_000, &spoken(&["Early.", "Late."])));
    earmark.send_packets(&upload[..12]).unwrap();
    earmark.wait_for_recognition();
    let while_hidden = earmark.query(acknowledging(&third));
    assert_eq!(while_hidden.entries, []);
    earmark.send_packets(&upload[12..]).unwrap();
    earmark.wait_for_recognition();
    earmark.advance_clock(4000);
    earmark.wait_for_finished(1);
    assert_eq!(texts(&earmark.query(acknowledging(&while_hidden))), ["Early.", "Late."]);
}

#[derive(Debug, Clone)]
enum Step {
    Save {
        day: u8,
    },
    Edit {
        which: usize,
    },
    /// The consumer may die before it has handled the reply, or its acknowledgement may be lost.
    Sweep {
        limit: i32,
        is_handled: bool,
        is_acknowledged: bool,
        is_pinned: bool,
    },
    RepeatAck {
        which: usize,
    },
}

#[test]
fn a_consumer_ends_up_with_the_last_state_of_everything_whatever_is_lost() {
    let step = prop_oneof![
        (1..28u8).prop_map(|day| Step::Save { day }),
        (0..99usize).prop_map(|which| Step::Edit { which }),
        (1..4i32, any::<[bool; 3]>()).prop_map(|(limit, [is_handled, is_acknowledged, is_pinned])| {
            Step::Sweep { limit, is_handled, is_acknowledged, is_pinned }
        }),
        (0..99usize).prop_map(|which| Step::RepeatAck { which }),
    ];
    let outcome = seeded_runner(12).run(&prop::collection::vec(step, 10..50), |steps| {
        let earmark = Earmark::with(Setup { has_microphone: false, ..NO_TEXT_MODEL });
        let (mut truth, mut known) = (BTreeMap::new(), BTreeMap::new());
        let (mut acks, mut beat) = (Vec::new(), 0);
        let mut handle = |reply: &QueryMemoryResponse| {
            known.extend(
                reply
                    .entries
                    .iter()
                    .flat_map(|entry| entry.memory.clone())
                    .map(|memory| (memory.id, memory.place)),
            );
        };
        for (index, step) in steps.into_iter().enumerate() {
            match step {
                Step::Save { day } => {
                    let (id, time) = (format!("x{index}"), format!("2026-02-{day:02}"));
                    earmark.import_records([if day % 2 == 0 {
                        note(&id, &time, "x", json!({}))
                    } else {
                        record(&id, &time, &["x"])
                    }]);
                    truth.insert(id, None);
                }
                Step::Edit { which } if !truth.is_empty() => {
                    let id = truth.keys().nth(which % truth.len()).unwrap().clone();
                    truth.insert(
                        id.clone(),
                        earmark.edit(json!({"memory_id": id, "place": index.to_string()})).unwrap().place,
                    );
                }
                Step::Sweep { limit, is_handled, is_acknowledged, is_pinned } => {
                    let fields = json!({"sweep": {}, "limit": limit, "beat": is_pinned.then_some(beat)});
                    let reply = earmark.query(fields.clone());
                    prop_assert_eq!(&earmark.query(fields), &reply);
                    beat = reply.beat;
                    if is_handled {
                        handle(&reply);
                        acks.push(acknowledging(&reply));
                        if is_acknowledged {
                            earmark.query(acknowledging(&reply));
                        }
                    }
                }
                Step::RepeatAck { which } if !acks.is_empty() => {
                    earmark.query(acks[which % acks.len()].clone());
                }
                _ => {}
            }
        }
        let mut reply = earmark.query(json!({"sweep": {}}));
        while !reply.entries.is_empty() {
            handle(&reply);
            reply = earmark.query(acknowledging(&reply));
        }
        prop_assert!(!truth.is_empty(), "the steps saved nothing, so they prove nothing");
        prop_assert_eq!(known, truth);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn an_ack_skips_nothing_that_its_filters_hid() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([
        recording("given", "2026-03-01", &["The ferry is late."], json!({"shared_by": "Kim"})),
        note("plan", "2026-03-02", "Book it.", json!({"kind": "plan"})),
        note("goal", "2026-03-03", "Rest.", json!({"kind": "goal"})),
    ]);
    let goals = earmark.query(json!({"sweep": {}, "kind": "goal"}));
    assert_eq!(earmark.query_ids(merged(acknowledging(&goals), json!({"kind": "goal"}))), "");
    let own = earmark.query(json!({"sweep": {}}));
    assert_eq!(entry_ids(&own), ["plan", "goal"]);
    earmark.query(acknowledging(&own));
    assert_eq!(earmark.query(json!({"sweep": {}, "whose": "Kim"})).entries.len(), 1);
}

#[test]
fn no_result_in_chinese_has_more_bytes_than_clients_pass_on() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let line = "会议讨论了预算。".repeat(40);
    let ids = Vec::from_iter((0..30).map(|number| format!("m{number}")));
    earmark.import_records(ids.iter().enumerate().map(|(number, id)| {
        let summary = json!({"summary": line});
        recording(
            id,
            &format!("2026-03-05 09:{number:02}"),
            &vec![line.as_str(); if number == 0 { 90 } else { 4 }],
            summary,
        )
    }));
    for text in [
        earmark.query(json!({"sweep": {}, "limit": 50})).text,
        earmark.query(json!({"query": "预算", "limit": 50, "format": "raw"})).text,
        earmark.try_recall(json!({"query": "预算", "limit": 50, "max_chars": 24_000})).unwrap().text,
        earmark.try_recall(json!({"source": "m0#1-90", "max_chars": 24_000})).unwrap().text,
        earmark.fetch(page_of("m0")).unwrap().text,
        earmark.search(query("预算")).unwrap().text,
        earmark.context().text,
    ] {
        assert!(text.contains("预算") && text.len() <= 36_000, "{} bytes: {text:.200}", text.len());
    }
}
