//! Questions as people put them. It is Thursday, 2026-03-05, 14:00.

use super::*;
use crate::harness::*;

#[test]
fn a_number_is_found_however_it_is_written() {
    const SPELLINGS: [&str; 4] = ["46200", "46,200", "forty-six thousand two hundred", "四万六千二"];
    for spoken in SPELLINGS {
        let earmark = Earmark::new();
        earmark.import_records([
            record("right", "2026-03-01", &[&format!("It came to {spoken} in all.")]),
            record("other", "2026-03-02", &["It has done forty-two thousand six hundred miles."]),
        ]);
        for asked in SPELLINGS {
            assert_eq!(earmark.search_ids(query(asked)), ["right"], "{asked} for {spoken}");
        }
    }
}

#[test]
fn a_person_is_found_by_a_name_that_a_reader_or_the_user_has_added() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    earmark.import_records([
        talk("call", "2026-03-01 09:00", &["Me: Hi Dad.", "Gustav: Hello, dear."]),
        talk("knee", "2026-03-02 09:00", &["Gustav: My knee is better."]),
        talk("other", "2026-03-03 09:00", &["Lee: My knee is worse."]),
    ]);
    earmark.read_next("call", json!({"names": [{"person": "Gustav", "name": "Dad", "line": 1}]}));
    earmark.set_other_name("Gustav", "Papi", false);
    for name in ["Dad", "Papi"] {
        let found = earmark.search(query(&format!("How is the knee of {name}?"))).unwrap();
        assert!(hit_ids(&found.hits)[0] == "knee" && !found.text.contains("Nobody said"), "{}", found.text);
        assert_eq!(earmark.query_ids(json!({"with": [name]})), "knee call");
    }
    assert!(earmark.search(query("How is the knee of Okonkwo?")).unwrap().text.contains("Nobody said"));
}

#[test]
fn a_misheard_word_is_found_by_its_sound() {
    let earmark = Earmark::with(NO_TEXT_MODEL);
    earmark.import_records([
        record("en", "2026-03-01", &["She takes metphormin now."]),
        record("zh", "2026-03-02", &["我们去河苗幼儿园了。"]),
    ]);
    for (words, id) in [("metformin", "en"), ("禾苗", "zh")] {
        assert_eq!(earmark.search_ids(query(words)), [id]);
    }
}

#[test]
fn words_that_only_sound_like_a_time_or_a_promise_hide_nothing() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("sale", "2026-01-06 09:00", &["Kim: The Black Friday sale sold out."]),
        talk("notes", "2026-01-07 09:00", &["Kim: I lost the notes from Monday."]),
        talk("code", "2026-01-08 09:00", &["Kim: JavaScript promises are confusing."]),
        talk("friday", "2026-02-27 09:00", &["Me: I'll paint the fence."]),
        talk("monday", "2026-03-02 09:00", &["Me: The tap drips."]),
        talk("yesterday", "2026-03-04 09:00", &["Me: 花园里的玫瑰开了。"]),
        talk("today", "2026-03-05 09:00", &["Me: 我昨天聊了很久。"]),
    ]);
    for (words, id) in [
        ("Black Friday", "sale"),
        ("notes from Monday", "notes"),
        ("JavaScript promises", "code"),
        ("我昨天聊了什么", "yesterday"),
    ] {
        assert_eq!(earmark.search_ids(query(words))[0], id);
        assert!(earmark.recall_sources(json!({"query": words})).starts_with(id), "{words}");
    }
}

#[test]
fn a_small_packet_has_what_the_assistant_recommended() {
    let earmark = Earmark::new();
    let turn = |role| json!({"kind": "turn", "role": role, "source": "chat"});
    earmark.save_note("Where should I eat tonight? I said that I should eat early.", turn("user"));
    earmark.save_note("I recommend the Blue Heron restaurant.", turn("assistant"));
    let request =
        json!({"query": "where did you say I should eat?", "about_assistant": true, "max_chars": 400});
    let text = earmark.try_recall(request).unwrap().text;
    assert!(text.contains("Blue Heron"), "{text}");
}

#[test]
fn a_title_in_two_scripts_keeps_its_spaces() {
    let earmark = Earmark::new();
    let lines = ["我们聊聊 Black Friday 的促销吧。", "Black Friday 的促销下周开始。", "促销的预算还没定。"];
    earmark.import_records([record("m", "2026-03-01", &lines)]);
    assert!(earmark.memory("m").title().contains("Black Friday"), "{:?}", earmark.memory("m").title);
}
