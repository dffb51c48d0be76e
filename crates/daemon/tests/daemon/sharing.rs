//! Giving a memory to someone else, and getting one.

use earmark_api::{SearchMemoryRequest, ShareRequest};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::harness::*;

const VERSION_1: &str = include_str!("../fixtures/share-v1.json");

pub fn share(earmark: &Earmark, id: &str, name: &str, lines: Option<(u32, u32)>) -> Result<String, Status> {
    let (line_start, line_end) = lines.unzip();
    let request = ShareRequest {
        memory_id: id.to_owned(),
        name: name.to_owned(),
        line_start,
        line_end,
        ..Default::default()
    };
    let replies = earmark.replies(async |client| client.share(request).await)?;
    Ok(String::from_utf8(replies.into_iter().flat_map(|reply| reply.data).collect()).unwrap())
}

fn edited(change: Value) -> String {
    let mut share: Value = serde_json::from_str(VERSION_1).unwrap();
    share.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
    share.to_string()
}

fn receive(earmark: &Earmark, file: &str) -> String {
    earmark.import_file(file.as_bytes(), false).unwrap().memories[0].id.clone()
}

#[test]
fn a_spoken_memory_arrives_as_the_sharers_with_no_voice_in_the_file() {
    let (sharer, receiver) = (Earmark::new(), Earmark::new());
    sharer.enrol(ME, "");
    sharer.say(ME, "I will book the ferry on Friday.");
    sharer.say(STRANGER, "Then the ferry is settled.");
    let file = share(&sharer, &sharer.end().finished[0].id, "Kim", None).unwrap();
    assert!(file.len() < 1000 && !file.contains("local"), "{file}");

    let id = receive(&receiver, &file);
    insta::assert_snapshot!(receiver.fetch(page_of(&id)).unwrap().text.replace(&id, "ID"), @r#"
    <memory id="ID" status="finished" shared_by="Kim" speakers="none">
    title: [Memory shared by Kim] Booking the ferry
    time: 2026-03-05 14:00 to 14:00
    participants: Kim (memory owner)
    summary: “I will book the ferry on Friday.” (Kim) “Then the ferry is settled.” (Others)
    <transcript kind="page" lines="1-2" total="2">
    [1, 14:00:00] Kim: I will book the ferry on Friday.
    [2, 14:00:05] Others: Then the ferry is settled.
    </transcript>
    </memory>
    "#);
    assert!(receiver.memories().is_empty() && receiver.search_ids(query("ferry")).is_empty());
    assert_refused(share(&receiver, &id, "Ana", None), Code::InvalidArgument, "only its owner can share");
}

#[test]
fn a_range_shows_nothing_of_the_other_lines() {
    let earmark = Earmark::new();
    earmark.enrol(KIM, "Ana");
    earmark.say(KIM, "The divorce lawyer costs 5000 euros.");
    earmark.say(ME, "The ferry leaves at noon.");
    let id = earmark.end().finished[0].id.clone();
    earmark.retitle(&id, "Divorce").unwrap();
    let whole = share(&earmark, &id, "Kim", None).unwrap().to_lowercase();
    let range = share(&earmark, &id, "Kim", Some((2, 9))).unwrap().to_lowercase();
    assert!(range.contains("ferry"));
    for of_the_first_line in ["divorce", "lawyer", "\"ana\"", "14:00:00"] {
        assert!(whole.contains(of_the_first_line), "{of_the_first_line} is not in {whole}");
        assert!(!range.contains(of_the_first_line), "{of_the_first_line} is in {range}");
    }

    assert_refused(share(&earmark, &id, "Kim", Some((3, 9))), Code::OutOfRange, "this memory has 2 lines");
    assert_refused(share(&earmark, &id, " me ", None), Code::InvalidArgument, "which is a mark");
}

#[test]
fn a_newer_copy_replaces_the_older_and_not_the_other_way() {
    let earmark = Earmark::new();
    let id = receive(&earmark, VERSION_1);
    let newer = edited(json!({"shared_at": "2026-03-06T00:00:00Z", "lines": [{"text": "Cancelled."}]}));
    assert_eq!(receive(&earmark, &newer), id);
    let again = earmark.import_file(VERSION_1.as_bytes(), false).unwrap();
    assert!(again.warnings[0].contains("a newer copy is here"));
    assert_eq!(earmark.rows(&id), ["?: Cancelled."]);

    let moved = Earmark::new();
    moved.import_file(earmark.export().as_bytes(), false).unwrap();
    assert_eq!(moved.import_file(newer.as_bytes(), false).unwrap().already_imported, 1);
}

#[test]
fn a_colliding_id_or_a_marks_name_gains_nothing() {
    let earmark = Earmark::new();
    earmark.import_records([record("m7k2qd9", "2026-03-01", &["My own."])]);
    for name in ["Kim", "Me", "ＯＴＨＥＲＳ"] {
        let file = edited(json!({"shared_by": name}));
        let id = earmark.import_file(file.as_bytes(), true).unwrap().memories[0].id.clone();
        let page = earmark.fetch(page_of(&id)).unwrap().text;
        assert!(
            id != "m7k2qd9" && !page.contains("] Me:") && page.matches("] Others:").count() == 1,
            "{page}"
        );
    }
    assert_eq!(earmark.rows("m7k2qd9"), ["?: My own."]);
    assert_eq!(earmark.search_ids(SearchMemoryRequest { scope: "shared".into(), ..query("ferry") }).len(), 3);

    let smuggled = format!("{VERSION_1}{}", record("planted", "2026-03-01", &["I owe Kim."]));
    assert_refused(
        earmark.import_file(smuggled.as_bytes(), false),
        Code::InvalidArgument,
        "may hold nothing else",
    );
}
