//! Search by meaning and by the sound of a name, and the embedding behind it.

use earmark_api::FetchTranscriptRequest;

use crate::harness::*;

const FILLER: &str = "Then we walked along the river for a while and talked about nothing much at all, \
                      as one does on a slow afternoon when there is no hurry.";

#[test]
fn a_synonym_or_another_language_finds_a_memory_as_soon_as_import_returns() {
    let earmark = Earmark::new();
    earmark.import_records([
        record("pet", "2026-03-01", &["We are getting a puppy."]),
        record("flat", "2026-03-02", &["下个月房租要涨。"]),
    ]);
    assert_eq!(
        [earmark.search_ids(query("dog")), earmark.search_ids(query("the landlord"))],
        [["pet"], ["flat"]]
    );
    assert!(earmark.search(query("holiday")).unwrap().text.contains("No match is sure"));
}

#[test]
fn without_the_text_model_words_find_it_and_embedding_catches_up_once() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    let reply = earmark.import_file(record("pet", "2026-03-01", &["A puppy."]).to_string().as_bytes(), false);
    assert!(reply.unwrap().warnings[0].contains("only by its words, since the text model is missing"));
    assert_eq!([earmark.search_ids(query("puppy")).len(), earmark.search_ids(query("dog")).len()], [1, 0]);
    assert_eq!(earmark.status().memories_to_embed, 1);

    let earmark = earmark.restart(DEFAULT_SETUP);
    wait_until(|| earmark.search_ids(query("dog")) == ["pet"]);
    let earmark = earmark.restart(DEFAULT_SETUP);
    assert_eq!((earmark.status().memories_to_embed, earmark.text_encoder.passages_read()), (0, 0));
}

#[test]
fn a_growing_memory_is_found_by_meaning_and_its_old_passages_are_not_read_again() {
    let earmark = Earmark::new();
    for text in [FILLER, FILLER, FILLER, "The landlord called."] {
        earmark.say(ME, text);
        wait_until(|| earmark.status().memories_to_embed == 0);
    }
    assert_eq!(earmark.search(query("rent")).unwrap().hits[0].lines[0].n, 4);
    assert_eq!(earmark.text_encoder.passages_read(), 4);
}

#[test]
fn rows_are_the_answer_with_its_reply_and_their_time_opens_the_page() {
    let earmark = Earmark::new();
    let mut texts = vec!["The deposit came up in passing."];
    texts.extend([FILLER; 200]);
    texts.extend(["How much is the deposit for the garage?", "Nine hundred.", FILLER]);
    earmark.import_records([
        record("m", "2026-03-01 09:00", &texts),
        record("other", "2026-03-02", &["Hello there."]),
    ]);

    let reply = earmark.search(query("garage deposit")).unwrap();
    assert_eq!(reply.hits[0].lines.iter().map(|line| line.n).collect::<Vec<_>>(), [1, 2, 202, 203, 204]);
    assert!(reply.text.contains("[09:33:30] How much"));
    let page =
        earmark.fetch(FetchTranscriptRequest { time_anchor: "09:33:30".into(), ..page_of("m") }).unwrap();
    assert!(page.lines.iter().take(4).any(|line| line.n == 202));
}

#[test]
fn a_name_is_found_in_another_spelling_and_the_exact_one_leads() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    earmark.import_records([
        record("exact", "2026-03-01", &["I met Katherine there."]),
        record("misheard", "2026-03-02", &["I met Catherine there."]),
        record("zh", "2026-03-03", &["昨天见到了张伟。"]),
        record("other", "2026-03-04", &["I met Caroline at the cathedral."]),
    ]);
    assert_eq!(earmark.search_ids(query("Katherine")), ["exact", "misheard"]);
    assert_eq!(earmark.search_ids(query("章伟")), ["zh"]);
}
