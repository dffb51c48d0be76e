//! Answers lead with the latest statement on a matter, and the chain stays right when its memories change.

use super::*;
use crate::harness::*;

const SET: &str = "Kim: The launch is on March 12.";
const MOVED: &str = "Kim: Zanzibar is late, so make it the 19th.";
const AGAIN: &str = "Kim: Now it is the 26th.";

/// No later line names the launch, so only statements tie these together.
fn moved_twice(setup: Setup) -> Earmark {
    let earmark = Earmark::with(setup);
    earmark.import_records([
        talk("set", "2026-03-02 09:00", &[SET]),
        talk("moved", "2026-03-03 09:00", &[MOVED]),
        talk("again", "2026-03-04 09:00", &[AGAIN]),
    ]);
    let first =
        earmark.state("set", "The launch is on March 12.", json!({"translations": ["发布会在3月12日。"]}));
    let second =
        earmark.state("moved", "The launch is on March 19, for Zanzibar.", json!({"replaces": first}));
    earmark.state("again", "The launch is on March 26.", json!({"replaces": second}));
    earmark
}

fn replaced_by(earmark: &Earmark, id: &str) -> Option<String> {
    earmark.statements(id).remove(0).replaced_by.map(|later| later.memory_id)
}

#[test]
fn each_tool_leads_with_the_latest_and_labels_what_it_replaced() {
    for setup in [DEFAULT_SETUP, NO_TEXT_MODEL] {
        let earmark = moved_twice(setup);
        for words in ["When is the launch?", "发布会"] {
            assert_eq!(earmark.search_ids(query(words))[0], "again");
            assert!(earmark.query_ids(json!({"query": words})).starts_with("again"));
            assert!(earmark.recall_sources(json!({"query": words})).starts_with("again#1"));
        }
    }
    insta::assert_snapshot!(moved_twice(NO_TEXT_MODEL).try_recall(json!({"query": "launch"})).unwrap().text, @r#"
    <note>Only the words were compared, and not the meaning, because the text model is still loading or is missing.</note>
    <excerpt source="again#1" date="Wed 2026-03-04" later_than="moved">
    [09:00:00] Others: Now it is the 26th. <person name="Kim"/>
    <inferred lines="1">The launch is on March 26.</inferred>
    </excerpt>
    <excerpt source="set#1" date="Mon 2026-03-02">
    [09:00:00] Others: The launch is on March 12. <person name="Kim"/>
    <inferred lines="1" replaced_on="2026-03-03" replaced_by="moved#1">The launch is on March 12.</inferred>
    </excerpt>
    <excerpt source="moved#1" date="Tue 2026-03-03" later_than="set">
    [09:00:00] Others: Zanzibar is late, so make it the 19th. <person name="Kim"/>
    <inferred lines="1" replaced_on="2026-03-04" replaced_by="again#1">The launch is on March 19, for Zanzibar.</inferred>
    </excerpt>
    "#);
}

#[test]
fn a_card_names_the_later_talks_even_outside_the_calls_window() {
    let early = SearchMemoryRequest { time_to: "2026-03-02".to_owned(), ..query("launch") };
    let found = moved_twice(NO_TEXT_MODEL).search(early).unwrap();
    assert_eq!(hit_ids(&found.hits), ["set"]);
    assert_eq!(Vec::from_iter(found.hits[0].later.iter().map(|each| &each.memory_id)), ["moved", "again"]);
}

#[test]
fn no_budget_shows_an_outdated_line_without_the_latest() {
    let earmark = moved_twice(DEFAULT_SETUP);
    for max_chars in (200..900).step_by(50) {
        let sources = earmark.recall_sources(json!({"query": "launch on March 12", "max_chars": max_chars}));
        assert!(sources.starts_with("again#1"), "{max_chars}: {sources}");
    }
}

#[test]
fn as_of_gives_what_stood_then_and_says_what_the_cutoff_hid() {
    let earmark = moved_twice(DEFAULT_SETUP);
    let then = json!({"query": "launch", "as_of": "2026-03-03"});
    let reply = earmark.try_recall(merged(then.clone(), json!({"knowledge_cutoff": "today"}))).unwrap();
    assert_eq!(reply.excerpts[0].source, "moved#1");
    assert!(reply.excerpts[0].statements[0].replaced_by.is_none() && !reply.text.contains("26th"));
    let text = earmark.try_recall(then).unwrap().text;
    assert!(text.contains("knowledge_cutoff"), "{text}");
}

#[test]
fn forgetting_a_later_talk_lets_the_earlier_stand_and_leaves_no_byte() {
    let earmark = moved_twice(DEFAULT_SETUP);
    earmark.forget(lines_of("moved", &[])).unwrap();
    assert_eq!(replaced_by(&earmark, "set").as_deref(), Some("again"));
    assert!(!contains_bytes(&earmark.home_bytes(), b"zanzibar"));
    earmark.forget(lines_of("again", &[])).unwrap();
    assert_eq!(replaced_by(&earmark, "set"), None);
    assert!(!contains_bytes(&earmark.home_bytes(), b"March 26"));
}

#[test]
fn words_that_a_later_statement_took_over_go_with_their_line() {
    let earmark = moved_twice(DEFAULT_SETUP);
    earmark.forget(lines_of("set", &[])).unwrap();
    assert!(!contains_bytes(&earmark.home_bytes(), b"launch"));
    assert_eq!(earmark.status().unread_memories, 2);
}

#[test]
fn a_memory_that_arrives_late_takes_its_place_in_time() {
    let earmark = moved_twice(DEFAULT_SETUP);
    earmark.import_records([talk("late", "2026-03-02 15:00", &["Kim: The launch slips to the 14th."])]);
    assert!(earmark.search(query("launch")).unwrap().notes.concat().contains("1 memory is unread"));
    let latest = earmark.statements("again").remove(0).id;
    earmark.state("late", "The launch is on March 14.", json!({"replaces": latest}));
    let chain = ["set", "late", "moved", "again"].map(|id| replaced_by(&earmark, id).unwrap_or_default());
    assert_eq!(chain, ["late", "moved", "again", ""]);
}

#[test]
fn a_corrected_line_loses_its_statement_until_it_is_read_again_and_undo_brings_it_back() {
    let earmark = moved_twice(DEFAULT_SETUP);
    earmark.correct("again", 1, "Now it is the 27th.").unwrap();
    assert!(!earmark.try_recall(json!({"query": "launch"})).unwrap().text.contains("March 26"));
    assert_eq!(earmark.status().unread_memories, 1);
    earmark.undo().unwrap();
    assert_eq!(earmark.statements("again")[0].text, "The launch is on March 26.");
}

#[test]
fn a_statement_that_is_rejected_or_comes_from_media_replaces_nothing() {
    let earmark = moved_twice(DEFAULT_SETUP);
    earmark.edit(json!({"memory_id": "again", "media": true})).unwrap();
    assert_eq!(replaced_by(&earmark, "moved"), None);
    let request = RejectStatementRequest { statement_id: earmark.statements("moved").remove(0).id };
    earmark.call(async |client| client.reject_statement(request).await).unwrap();
    assert_eq!(replaced_by(&earmark, "set"), None);
}

#[test]
fn statements_survive_an_export_and_a_share_has_none() {
    let earmark = moved_twice(DEFAULT_SETUP);
    let copy = Earmark::new();
    copy.import_file(earmark.export().as_bytes(), false).unwrap();
    assert_eq!((copy.statements("moved"), copy.status().unread_memories), (earmark.statements("moved"), 0));
    assert_eq!(copy.search_ids(query("发布会"))[0], "again");
    let share = crate::sharing::share(&earmark, "again", "Ana", None).unwrap();
    assert!(share.contains("the 26th") && !share.contains("launch"));
}

#[test]
fn statements_about_old_talk_take_at_most_one_place_from_new_talk() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("red", "2026-03-02 09:00", &["Kim: The red sign is up."]),
        talk("blue", "2026-03-03 09:00", &["Kim: The blue sign is up."]),
        talk("green", "2026-03-04 09:00", &["Kim: The green sign is up."]),
        talk("new", "2026-03-05 09:00", &["Kim: The launch has a venue, after a long hunt."]),
        talk("other", "2026-03-06 09:00", &["Kim: The hall is cold."]),
    ]);
    for id in ["red", "blue", "green"] {
        earmark.state(id, &format!("The {id} sign is up at the launch venue."), json!({}));
    }
    // A statement that has every word of the query is always found, also before it is embedded.
    assert_eq!(earmark.search_ids(query("launch venue")).len(), 4);
    wait_until(|| {
        let found = earmark.search_ids(query("launch venue hall"));
        found.len() == 2 && found.contains(&"new".to_owned())
    });
}

#[test]
fn a_latest_word_comes_with_the_line_from_which_it_takes_its_number() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("quote", "2026-03-02 09:00", &["Wren: The slate roof is 46,200."]),
        talk("cut", "2026-03-03 09:00", &["Wren: I can do 39,000."]),
        talk("same", "2026-03-04 09:00", &["Wren: Sign in May, at the same price."]),
    ]);
    let quote = earmark.state("quote", "The slate roof is 46,200.", json!({}));
    let cut = earmark.state("cut", "The roof is 39,000.", json!({"replaces": quote}));
    earmark.state("same", "The roof is 39,000, at the same price in May.", json!({"replaces": cut}));
    let two = SearchMemoryRequest { limit: Some(2), ..query("slate") };
    assert_eq!(earmark.search_ids(two), ["same", "cut"]);
}
