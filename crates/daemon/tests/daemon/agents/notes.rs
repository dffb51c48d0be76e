//! `save_note`, and notes in the rest of Earmark.

use tonic::Code;

use super::*;
use crate::harness::*;

#[test]
fn a_note_keeps_every_argument_and_is_found_by_meaning_at_once() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let id = earmark.save_note(
        "Kim wants a puppy.",
        json!({"kind": "turn", "importance": 8, "happened_at": "2026-03-05 12:00", "with": ["Kim", "Me"], "actor": "Kim",
               "about": ["Rex"], "place": " Seoul / Home/", "scope": "pets", "source": "chat/7", "role": "user", "key": "k"}),
    );
    insta::assert_snapshot!(earmark.query(json!({"query": "dog"})).text.replace(&id, "ID"), @r#"
    <result beat="2" timezone="Asia/Shanghai" now="2026-03-05T14:00:00+08:00" weekday="Thursday"/>

    <note>Nobody said "dog".</note>

    <saved_note id="ID" kind="turn" author="agent" importance="8" relevance="0.66">
    time: Thursday 2026-03-05 12:00 (2 hours ago)
    place: Seoul/Home
    with: Kim
    actor: Kim
    about: Rex
    scope: pets
    from: chat/7
    role: user
    text: Kim wants a puppy.
    </saved_note>
    "#);

    let id = earmark.save_note("Bare.", json!({}));
    let bare = json!({"version": 1, "type": "note", "id": id, "saved_at": "2026-03-05T14:00:00+08:00", "text": "Bare.",
        "kind": "observation", "importance": 5, "happened_at": "2026-03-05T14:00:00+08:00", "scope": "global"});
    assert_eq!(earmark.export().lines().last().unwrap(), bare.to_string());
}

#[test]
fn the_same_key_saves_once_and_says_when_the_text_differs() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let save = |text| earmark.try_save_note(json!({"text": text, "kind": "plan", "key": "k"})).unwrap();
    let [first, again, other] = ["Pack.", "Pack.", "Unpack."].map(save);
    assert_eq!((&again.id, again.already_saved, again.warnings.len()), (&first.id, true, 0));
    assert!(other.id == first.id && other.text.contains("another text"));
    assert_ne!(earmark.save_note("Pack.", json!({})), earmark.save_note("Pack.", json!({})));
    assert_eq!(earmark.query(json!({})).entries.len(), 3);
}

#[test]
fn a_bad_note_is_refused_with_what_is_valid() {
    let earmark = Earmark::with(NO_MICROPHONE);
    for (fields, message) in [
        (json!({"text": " \n"}), "text is empty"),
        (json!({"text": "x".repeat(100_001)}), "text has 100001 characters"),
        (json!({"kind": ""}), "must be observation, reflection, plan, goal or turn"),
        (json!({"importance": 11}), "importance is 11, but must be from 1 to 10"),
        (json!({"happened_at": "soon"}), "happened_at is \"soon\", which is not a time"),
        (json!({"kind": "turn", "source": "app"}), "needs role: user or assistant"),
        (json!({"kind": "turn", "role": "user"}), "needs source"),
        (json!({"kind": "turn", "role": "bot", "source": "app"}), "must be user or assistant"),
        (json!({"role": "user"}), "role goes only with kind turn"),
        (json!({"place": "here"}), "no place is set"),
        (json!({"with": ["a\nb"]}), "with must be one line"),
    ] {
        assert_refused(
            earmark.try_save_note(merged(json!({"text": "x", "kind": "plan"}), fields)),
            Code::InvalidArgument,
            message,
        );
    }
    assert_eq!(earmark.export(), "");
}

#[test]
fn no_note_changes_what_the_four_tools_answer() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records([
        record("a", "2026-03-05 09:00", &["Catherine has the budget."]),
        record("b", "2026-03-05 10:00", &["The launch is near."]),
    ]);
    let answers = || {
        let searches = ["budget launch", "Katherine", "dog"].map(|text| earmark.search(query(text)).unwrap());
        (earmark.context(), earmark.memories(), searches, earmark.status().finished_memories)
    };
    let before = answers();
    assert_eq!(earmark.search_ids(query("Katherine")), ["a"]);
    earmark.import_records(
        (0..50).map(|n| {
            note(&format!("n{n}"), "2026-03-05 11:00", "Katherine's dog saw the launch.", json!({}))
        }),
    );
    assert_eq!(answers(), before);
    assert_refused(earmark.fetch(page_of("n1")), Code::NotFound, "no memory has that id");
    assert_refused(earmark.retitle("n1", "x"), Code::NotFound, "no memory has that id");
}

#[test]
fn notes_and_tags_come_back_whole_from_an_export_and_only_once() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let long = "A sentence.  \n第二句，没有空格。".repeat(200);
    earmark.import_file(include_bytes!("../../fixtures/notes-v1.jsonl"), false).unwrap();
    earmark.save_note(&long, json!({"key": "long"}));
    earmark.import_records([record("a", "2026-03-04 09:00", &["Hello there."])]);
    earmark.edit(json!({"memory_id": "a", "place": "Seoul", "importance": 9, "add_things": ["Car"], "add_people": ["Lee"]})).unwrap();
    let export = earmark.export();
    assert!(
        export.contains(&json!(long).to_string())
            && export.contains(include_str!("../../fixtures/notes-v1.jsonl"))
    );

    let other = Earmark::with(NO_MICROPHONE);
    other.advance_clock(60_000);
    assert_eq!(other.import_file(export.as_bytes(), false).unwrap().added, 3);
    assert_eq!(other.export(), export);
    assert_eq!(other.import_file(export.as_bytes(), false).unwrap().already_imported, 3);
    assert!(other.try_save_note(json!({"text": long, "kind": "goal", "key": "long"})).unwrap().already_saved);

    let changed = export.replace("sign the lease", "sign nothing");
    assert_refused(other.import_file(changed.as_bytes(), false), Code::AlreadyExists, "--replace");
    assert_eq!(other.import_file(changed.as_bytes(), true).unwrap().replaced, 1);
    let note_with_a_recordings_id = note("a", "2026-03-04 09:00", "Mine now.", json!({})).to_string();
    assert_refused(
        other.import_file(note_with_a_recordings_id.as_bytes(), true),
        Code::AlreadyExists,
        "another type",
    );
    let markdown =
        other.export_with(ExportRequest { format: "markdown".into(), ..Default::default() }).unwrap();
    assert!(markdown.contains("Hello there.") && !markdown.contains("sign"));
}

#[test]
fn a_forgotten_note_leaves_no_bytes_and_a_plan_outlasts_forgetting_the_last_minutes() {
    let earmark = Earmark::with(NO_MICROPHONE);
    let tags = json!({"about": ["Zanzibarian"], "place": "Quixoteville", "key": "xylophonekey", "happened_at": "2026-03-01"});
    let old = earmark.save_note("The combination is marzipanwombat.", tags);
    earmark.save_note("Just heard of kumquatzebra.", json!({}));
    let plan = earmark.save_note("Dentist.", json!({"happened_at": "2026-03-09"}));
    let forget = |fields| earmark.call(async |client| client.forget(message::<ForgetRequest>(fields)).await);
    assert_refused(forget(json!({"memory_id": old, "line_start": 1})), Code::InvalidArgument, "has no lines");
    let traces = ["marzipanwombat", "anzibarian", "uixotevill", "xylophonekey", "kumquatzebra"];
    let is_on_disk = |trace: &str| contains_bytes(&earmark.home_bytes(), trace.as_bytes());
    assert_eq!(traces.map(is_on_disk), [true; 5]);
    earmark.advance_clock(1000);
    assert_eq!(forget(json!({"memory_id": old})).unwrap().notes, 1);
    assert_eq!(forget(json!({"last_seconds": 600})).unwrap().notes, 1);
    assert_eq!(earmark.query_ids(json!({})), plan);
    assert_eq!(traces.map(is_on_disk), [false; 5]);
    assert!(is_on_disk("Dentist"));
}

#[test]
fn a_search_follows_notes_that_come_and_go() {
    let earmark = Earmark::with(NO_MICROPHONE);
    earmark.import_records(
        (0..60).map(|n| note(&format!("n{n}"), "2026-03-01", &format!("Filler {n}."), json!({}))),
    );
    let forget = |id: &str| {
        earmark
            .call(async |client| client.forget(message::<ForgetRequest>(json!({"memory_id": id}))).await)
            .unwrap()
    };
    let save = |text| earmark.save_note(text, json!({"happened_at": "2020-01-01"}));
    assert_eq!(earmark.query_ids(json!({"query": "dog"})), "");
    let first = save("A puppy.");
    assert_eq!(earmark.query_ids(json!({"query": "dog"})), first);
    forget(&first);
    let second = save("Another puppy.");
    assert_eq!(earmark.query_ids(json!({"query": "dog"})), second);
    forget("n7");
    save("More filler.");
    assert_eq!(earmark.query(json!({"query": "filler", "mode": "counts"})).counts.unwrap().total, 60);
}
