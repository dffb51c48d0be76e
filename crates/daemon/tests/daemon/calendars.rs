//! Events name conversations, and pause listening. It is Thursday, 2026-03-05, 14:00.

use std::path::Path;
use std::sync::Arc;

use earmark_core::ports::Fault;
use earmark_core::time::HOUR;
use earmark_daemon::{Calendar, Integrations};
use serde_json::{Value, json};

use crate::harness::*;

const WITH_FILE: Setup = Setup { integrations: Some(from_file), ..NO_MICROPHONE };

fn from_file(home: &Path) -> Integrations {
    let calendar = Calendar { name: "work".to_owned(), file: home.join("work.ics"), download: None };
    Integrations {
        calendars: vec![calendar],
        pause_words: vec!["private".to_owned()],
        ..Integrations::default()
    }
}

/// Each event is a title, and the hours of today at which it starts and ends.
fn calendar(events: &[(&str, u32, u32)]) -> String {
    let event = |(title, start, end): &(&str, u32, u32)| {
        format!(
            "BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDTSTART:20260305T{start:02}0000\nDTEND:20260305T{end:02}0000\n\
             ATTENDEE;CN=Priya Nair:mailto:priya@example.org\nEND:VEVENT\n"
        )
    };
    format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", String::from_iter(events.iter().map(event)))
}

fn with_events(earmark: Earmark, events: &[(&str, u32, u32)]) -> Earmark {
    earmark.restart_after(WITH_FILE, |home| {
        std::fs::write(home.path().join("work.ics"), calendar(events)).unwrap()
    })
}

fn talk(id: &str, time: &str, minutes: u32) -> Value {
    let lines =
        json!([{"end": 5, "text": "The roof leaks."}, {"start": minutes * 60, "text": "The roof is old."}]);
    json!({"id": id, "started_at": format!("2026-03-05 {time}"), "lines": lines})
}

#[test]
fn only_an_event_that_clearly_covers_a_talk_names_it_and_the_invited_are_no_participants() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("covered", "05:02", 50),
        talk("own", "06:00", 50),
        talk("passing", "07:10", 1),
        talk("double", "08:00", 50),
        talk("beside", "09:40", 60),
    ]);
    earmark.retitle("own", "Mine").unwrap();
    let events = [
        ("Zebra review", 5, 6),
        ("B", 6, 7),
        ("C", 7, 8),
        ("D", 8, 9),
        ("E", 8, 9),
        ("F", 9, 10),
        ("Trip", 0, 23),
    ];
    let earmark = with_events(earmark, &events);
    let titles =
        ["covered", "own", "passing", "double", "beside"].map(|id| earmark.memory(id).title.unwrap());
    assert_eq!(titles, ["Zebra review", "Mine", "The roof leaks", "The roof leaks", "The roof leaks"]);
    let memory = earmark.memory("covered");
    assert!(memory.invited == ["Priya Nair"] && memory.participants.is_empty());
    assert_eq!(earmark.search_ids(query("zebra")), ["covered"]);

    let copy = Earmark::new();
    copy.import_file(earmark.export().as_bytes(), false).unwrap();
    assert_eq!(copy.memory("covered"), memory);
    let memory = with_events(earmark, &[]).memory("covered");
    assert_eq!((memory.title(), memory.invited.len()), ("The roof leaks", 0));
}

#[test]
fn an_event_with_the_chosen_word_pauses_listening_from_the_start() {
    let earmark = with_events(Earmark::new(), &[("Doctor (Private)", 14, 15), ("Privateers", 15, 16)]);
    wait_until(|| earmark.status().capture_detail.contains("15:00"));
    assert_eq!(earmark.status().capture, "paused");
    earmark.advance_clock(HOUR);
    wait_until(|| earmark.status().capture != "paused");
}

#[test]
fn a_calendar_that_does_not_answer_is_reported_and_its_copy_is_used() {
    fn unreachable(home: &Path) -> Integrations {
        let mut integrations = from_file(home);
        integrations.calendars[0].download = Some(Arc::new(|| Err(Fault("timeout".to_owned()))));
        integrations
    }
    let earmark = with_events(Earmark::new(), &[("Zebra review", 9, 10)]);
    let earmark = earmark.restart(Setup { integrations: Some(unreachable), ..DEFAULT_SETUP });
    earmark.import_records([talk("m", "09:00", 50)]);
    wait_until(|| earmark.memory("m").title() == "Zebra review");
    wait_until(|| earmark.status().problems.concat().contains("work: timeout"));
}
