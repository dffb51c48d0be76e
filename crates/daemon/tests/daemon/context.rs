//! `get_context`.

use earmark_core::time::MINUTE;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

#[test]
fn shows_today_then_the_ongoing_memory_with_its_pending_words() {
    let earmark = Earmark::new();
    earmark.import_records([
        record("yesterday", "2026-03-04 09:00", &["Not today."]),
        json!({"id": "m7k2qd9", "started_at": "2026-03-05T01:00:00Z", "title": "Launch date", "summary": "Friday.",
               "participants": ["Kim"], "lines": [{"start": 0, "end": 2460, "speaker": "me", "text": "I will send the draft."}]}),
    ]);
    earmark.enrol(ME, "");
    earmark.say(KIM, "Shall we start with the budget?");
    earmark.say(ME, "Fine by me.");
    earmark.mark(&earmark.memories()[0].id, 2, "unknown");
    earmark.hear(&speech(ME, "and then on Friday we could", 2000));

    let text = earmark.context().text.replace(&earmark.memories()[0].id, "ID");
    insta::assert_snapshot!(text, @r#"
    <context timezone="Asia/Shanghai" now="2026-03-05T14:00:12+08:00" weekday="Thursday" capture="recording" behind_seconds="0"/>
    <note>2 memories are unread, so a search may miss a change or a promise.</note>

    <memory id="m7k2qd9" status="finished">
    title: Launch date
    time: 2026-03-05 09:00 to 09:41
    participants: Me, Kim
    summary: Friday.
    </memory>

    <memory id="ID" status="ongoing" speakers="none">
    started: 2026-03-05 14:00
    latest speech: 14:00:11
    participants: none identified
    still recording
    <transcript kind="excerpt">
    [14:00:00] Others: Shall we start with the budget?
    [14:00:05] Fine by me.
    </transcript>
    <pending>
    [14:00:10] and then on Friday we could
    </pending>
    </memory>
    "#);
}

#[test]
fn pending_words_reserve_an_id_that_only_get_context_shows() {
    let earmark = Earmark::new();
    earmark.hear(&speech(ME, "first words", 2000));
    let id = earmark.context().ongoing[0].memory.clone().unwrap().id;
    assert_eq!(earmark.memories(), []);
    assert_eq!(earmark.search(query("first")).unwrap().hits, []);
    assert_eq!(earmark.export(), "");
    let page = earmark.fetch(page_of(&id)).unwrap().text;
    assert!(page.contains("total=\"0\"") && !page.contains("first words"), "{page}");

    earmark.hear(&quiet(1000));
    earmark.wait_for_recognition();
    assert_eq!(earmark.rows(&id), ["?: first words"]);
    assert_eq!(earmark.context().ongoing[0].pending, []);
    assert_eq!(ids(&earmark.end().finished), [&id]);
}

#[test]
fn a_reserved_id_goes_away_when_the_speech_comes_to_nothing() {
    let earmark = Earmark::new();
    earmark.hear(&speech(ME, NOISE, 2000));
    let id = earmark.context().ongoing[0].memory.clone().unwrap().id;
    earmark.hear(&quiet(1000));
    earmark.wait_for_recognition();
    assert_eq!(earmark.context().ongoing, []);
    assert_eq!(eventually(|| earmark.fetch(page_of(&id)).err()).code(), Code::NotFound);
}

#[test]
fn pending_words_are_decoded_only_when_asked_for_and_only_once() {
    let earmark = Earmark::new();
    earmark.say(ME, "nobody is watching");
    earmark.hear(&speech(ME, "now somebody is", 2000));
    assert_eq!(earmark.draft_transcriber.calls(), 0);
    earmark.context();
    earmark.context();
    assert_eq!(earmark.draft_transcriber.calls(), 1);
}

#[test]
fn a_stuck_draft_holds_up_neither_the_answer_nor_the_lines() {
    let earmark = Earmark::new();
    earmark.say(ME, "one");
    earmark.draft_transcriber.block();
    earmark.hear(&speech(ME, "two", 2000));
    assert_eq!(earmark.context().ongoing[0].pending, []);
    earmark.hear(&quiet(1000));
    earmark.wait_for_recognition();
    assert_eq!(earmark.memories()[0].total, 2);
    earmark.draft_transcriber.unblock();
}

#[test]
fn a_long_conversation_shows_its_opening_and_its_latest_lines() {
    let earmark = Earmark::new();
    for n in 1..=60 {
        earmark.advance_clock(if (4..=20).contains(&n) { MINUTE } else { 0 });
        earmark.say_without_waiting(ME, &format!("line {n}"));
    }
    earmark.wait_for_recognition();
    let text = earmark.context().text;
    assert!(text.contains("] line 3\n(18 minutes omitted)\n[14:18:40] line 21\n"), "{text}");
    assert!(text.contains("] line 60\n</transcript>\n<note>fetch_transcript with line_start=4 "), "{text}");
}

#[test]
fn on_a_day_too_long_to_fit_the_oldest_cards_give_way() {
    let earmark = Earmark::new();
    earmark.import_records((0..300).map(|n| {
        let started_at = format!("2026-03-05 {:02}:{:02}", n / 60, n % 60);
        json!({"id": format!("m{n}"), "started_at": started_at, "summary": "<".repeat(400), "lines": [{"text": "x"}]})
    }));
    for _ in 0..5 {
        earmark.say(ME, &"&".repeat(9000));
    }
    earmark.hear(&speech(ME, &"好".repeat(9000), 2000));

    let context = earmark.context();
    assert!(char_count(&context.text) <= 24_000);
    assert_eq!(context.memories.last().unwrap().id, "m299");
    assert_eq!(context.memories.len() as u32 + context.memories_omitted, 300);
    assert!(context.text.contains(&format!(
        "<note>{} earlier memories from today left out; list_memory",
        context.memories_omitted
    )));
    assert!(context.text.contains("still recording") && context.text.ends_with("</pending>\n</memory>"));
}

#[test]
fn today_is_the_local_day_even_when_it_has_23_or_25_hours() {
    for (now, day_before, day, day_after) in [
        ("2026-03-08T23:59:00-04:00", "2026-03-07", "2026-03-08", "2026-03-09"),
        ("2026-11-01T23:59:00-05:00", "2026-10-31", "2026-11-01", "2026-11-02"),
    ] {
        let earmark = Earmark::with(Setup { zone: "America/New_York", now, ..DEFAULT_SETUP });
        earmark.import_records([
            record("ends-at-midnight", &format!("{day_before} 23:59:55"), &["x"]),
            record("crosses-midnight", &format!("{day_before} 23:59:50"), &["x", "y"]),
            record("early", &format!("{day} 00:00"), &["x"]),
            record("late", &format!("{day} 23:58"), &["x"]),
            record("tomorrow", &format!("{day_after} 00:00"), &["x"]),
        ]);
        let context = earmark.context();
        assert_eq!(ids(&context.memories), ["crosses-midnight", "early", "late"]);
        assert!(context.text.contains(&format!("time: {day_before} 23:59 to {day} 00:00\n")));
        assert!(context.text.contains(&format!("now=\"{now}\" weekday=\"Sunday\"")));
    }
}
