//! Titles and summaries: picked from the lines, written by an endpoint, or the user's own.

use earmark_core::time::HOUR;
use serde_json::json;
use tonic::Code;

use crate::harness::*;

const TALK: [&str; 6] = [
    "Hey, sorry about the wait, how are you?",
    "So the kitchen renovation is bigger than we thought.",
    "Nice weather today, isn't it?",
    "The plumber wants the kitchen empty first.",
    "I will pay the plumber 400 euros on Friday.",
    "Good, then the kitchen renovation can start.",
];

fn answer_with(earmark: &Earmark, title: &str, summary: &str) {
    earmark.answer_with(&json!({"title": title, "summary": summary}));
}

/// Lets time pass, so that the endpoint is tried again, until `condition` holds.
fn retry_until(earmark: &Earmark, condition: impl Fn() -> bool) {
    wait_until(|| {
        earmark.advance_clock(HOUR);
        earmark.end();
        condition()
    });
}

#[test]
fn the_title_names_the_topic_and_the_summary_quotes_what_was_settled() {
    let earmark = Earmark::new();
    let chinese = [
        "喂，你好，最近怎么样？",
        "我们聊聊婚礼的场地吧。",
        "婚礼场地我看了两家酒店。",
        "那就定在十月三号，预算八万块。",
    ];
    earmark.import_records([record("en", "2026-03-01", &TALK), record("zh", "2026-03-02", &chinese)]);
    let (english, chinese) = (earmark.memory("en"), earmark.memory("zh"));
    assert!(english.title() == "The kitchen renovation", "{english:?}");
    assert!(english.summary().starts_with("“I will pay the plumber 400 euros on Friday.”"), "{english:?}");
    assert!(
        !english.summary().contains("sorry")
            && !english.summary().contains("weather")
            && !english.summary().contains("(Me)")
    );
    assert!(chinese.title() == "婚礼的场地" && chinese.summary().contains("十月三号"), "{chinese:?}");
}

#[test]
fn earmarks_own_title_says_who_it_was_with_for_as_long_as_that_is_so() {
    let earmark = Earmark::new();
    earmark.import_records([
        record("en", "2026-03-01", &["We should renew the lease."]),
        record("zh", "2026-03-02", &["婚礼的场地还没定。"]),
    ]);
    let with =
        |id, change: &str| earmark.edit(json!({"memory_id": id, change: ["Kim"]})).unwrap().title.unwrap();
    assert_eq!(with("en", "add_people"), "Renewing the lease, with Kim");
    assert_eq!(with("zh", "add_people"), "跟Kim聊婚礼的场地");
    assert_eq!(with("en", "remove_people"), "Renewing the lease");
    assert_eq!(earmark.retitle("zh", "Ours").unwrap().memory.unwrap().title(), "Ours");
}

#[test]
fn the_summary_attributes_words_as_the_marks_do_now() {
    let earmark = Earmark::new();
    earmark.import_records([record("m", "2026-03-01", &TALK)]);
    for (speaker, quote) in [("me", "Friday.” (Me)"), ("others", "Friday.” (Others)")] {
        earmark.mark("m", 5, speaker);
        assert!(earmark.memory("m").summary().contains(quote));
    }
}

#[test]
fn the_users_title_is_searchable_and_outlasts_marks_the_endpoint_and_an_export() {
    let earmark = Earmark::with(WITH_ENDPOINT);
    earmark.import_records([record("m", "2026-03-01", &TALK)]);
    earmark.retitle("m", " Project\nZebra ").unwrap();
    earmark.mark("m", 5, "me");
    answer_with(&earmark, "Kitchen", "The plumber is paid on Friday.");
    retry_until(&earmark, || earmark.memory("m").summary() == "The plumber is paid on Friday.");
    assert_eq!(
        (earmark.memory("m").title(), earmark.search_ids(query("zebra"))),
        ("Project Zebra", vec!["m".into()])
    );

    let copy = Earmark::new();
    copy.import_file(earmark.export().as_bytes(), false).unwrap();
    copy.mark("m", 5, "others");
    assert_eq!(copy.memory("m").title(), "Project Zebra");
    assert_refused(earmark.retitle("m", " "), Code::InvalidArgument, "title must have from 1 to 200");
}

#[test]
fn an_endpoint_that_is_down_or_writes_nonsense_leaves_the_default_and_is_tried_again() {
    for (summary, problem) in [
        ("Quantum giraffes migrate across Neptune.", "is not about the conversation"),
        ("The plumber gets 9000 euros.", "has a number that was not said"),
        ("I will pay the plumber.", "names the user, though no line is marked"),
        (&"kitchen plumber ".repeat(20), "repeats itself"),
    ] {
        let earmark = Earmark::with(WITH_ENDPOINT);
        let reports = |problem: &str| earmark.status().problems.concat().contains(problem);
        answer_with(&earmark, "Kitchen", summary);
        earmark.import_records([record("m", "2026-03-01", &TALK)]);
        wait_until(|| reports(problem));
        assert_eq!(earmark.memory("m").title(), "The kitchen renovation");

        *earmark.language_model.reply.lock() = None;
        retry_until(&earmark, || reports("it is down"));
        answer_with(&earmark, "Paying the plumber", "The plumber gets 400 euros.");
        retry_until(&earmark, || earmark.memory("m").title() == "Paying the plumber");
        wait_until(|| earmark.status().problems.is_empty());
    }
}

#[test]
fn a_long_transcript_goes_in_parts_and_a_shared_one_goes_nowhere() {
    let earmark = Earmark::with(WITH_ENDPOINT);
    answer_with(&earmark, "Kitchen", "The plumber starts.");
    let mut shared = record("given", "2026-03-02", &["Kim's own secret."]);
    shared["shared_by"] = "Kim".into();
    earmark.import_records([shared, record("m", "2026-03-01", &TALK.repeat(60))]);
    wait_until(|| earmark.status().memories_to_summarise == Some(0));

    let texts = earmark.language_model.texts.lock();
    assert_eq!(texts.concat().matches("Unknown: I will pay the plumber").count(), 60);
    assert!(texts.len() > 3 && texts.iter().all(|text| text.len() <= 6000 && !text.contains("secret")));
}

#[test]
fn an_ongoing_memory_cannot_be_retitled() {
    let earmark = Earmark::new();
    earmark.say(ME, "live");
    assert_refused(
        earmark.retitle(&earmark.memories()[0].id, "x"),
        Code::InvalidArgument,
        "`earmark end` first",
    );
}
