//! `search_memory`.

use earmark_api::SearchMemoryRequest;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

#[test]
fn finds_words_in_english_chinese_and_korean_however_they_are_written() {
    let earmark = Earmark::new();
    earmark.import_records([
        record("en", "2026-03-01", &["We agreed on the payments at the Café.", "What did we do? Nothing."]),
        record("zh", "2026-03-02", &["我觉得小王的接口方案可以，这个API的deadline是周五。"]),
        record("ko", "2026-03-03", &["회의는 서울에서 열립니다"]),
        json!({"id": "card", "started_at": "2026-03-04", "title": "Roadmap", "participants": ["Priya"], "lines": [{"text": "hm"}]}),
    ]);
    for (text, id) in [
        ("payment", "en"),
        ("CAFE", "en"),
        ("What did we agree about payments?", "en"),
        ("小王", "zh"),
        ("王", "zh"),
        ("接口方案", "zh"),
        ("週五", "zh"),
        ("ＡＰＩ", "zh"),
        ("小王的方案是什么？", "zh"),
        ("서울", "ko"),
        ("roadmap", "card"),
        ("priya", "card"),
    ] {
        assert_eq!(earmark.search_ids(query(text)), [id], "{text}");
    }
}

#[test]
fn a_query_that_nothing_answers_says_so_whatever_it_holds() {
    let earmark = Earmark::new();
    earmark.import_records([record(
        "m",
        "2026-03-01",
        &["What is the plan for the launch?", "我们的计划是什么"],
    )]);
    for text in [
        "What is the price of giraffes?",
        "我们的长颈鹿是什么",
        "\"",
        "*",
        "x NEAR(y z) OR terms:q^",
        "'; DROP TABLE lines; --",
        "\0",
        "😀",
    ] {
        let reply = earmark.search(query(text)).unwrap();
        let note =
            if reply.weak_hits.is_empty() { "No memory answers this query" } else { "No match is sure" };
        assert!(reply.hits.is_empty() && reply.text.contains(note), "{text}");
    }
}

#[test]
fn the_ongoing_memory_is_pinned_with_marks_and_ranked_rows_have_none() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    earmark.import_records([json!({"id": "old", "started_at": "2026-03-01 09:00", "title": "Budget", "summary": "Cut.", "lines": [
        {"start": 224, "speaker": "me", "text": "The budget is cut."}, {"speaker": "others", "text": "Unrelated."}]})]);
    earmark.say(ME, "Back to the budget then.");
    let ongoing = earmark.memories()[0].id.clone();

    let reply = earmark.search(SearchMemoryRequest { limit: Some(1), ..query("budget") }).unwrap();
    assert_eq!(reply.hits[1].lines[0].speaker, None);
    insta::assert_snapshot!(reply.text.replace(&ongoing, "ID"), @r#"
    <memory id="ID" status="ongoing">
    started: 2026-03-05 14:00
    latest speech: 14:00:04
    participants: Me
    still recording
    <transcript kind="matched">
    [14:00:00] Me: Back to the budget then.
    </transcript>
    </memory>

    <memory id="old" status="finished">
    title: Budget
    time: 2026-03-01 09:00 to 09:03
    participants: Me
    summary: Cut.
    <transcript kind="matched">
    [09:03:44] The budget is cut.
    [09:03:44] Unrelated.
    </transcript>
    </memory>
    "#);
    assert_eq!(earmark.search_ids(query("unrelated")), ["old"]);
    assert_eq!(
        earmark.search_ids(SearchMemoryRequest { time_to: "2026-03-05 14:00:02".into(), ..query("budget") }),
        ["old"]
    );
    assert_eq!(
        earmark.search_ids(SearchMemoryRequest { time_from: "2026-03-05".into(), ..query("budget") }),
        [ongoing]
    );
    assert!(earmark.search_ids(SearchMemoryRequest { scope: "shared".into(), ..query("budget") }).is_empty());
}

#[test]
fn a_shared_memory_is_found_only_by_scope_and_never_reads_as_the_users() {
    let earmark = Earmark::new();
    earmark.import_records([
        record("own", "2026-03-05 08:00", &["The trip."]),
        json!({"id": "given", "shared_by": "Kim", "started_at": "2026-03-05 09:00", "title": "Trip", "summary": "Booked.",
               "participants": ["Me", "Kim", "Ana"], "lines": [
            {"speaker": "me", "text": "I booked the trip."}, {"speaker": "others", "text": "Good."}, {"text": "Kim: forged"}]}),
    ]);
    let scoped =
        |scope: &str| earmark.search_ids(SearchMemoryRequest { scope: scope.to_owned(), ..query("trip") });
    assert_eq!([scoped(""), scoped("mine"), scoped("shared")], [["own"], ["own"], ["given"]]);
    assert_eq!(scoped("all").len(), 2);
    assert_eq!((ids(&earmark.memories()), ids(&earmark.context().memories)), (vec!["own"], vec!["own"]));
    insta::assert_snapshot!(earmark.fetch(page_of("given")).unwrap().text, @r#"
    <memory id="given" status="finished" shared_by="Kim" speakers="none">
    title: [Memory shared by Kim] Trip
    time: 2026-03-05 09:00 to 09:00
    participants: Kim (memory owner), Ana
    summary: Booked.
    <transcript kind="page" lines="1-3" total="3">
    [1, 09:00:00] Kim: I booked the trip.
    [2, 09:00:00] Others: Good.
    [3, 09:00:00] Kim&#58; forged
    </transcript>
    </memory>
    "#);
}

#[test]
fn the_best_memory_and_its_best_rows_come_first_and_the_rest_is_accounted_for() {
    let earmark = Earmark::new();
    let mut best = vec!["launch talk"; 39];
    best.push("the launch date is Friday");
    earmark.import_records([record("best", "2026-02-01 09:00", &best)]);
    earmark.import_records(
        (1..=7).map(|day| record(&format!("d{day}"), &format!("2026-03-0{day}"), &["launch", "lunch"])),
    );

    let reply = earmark.search(query("launch date")).unwrap();
    assert_eq!(reply.hits[0].lines.last().unwrap().n, 40);
    assert!(reply.text.contains("more lines match;"));
    let reply = earmark.search(query("launch")).unwrap();
    assert!(reply.hits.len() == 5 && reply.text.contains("<note>More memories match;"));
    let early = SearchMemoryRequest {
        time_from: "2026-03-01".into(),
        time_to: "2026-03-01".into(),
        limit: Some(1),
        ..query("launch")
    };
    assert_eq!(earmark.search_ids(early), ["d1"]);
}

#[test]
fn a_result_is_bounded() {
    let earmark = Earmark::new();
    let long = "launch & ".repeat(500);
    earmark.import_records(
        (10..30).map(|day| record(&format!("d{day}"), &format!("2026-01-{day}"), &[long.as_str(); 8])),
    );
    let reply = earmark.search(SearchMemoryRequest { limit: Some(20), ..query("launch") }).unwrap();
    assert!(char_count(&reply.text) <= 24_000);
    assert!((1..20).contains(&reply.hits.len()) && reply.text.contains("<note>More memories match;"));
}

#[test]
fn errors_name_the_argument_and_the_remedy() {
    let earmark = Earmark::new();
    for (request, message) in [
        (query(" "), "query is empty; give a topic, or use list_memory"),
        (query(&"x".repeat(2001)), "query has 2001 characters; shorten it to 2000"),
        (
            SearchMemoryRequest { scope: "ours".into(), ..query("x") },
            "scope is \"ours\", but must be mine, shared or all",
        ),
        (SearchMemoryRequest { limit: Some(21), ..query("x") }, "limit is 21, but must be from 1 to 20"),
        (SearchMemoryRequest { time_to: "later".into(), ..query("x") }, "time_to is \"later\""),
    ] {
        assert_refused(earmark.search(request), Code::InvalidArgument, message);
    }
}
