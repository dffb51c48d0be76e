//! Splitting a memory, marking it as media, and taking some of its lines.

use earmark_api::*;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

fn numbers(earmark: &Earmark, id: &str) -> Vec<u32> {
    earmark.lines(id).iter().map(|line| line.n).collect()
}

#[test]
fn the_second_half_takes_its_numbers_voices_audio_and_people_with_it() {
    let earmark = Earmark::with(KEEPS_AUDIO);
    earmark.enrol(KIM, "Kim");
    earmark.say(ME, "The ferry leaves at nine.");
    let id = earmark.converse(KIM, &["The landlord wants more.", MUMBLING, "We should move out."]);
    let before = earmark.lines(&id);
    let new = earmark.split(&id, 2).unwrap();

    assert_eq!([earmark.lines(&id), earmark.lines(&new)], [&before[..1], &before[1..]]);
    let (first, second) = (earmark.memory(&id), earmark.memory(&new));
    assert_eq!(
        (first.line_count, first.ended_at, first.participants.len()),
        (1, before[0].ended_at.clone(), 0)
    );
    assert_eq!((second.line_count, second.total, second.started_at), (2, 3, before[1].started_at.clone()));
    assert_eq!(second.participants, ["Kim"]);
    for (words, found) in [("ferry", &id), ("landlord", &new), ("房租", &new)] {
        assert_eq!(earmark.search_ids(query(words)), [found.as_str()]);
    }
    assert_eq!(
        earmark.play(&new, &[]).unwrap(),
        ["The landlord wants more.", MUMBLING, "We should move out."]
    );
    earmark.forget(lines_of(&id, &[])).unwrap();
    assert_eq!((earmark.audio_files().len(), numbers(&earmark, &new)), (3, vec![2, 3]));
}

#[test]
fn a_citation_of_a_moved_line_leads_to_it_after_a_second_split_and_in_another_home() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01 09:00", &["one", "two", "three", "four"])]);
    let second = earmark.split("m", 2).unwrap();
    let third = earmark.split(&second, 4).unwrap();
    let other_home = Earmark::new();
    other_home.import_file(earmark.export().as_bytes(), false).unwrap();

    for home in [&earmark, &other_home] {
        let from = |line| home.fetch(FetchTranscriptRequest { line_start: Some(line), ..page_of("m") });
        assert_refused(from(3), Code::OutOfRange, &format!("line 3 has moved to the memory {second}"));
        assert_refused(from(4), Code::OutOfRange, &third);
        assert!(from(1).unwrap().text.contains(&format!("lines 2-3 have moved to the memory {second}")));
        let anchored =
            home.fetch(FetchTranscriptRequest { time_anchor: "2026-03-01 09:05".to_owned(), ..page_of("m") });
        assert_refused(anchored, Code::OutOfRange, &third);
        let source = RecallContextRequest { source: "m#2-3".to_owned(), ..Default::default() };
        assert_refused(
            home.call(async |client| client.recall_context(source).await),
            Code::OutOfRange,
            &second,
        );
        assert_refused(home.forget(lines_of("m", &[(1, 2)])), Code::OutOfRange, &second);
        assert_refused(home.correct("m", 4, "x"), Code::OutOfRange, &third);
    }
}

#[test]
fn media_is_still_found_but_below_real_talk_and_without_participants() {
    let earmark = Earmark::new();
    let lines = vec![json!({"text": "Sourdough starter, more sourdough starter."}); 5];
    earmark.import_records([
        json!({"id": "podcast", "started_at": "2026-03-02", "participants": ["Host"], "lines": lines}),
        record(
            "talk",
            "2026-03-01",
            &[
                "My sourdough died.",
                "The bus was late again, so I walked.",
                "Yes.",
                "Have some soup as a starter.",
            ],
        ),
    ]);
    let set_media = |media| earmark.edit(json!({"memory_id": "podcast", "media": media}));
    assert_eq!(earmark.search_ids(query("sourdough starter"))[0], "podcast");

    assert!(set_media(true).unwrap().participants.is_empty());
    assert_eq!(earmark.search_ids(query("sourdough starter")), ["talk", "podcast"]);
    assert!(earmark.search(query("starter")).unwrap().text.contains("media=\"true\""));
    let recall = RecallContextRequest { query: "sourdough starter".to_owned(), ..Default::default() };
    assert_eq!(
        earmark.call(async |client| client.recall_context(recall).await).unwrap().excerpts[0].memory_id,
        "talk"
    );
    assert!(
        earmark
            .query_memory(QueryMemoryRequest { mode: "context".to_owned(), ..Default::default() })
            .people
            .is_empty()
    );

    let other_home = Earmark::new();
    other_home.import_file(earmark.export().as_bytes(), false).unwrap();
    assert_eq!(other_home.export(), earmark.export());
    assert_eq!(set_media(false).unwrap().participants, ["Host"]);
}

#[test]
fn a_list_of_lines_is_shared_or_forgotten_and_counts_are_of_lines() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &["one", "two", "three", "four", "five"])]);
    let request = ShareRequest {
        memory_id: "m".to_owned(),
        name: "Kim".to_owned(),
        line_start: Some(4),
        line_end: None,
        line_ranges: line_ranges(&[(1, 1)]),
    };
    let other_home = Earmark::new();
    other_home
        .import_file(&earmark.replies(async |client| client.share(request).await).unwrap()[0].data, false)
        .unwrap();
    assert_eq!(numbers(&other_home, "m"), [1, 4, 5]);

    assert_refused(
        earmark.forget(lines_of("m", &[(1, 1), (9, 9)])),
        Code::OutOfRange,
        "line_ranges.first is 9",
    );
    assert_eq!(earmark.forget(lines_of("m", &[(4, 5), (1, 1), (5, 5)])).unwrap().lines, 3);
    assert_eq!((numbers(&earmark, "m"), earmark.memory("m").line_count), (vec![2, 3], 2));
    assert_refused(earmark.correct("m", 1, "x"), Code::OutOfRange, "2 lines, numbered up to 5");
}

#[test]
fn a_title_goes_only_with_the_line_that_it_rests_on_and_the_preview_says_so() {
    const TITLE: &str = "Dr Rao, good news about my knee";
    let earmark = Earmark::new();
    let texts =
        ["Good, my code is 4471.", "Dr Rao has news about the knee.", "The stairs hurt after the scan."];
    earmark.import_records([record("m", "2026-03-01", &texts)]);
    earmark.retitle("m", TITLE).unwrap();
    let preview = |line| {
        earmark
            .forget(ForgetRequest { dry_run: true, ..lines_of("m", &[(line, line)]) })
            .unwrap()
            .warnings
            .concat()
    };
    assert!(!preview(1).contains("the title of m rests") && preview(2).contains("the title of m rests"));

    earmark.forget(lines_of("m", &[(1, 1)])).unwrap();
    assert_eq!(earmark.memory("m").title(), TITLE);
    earmark.forget(lines_of("m", &[(2, 2)])).unwrap();
    assert!(!earmark.export().contains("Rao"));
}
