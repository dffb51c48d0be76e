//! Each format, on files made to its makers' description.

use earmark_core::model::memory::ME;
use earmark_core::model::record::Record;
use serde_json::{Value, json};

use crate::common::{read, zipped};

const SRT: &str = include_str!("../files/talk.srt");
const VTT: &str = include_str!("../files/talk.vtt");
const OMI: &str = include_str!("../files/omi.json");
const LIMITLESS: &str = include_str!("../files/limitless.json");
const LIFELOG: &str = include_str!("../files/lifelog.md");

/// Each memory's lines, as their start in it, their mark and their text.
fn rows(file: &[u8]) -> Vec<Vec<String>> {
    let rows = |record: &Record| {
        let lines = record.lines.iter();
        lines
            .map(|line| {
                format!("{} {} {}", line.start - record.started, line.label(ME).unwrap_or("?"), line.text)
            })
            .collect()
    };
    read(file).unwrap().iter().map(rows).collect()
}

#[test]
fn subtitles_lose_their_styling_stay_unmarked_and_part_at_a_gap() {
    let expected = [vec!["0 ? Shall we take the ferry at noon?", "3000 ? 好，周五见。"], vec!["0 ? 42"]];
    assert_eq!(rows(SRT.as_bytes()), expected);
    assert_eq!(rows(VTT.as_bytes()), expected);
}

#[test]
fn omi_marks_only_what_it_confirmed_and_skips_what_was_discarded() {
    assert_eq!(
        rows(OMI.as_bytes()),
        [vec!["500 Me I will book it.", "3000 ? 好的。"], vec!["0 ? Only guessed."]]
    );
    let first = &read(OMI.as_bytes()).unwrap()[0];
    assert_eq!((first.title.as_ref().unwrap().text.as_str(), first.started), ("Ferry", 1_759_906_800_000));
}

#[test]
fn limitless_marks_the_user_in_its_api_and_nobody_in_its_zip() {
    assert_eq!(rows(LIMITLESS.as_bytes()), [["1000 Me I will book it.", "4000 ? Thanks."]]);
    let export = zipped(&[
        ("export/lifelogs/2025-10-08_07h00m25s_Ferry.md", LIFELOG),
        ("__MACOSX/export/lifelogs/x.md", "\0"),
        ("export/lifelogs/._Ferry.md", "\0"),
    ]);
    assert_eq!(rows(&export), [["0 ? I will book it.", "5000 ? 好的。"]]);
    assert_eq!(
        read(&zipped(&[("notes.txt", "x")])).unwrap_err(),
        "it is a ZIP file, but holds no lifelogs of Limitless"
    );
}

#[test]
fn every_format_reads_the_same_however_it_was_saved() {
    for text in [SRT, VTT, OMI, LIMITLESS, LIFELOG] {
        let windows = format!("\u{feff}\r\n{}\r\n\r\n", text.replace('\n', "\r\n"));
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let doubled = text.replace('\n', "\n\n");
        for saved in [windows.as_bytes(), &little, &big, doubled.as_bytes(), text.trim_end().as_bytes()] {
            assert_eq!(read(saved).unwrap(), read(text.as_bytes()).unwrap());
        }
    }
}

#[test]
fn what_is_broken_is_named_by_its_line() {
    for (file, message) in [
        (SRT.replace("00:00:04,000 -->", "00:00:4x,000 -->"), "line 7: expected a timing like"),
        (OMI.replace("\"start\": 3", "\"start\": \"soon\""), "line 8"),
        (LIMITLESS.replace("2025-10-08T07:00:00Z", "autumn"), "line 2"),
        (LIFELOG.replace("startMs=1759906830000", "startMs=later"), "line 6: expected a row like"),
        (
            OMI.replace("\"created_at\": \"2025-10-08T09:00:00Z\",", ""),
            "line 12: conversation 3: it has neither",
        ),
        ("{\"data\": {\"chats\": []}}".to_owned(), "line 1: it has data, but no lifelogs"),
        ("Dear diary".to_owned(), "line 1: it is text, but not"),
    ] {
        let error = read(file.as_bytes()).unwrap_err();
        assert!(error.contains(message), "{error:?} lacks {message:?}");
    }
}

#[test]
fn json_in_another_encoding_is_named_by_its_line() {
    let (before, after) = OMI.split_once("\"text\": \"").unwrap();
    let error = read(&[before.as_bytes(), b"\"text\": \"caf\xe9 ", after.as_bytes()].concat()).unwrap_err();
    let expected = format!("line {}: it is not UTF-8 text", before.lines().count());
    assert!(error.starts_with(&expected), "{error}");
}

#[test]
fn saved_replies_of_an_api_read_like_its_export() {
    let [omi, limitless] = [OMI, LIMITLESS].map(|text| serde_json::from_str::<Value>(text).unwrap());
    let (conversations, lifelog) = (&omi["conversations"], &limitless["data"]["lifelogs"][0]);
    for (export, reply) in [
        (OMI, conversations.to_string()),
        (OMI, format!("{}\n{}{}", conversations[0], conversations[1], conversations[2])),
        (LIMITLESS, lifelog.to_string()),
        (LIMITLESS, json!([lifelog]).to_string()),
        (LIMITLESS, json!({"data": {"lifelog": lifelog}}).to_string()),
        (LIMITLESS, json!([{"lifelogs": []}, limitless]).to_string()),
    ] {
        assert_eq!(read(reply.as_bytes()).unwrap(), read(export.as_bytes()).unwrap(), "{reply}");
    }
}

#[test]
fn subtitles_keep_the_ids_by_which_the_first_release_stored_them() {
    let ids: Vec<String> = read(SRT.as_bytes()).unwrap().into_iter().filter_map(|record| record.id).collect();
    assert_eq!(ids, ["s7e45d8a3840", "s7e45d8a3841"]);
}
