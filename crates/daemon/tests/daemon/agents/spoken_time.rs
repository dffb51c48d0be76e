//! Words of time in a request, and named periods as arguments. It is Thursday, 2026-03-05, 14:00.

use earmark_api::*;
use serde_json::json;

use super::{hit_ids, merged, talk};
use crate::harness::*;

fn home() -> Earmark {
    let earmark = Earmark::new();
    earmark.import_records([
        merged(
            talk("old", "2023-03-01 09:00", &["Me: We just agree on the budget."]),
            json!({"title": "The budget"}),
        ),
        merged(
            talk("tuesday", "2026-03-03 09:00", &["Me: Cut the budget by half."]),
            json!({"title": "Garden"}),
        ),
        talk("yesterday", "2026-03-04 23:30", &["Me: 房租下个月涨到五千。"]),
    ]);
    earmark
}

#[test]
fn what_was_just_agreed_comes_from_the_ongoing_memory() {
    let earmark = home();
    earmark.say(KIM, "Shall we take the ferry on Friday?");
    earmark.say(ME, "Yes, the early one suits me.");
    let ongoing = earmark.status().ongoing_ids.remove(0);
    for words in ["What did we just agree on?", "我们刚才商量了什么？"] {
        assert_eq!(earmark.recall_sources(json!({"query": words})), format!("{ongoing}#1-2"));
        assert_eq!(hit_ids(&earmark.search(query(words)).unwrap().hits), [ongoing.as_str()]);
    }
}

#[test]
fn the_time_that_a_request_names_comes_first_and_a_note_says_how_it_was_read() {
    let earmark = home();
    assert_eq!(earmark.recall_sources(json!({"query": "the budget"})), "old#1 tuesday#1");
    let words = "the budget last Tuesday";
    assert_eq!(earmark.recall_sources(json!({"query": words})), "tuesday#1 old#1");
    let found = earmark.search(query(words)).unwrap();
    assert_eq!(hit_ids(&found.hits), ["tuesday", "old"]);
    assert_eq!(
        found.notes,
        ["\"last Tuesday\" was read as 2026-03-03 00:00 to 23:59 or 2026-02-24 00:00 to 23:59."]
    );
    assert_eq!(earmark.recall_sources(json!({"query": "昨天说了什么"})), "yesterday#1");
}

#[test]
fn a_time_in_which_nothing_was_recorded_has_no_sure_excerpt() {
    let reply = home().try_recall(json!({"query": "What did we decide this morning?"})).unwrap();
    assert_eq!((reply.excerpts.len(), reply.weak_excerpts[0].memory_id.as_str()), (0, "yesterday"));
    assert!(reply.text.contains("Nothing was found in that time."), "{}", reply.text);
}

#[test]
fn every_time_argument_takes_a_named_period() {
    let earmark = home();
    let day = || "yesterday".to_owned();
    let listed = earmark.list(ListMemoryRequest { time_from: day(), time_to: day(), ..Default::default() });
    assert_eq!(ids(&listed.unwrap().memories), ["yesterday"]);
    let nearest =
        earmark.list(ListMemoryRequest { time_center: day(), limit: Some(1), ..Default::default() });
    assert_eq!(ids(&nearest.unwrap().memories), ["yesterday"]);
    assert_eq!(
        earmark.search_ids(SearchMemoryRequest { time_from: "this_week".to_owned(), ..query("budget") }),
        ["tuesday"]
    );
    assert_eq!(
        earmark
            .export_with(ExportRequest { time_from: day(), ..Default::default() })
            .unwrap()
            .lines()
            .count(),
        1
    );
    assert_eq!(
        earmark
            .fetch(FetchTranscriptRequest { time_anchor: day(), ..page_of("yesterday") })
            .unwrap()
            .lines
            .len(),
        1
    );
    assert_eq!(earmark.recall_sources(json!({"since": "yesterday"})), "yesterday#1");
    assert_eq!(earmark.recall_sources(json!({"as_of": "last_year", "knowledge_cutoff": "today"})), "old#1");
    earmark.import_records([talk("february", "2026-02-10 09:00", &["Me: The boiler is mended."])]);
    assert_eq!(
        earmark.recall_sources(json!({"around": "last_month"})),
        "february#1 yesterday#1 tuesday#1 old#1"
    );
    earmark.save_note("Water the plants", json!({"happened_at": "tomorrow"}));
    assert_eq!(earmark.query(json!({"timeframe": "tomorrow"})).entries.len(), 1);
}
