//! JSON that lists timed words or turns.

use serde_json::{Value, json};

use crate::common::{ROOF, check, marks, own_start, product_file, read};

fn product(name: &str) -> Value {
    serde_json::from_str(&product_file(&format!("{name}.json"))).unwrap()
}

#[test]
fn words_and_turns_give_the_same_lines_and_a_numbered_speaker_names_nobody() {
    let unnamed =
        ROOF.map(|line| format!("{}[]{}", line.split('[').next().unwrap(), line.split(']').nth(1).unwrap()));
    let mut only_words = product("assemblyai");
    only_words["utterances"] = Value::Null;
    for (file, first_speaker) in [
        (product("deepgram"), "Speaker 0"),
        (product("assemblyai"), "A"),
        (only_words["words"].clone(), "Speaker A"),
        (only_words, "A"),
        (product("aws-transcribe"), "spk_0"),
        (product("vibe"), "1"),
        (product("vibe")["transcript"].clone(), "Speaker 1"),
    ] {
        check(&file.to_string(), &unnamed.each_ref().map(String::as_str));
        assert_eq!(marks(&file.to_string(), first_speaker), ["Me", "Others", "Me", "Others"]);
    }
}

#[test]
fn fireflies_gives_names_a_title_and_a_start_in_numbers_or_in_strings() {
    let file = product("fireflies");
    let mut in_strings = file["data"]["transcript"].clone();
    in_strings["date"] = json!("1772701200000");
    for sentence in in_strings["sentences"].as_array_mut().unwrap() {
        sentence["start_time"] = json!(sentence["start_time"].to_string());
        sentence["end_time"] = json!(format!("00:{}", sentence["end_time"]));
    }
    let next_day = json!({"date": "2026-03-06T09:00:00Z", "sentences": in_strings["sentences"]});
    let both = json!({"data": {"transcripts": [in_strings, next_day]}}).to_string();
    for file in [file.to_string(), in_strings.to_string()] {
        check(&file, &ROOF);
        assert!(own_start(&file, 8).starts_with("2026-03-05T09:00:00"));
        assert_eq!(read(file.as_bytes()).unwrap()[0].title.as_ref().unwrap().text, "Roof repairs");
    }
    let starts: Vec<i64> = read(both.as_bytes()).unwrap().iter().map(|record| record.started).collect();
    assert_eq!(starts, [1_772_701_200_400, 1_772_787_600_400]);
}

#[test]
fn words_stay_whole_and_in_the_order_of_the_file_where_their_times_jump_back() {
    check(
        &product_file("word-by-word.json"),
        &["0 [] The roofer can start on Tuesday. Leave the ladder outside."],
    );
    check(
        "[00:00.000 --> 00:00.500]   We\n[00:00.900 --> 00:00.900]   sa\n[00:00.600 --> 00:01.000]  il\n\
         [00:01.000 --> 00:01.200]   now\n[00:01.200 --> 00:01.200]  .\n",
        &["0 [] We sail now."],
    );
    let segment = |start, text| json!({"start": start, "end": 9.0, "text": text});
    let segments = [segment(0.0, "We sail."), segment(5.0, "At noon."), segment(4.0, "Or so.")];
    check(&json!({"segments": segments}).to_string(), &["0 [] We sail.", "5 [] At noon.", "5 [] Or so."]);
}

#[test]
fn channels_are_merged_by_time_and_are_different_speakers() {
    let word = |word, start: f64| json!({"word": word, "start": start, "end": start + 0.25, "speaker": 0});
    let channel = |words: &[Value]| json!({"alternatives": [{"words": words}]});
    let channels =
        [channel(&[word("你", 0.5), word("好", 1.0), word("再见", 8.5)]), channel(&[word("hi", 4.5)])];
    let file = json!({"results": {"channels": channels}}).to_string();
    check(&file, &["0 [] 你好", "4 [] hi", "8 [] 再见"]);
    assert_eq!(marks(&file, "channel 1 speaker 0"), ["Others", "Me", "Others"]);
}

#[test]
fn what_is_broken_or_unclear_is_refused_with_its_cause() {
    let turn = json!({"text": "We sail at noon.", "start": 0.5, "end": 2});
    for (file, problem) in [
        (json!([{"text": "We sail at noon.", "start": 0, "stop": 150}]), "it is not clear whether its times"),
        (
            json!({"utterances": [turn, {"text": "Good.", "start": "soon"}]}),
            "utterances[1]: expected its start",
        ),
        (json!({"segments": [turn, {"text": "Good."}]}), "segments[1]: it has no start"),
        (json!([{"sentences": [turn]}, {"sentences": [turn]}]), "it holds 2 transcripts"),
        (json!({"text": "We sail.", "words": []}), "line 1: it is text, but not"),
    ] {
        let error = read(file.to_string().as_bytes()).unwrap_err();
        assert!(error.starts_with(problem), "{file}: {error}");
    }
    assert!(read(br#"{"text": "", "segments": []}"#).unwrap().is_empty());
}
