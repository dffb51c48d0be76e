//! Names on lines, known people, and voices that keep coming back.

use earmark_api::*;
use earmark_core::speech::audio::to_pcm16;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

const PROMISE: &str = "I will bring the tent.";

fn people(earmark: &Earmark) -> ListPeopleResponse {
    earmark.call(async |client| client.list_people(ListPeopleRequest {}).await).unwrap()
}

fn names(earmark: &Earmark) -> Vec<String> {
    people(earmark).people.into_iter().map(|person| person.name).collect()
}

fn persons(earmark: &Earmark, id: &str) -> Vec<String> {
    earmark.lines(id).iter().map(|line| line.person().to_owned()).collect()
}

fn label(earmark: &Earmark, id: &str, line: u32, name: &str) {
    let request = MarkLineRequest {
        memory_id: id.to_owned(),
        line,
        speaker: "others".to_owned(),
        name: name.to_owned(),
        teach: false,
    };
    earmark.call(async |client| client.mark_line(request).await).unwrap();
}

fn by_actor(earmark: &Earmark, name: &str) -> QueryMemoryResponse {
    earmark.query_memory(QueryMemoryRequest { actor: name.to_owned(), ..Default::default() })
}

#[test]
fn a_known_voice_has_its_name_everywhere_but_in_the_four_tools() {
    let earmark = Earmark::new();
    earmark.enrol(KIM, "Kim");
    let id = earmark.converse(KIM, &[PROMISE]);
    let page = earmark.fetch(page_of(&id)).unwrap();
    assert!(page.lines[0].person() == "Kim" && page.text.contains(&format!("] Others: {PROMISE}")));
    assert_eq!(earmark.search(query("tent")).unwrap().hits[0].lines[0].person, None);
    assert!(by_actor(&earmark, "kim").text.contains(&format!("Others: {PROMISE} <person name=\"Kim\"/>")));
    assert!(earmark.export().contains(r#""person":"Kim""#));
    let markdown = earmark.export_with(ExportRequest { format: "markdown".to_owned(), ..Default::default() });
    assert!(markdown.unwrap().contains(&format!("**Kim:** {PROMISE}")));

    // The other home has no profile of Kim's, and its scrub must not take the name for a removed one.
    let other_home = Earmark::new();
    other_home.import_file(earmark.export().as_bytes(), false).unwrap();
    other_home.correct(&id, 1, "I will bring the stove.").unwrap();
    assert_eq!(persons(&other_home, &id), ["Kim"]);
}

#[test]
fn an_imported_line_is_labelled_without_teaching_and_actor_says_why_it_found_nothing_before() {
    let earmark = Earmark::new();
    let lines = json!([{"text": PROMISE}, {"text": "And I will bring food."}]);
    earmark.import_records([
        json!({"id": "m", "started_at": "2026-03-01", "participants": ["Kim", "Ana"], "lines": lines}),
    ]);
    let before = by_actor(&earmark, "Kim");
    assert!(
        before.entries.is_empty() && before.text.contains("no line is known to be by \"Kim\""),
        "{}",
        before.text
    );

    label(&earmark, "m", 1, "Kim");
    label(&earmark, "m", 2, "Lee");
    let after = by_actor(&earmark, "Kim");
    assert_eq!((after.entries[0].lines.len(), after.explanation), (1, None));
    assert_eq!(earmark.memory("m").participants, ["Kim", "Ana", "Lee"]);
    label(&earmark, "m", 2, "KIM");
    assert_eq!(
        (persons(&earmark, "m"), names(&earmark)),
        (vec!["Kim".to_owned(); 2], vec!["Ana".to_owned(), "Kim".to_owned()])
    );
}

#[test]
fn a_voice_is_listed_from_its_second_conversation_and_naming_it_names_its_past() {
    let earmark = Earmark::new();
    earmark.enrol(ME, "");
    let first = earmark.converse(KIM, &[PROMISE, "Good."]);
    let podcast = earmark.converse(STRANGER, &["Welcome to the show."; 2]);
    earmark.edit(json!({"memory_id": podcast, "media": true})).unwrap();
    earmark.converse(STRANGER, &["A parcel for you."; 2]);
    for _ in 0..2 {
        earmark.converse(ME, &["Note to self."; 2]);
    }
    assert!(people(&earmark).voices.is_empty());

    earmark.converse(KIM, &["The tent is here."; 2]);
    let [voice] = people(&earmark).voices.try_into().unwrap();
    assert_eq!(
        (voice.memories, voice.samples[0].line.as_ref().unwrap().text.as_str()),
        (2, "The tent is here.")
    );
    let name = |voice: &str| {
        let request = NameVoiceRequest { voice: voice.to_owned(), name: "Kim".to_owned() };
        earmark.call(async |client| client.name_voice(request).await)
    };
    assert_eq!(name(&voice.id).unwrap().lines_named, 4);
    assert_eq!(
        (persons(&earmark, &first), earmark.memory(&first).participants),
        (vec!["Kim".to_owned(); 2], vec!["Kim".to_owned()])
    );
    assert_eq!(persons(&earmark, &earmark.converse(KIM, &["Later."])), ["Kim"]);
    assert_refused(name(&voice.id), Code::NotFound, "no unnamed voice has that id");
}

#[test]
fn renaming_and_removing_reach_the_profile_the_lines_and_the_participants() {
    let earmark = Earmark::new();
    earmark.enrol(KIM, "Quixote");
    earmark.enrol(KIM, "quixote");
    let spoken = earmark.converse(KIM, &[PROMISE]);
    earmark.import_records([
        json!({"id": "typed", "started_at": "2026-03-01", "lines": [{"text": PROMISE, "person": "QUIXOTE"}]}),
    ]);
    let [person] = people(&earmark).people.try_into().unwrap();
    assert_eq!(
        (person.name.as_str(), person.enrolments, person.memories, person.lines),
        ("Quixote", 2, 2, 2)
    );

    let request = RenamePersonRequest { name: "quixote".to_owned(), new_name: "Sancho".to_owned() };
    assert_eq!(earmark.call(async |client| client.rename_person(request).await).unwrap().memories, 2);
    assert_eq!(
        [persons(&earmark, &spoken), earmark.memory("typed").participants, names(&earmark)],
        [["Sancho"]; 3]
    );

    let request = RemovePersonRequest { name: "sancho".to_owned() };
    earmark.call(async |client| client.remove_person(request).await).unwrap();
    assert!(names(&earmark).is_empty() && !contains_bytes(&earmark.home_bytes(), b"sancho"));
    assert!(!contains_bytes(&earmark.home_bytes(), b"quixot"));
    assert_eq!(earmark.lines(&spoken)[0].text, PROMISE);
}

#[test]
fn an_unlike_take_is_held_back_on_request_and_one_enrolment_can_be_undone() {
    let earmark = Earmark::new();
    let careful = |speaker| {
        let audio = to_pcm16(&speech(speaker, "", 16_000));
        let request = EnrollRequest { audio, last: true, only_if_alike: true, ..Default::default() };
        earmark.call(async |client| client.enroll(tokio_stream::once(request)).await).unwrap()
    };
    assert_eq!([careful(ME).unlike, careful(KIM).unlike], [false, true]);
    let id = earmark.converse(KIM, &[PROMISE]);
    assert_eq!(
        (earmark.enrol(KIM, "").enrolments, careful(ME).enrolments, earmark.lines(&id)[0].speaker()),
        (2, 3, "me")
    );

    let undo = |number| {
        let request = RemoveProfileRequest { name: String::new(), enrolment: Some(number) };
        earmark.call(async |client| client.remove_profile(request).await)
    };
    assert_refused(undo(4), Code::OutOfRange, "from 1 to 3");
    undo(2).unwrap();
    assert_eq!(earmark.lines(&id)[0].speaker(), "others");
}
