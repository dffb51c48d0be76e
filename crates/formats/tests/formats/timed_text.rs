//! Text that is made of times, speakers and words, in the layouts that products give it.

use crate::common::{ROOF, check, marks, own_start, product_file, read};

#[test]
fn the_name_may_stand_above_after_or_below_the_time() {
    for name in ["name-above-time", "header-fields", "plaud", "teams-document", "fathom", "bracket-times"] {
        let file = product_file(&format!("{name}.txt"));
        check(&file, &ROOF);
        check(&file.replace('\n', "\n\n"), &ROOF);
        assert_eq!(marks(&file, "odile marsh"), ["Me", "Others", "Me", "Others"], "{name}");
    }
    let turns = [("Kim Lee", "03", "We sail."), ("bo", "07", "Good."), ("Kim Lee", "12", "At noon.")];
    for layout in [
        "00:SS\nNAME\nWORDS\n",
        "NAME\n00:00:SS\nWORDS\n\n",
        "NAME:\n(0:SS)\nWORDS\n",
        "00:00:SS - 00:00:59\nNAME: WORDS\n",
        "[00:SS] NAME:\nWORDS\n",
        "(00:SS) NAME: WORDS\n",
        "0:SS NAME: WORDS\n",
        "NAME (00:SS):\nWORDS\n",
        "NAME: [00:00:SS] WORDS\n",
        "NAME - 00:SS\nWORDS\n",
        "NAME   0:SSWORDS\n",
        "![](a.png) **NAME** 0:SS\nWORDS\n",
        "[@0:SS](https://example.com/a) - **NAME** (Acme)\nWORDS\n",
    ] {
        let turn = |(name, seconds, words)| {
            layout.replace("SS", seconds).replace("NAME", name).replace("WORDS", words)
        };
        check(&turns.map(turn).concat(), &["0 [Kim Lee] We sail.", "4 [bo] Good.", "9 [Kim Lee] At noon."]);
    }
}

#[test]
fn a_name_holds_until_the_next_one() {
    for file in [
        "Kim\n0:00\nWe sail.\n0:04\nAt noon.\nBo\n0:09\nGood.\n",
        "0:00\nKim: We sail.\n0:04\nAt noon.\n0:09\nBo: Good.\n",
        "[0:00] Kim: We sail.\n[0:04] At noon.\n[0:09] Bo: Good.\n",
        "Kim (00:00):\nWe sail.\n(00:04)\nAt noon.\nBo (00:09):\nGood.\n",
    ] {
        check(file, &["0 [Kim] We sail.", "4 [Kim] At noon.", "9 [Bo] Good."]);
    }
}

#[test]
fn teams_pane_loses_its_initials_and_its_doubled_names_and_times() {
    check(
        &(product_file("teams-copied.txt").replace("He needs two dry days.", "about 5 minutes")
            + "OM\nOdile Marsh stopped transcription\n"),
        &[
            ROOF[0],
            "2 [Odile Marsh] about 5 minutes",
            ROOF[1],
            ROOF[2],
            ROOF[3],
            "58 [Ines Calloway] See you then.",
        ],
    );
}

#[test]
fn chinese_products_are_read_and_a_numbered_speaker_names_nobody() {
    let lines =
        ["0 [林晚秋] 仓库的钥匙在前台。", "5 [] 那我们下午过去盘点。", "11 [林晚秋] 记得带上手电筒。"];
    let feishu = product_file("feishu.txt");
    let from_api = feishu
        .replace("2026年3月5日 下午 2:30|15秒", "2026-07-21 20:58:04 CST|15s")
        .replace(" 00:00", " 00:00:00.000 ")
        .replace(" 00:05", " 00:00:05.000 ")
        .replace(" 00:11", " 00:00:11.000 ");
    for file in [&feishu, &from_api, &product_file("tencent.txt")] {
        check(file, &lines);
    }
    assert_eq!(own_start(&feishu, 8), "2026-03-05T06:30:00+00:00");
    assert_eq!(own_start(&from_api, 1), "2026-07-21T12:58:04+00:00");
}

#[test]
fn the_header_gives_the_start() {
    let teams = product_file("teams-document.txt");
    let fields = product_file("header-fields.txt");
    for (file, start) in [
        (teams.clone(), "09:00:03"),
        (teams.replace("_100000", "_040041"), "09:00:44"),
        (teams.replace("March 5, 2026, 9:00AM", "5. März 2026, 09:00"), "09:00:03"),
        (teams.replace("-20260305_100000-Meeting Recording", ""), "09:00:03"),
        (teams.replace(", 9:00AM", ""), "02:00:03"),
        (fields.replace("Duration: 20 seconds", "Time: 2:30 PM"), "06:30:00"),
    ] {
        assert_eq!(own_start(&file, 8), format!("2026-03-05T{start}+00:00"), "{file}");
    }
    for row in ["Duration  20:00", "00:20:00\nRecorded by Kim"] {
        check(&format!("Roof repairs\n{row}\n{}", product_file("name-above-time.txt")), &ROOF);
    }
    check("Ferry - Transcript\nDate: today\n0:00\nWe sail.\n0:04\nGood.\n", &["0 [] We sail.", "4 [] Good."]);
    let exported = fields.replace("Duration: 20 seconds", "Exported: 2026-03-06 10:00\nProject: Roof");
    check(&exported, &ROOF);
    assert_eq!(own_start(&exported, 8), "1970-01-01T00:00:00+00:00");
}

#[test]
fn a_time_that_somebody_mentions_is_speech_and_a_notice_is_not() {
    check(
        "Kim 00:03\nSee you at 10:30\nBo 00:07\nGood.\nLunch at 12:30\nKim 00:12\nFine.\n",
        &["0 [Kim] See you at 10:30", "4 [Bo] Good. Lunch at 12:30", "9 [Kim] Fine."],
    );
    check("00:00:03 Kim\n10:30 is fine\n00:00:07 Bo\nGood.\n", &["0 [Kim] 10:30 is fine", "4 [Bo] Good."]);
    check(
        "0:00 - Kim\n  We sail.\n  ACTION ITEM: Book it - WATCH: https://example.com/a?t=1  At noon.\n0:04 - Bo\n  Good.\n",
        &["0 [Kim] We sail. At noon.", "4 [Bo] Good."],
    );
    check(
        "Call - May 19\nVIEW RECORDING - 1 min\n0:00 - kim (Acme)\n  We sail.\n0:04 - iPhone\n  Good.\n",
        &["0 [kim] We sail.", "4 [iPhone] Good."],
    );
    check("0:00\nwe sail\n0:04\nOkay\n0:09\nat noon\n", &["0 [] we sail", "4 [] Okay", "9 [] at noon"]);
}

#[test]
fn what_can_be_read_in_two_ways_is_refused_with_its_line() {
    let chapters: String = ["Intro", "Boats", "Tides", "Knots", "Food", "Maps"]
        .iter()
        .enumerate()
        .map(|(minute, title)| format!("00:0{minute}:00 {title}\nWe sail.\n"))
        .collect();
    for (file, problem) in [
        (chapters.as_str(), "line 1: it is not clear whether what follows each time is a speaker"),
        (
            "Kim\n0:00\nAna\nHi.\nBo\n0:04\nAna\nHi.\n",
            "line 2: it is not clear whether the rows above and below",
        ),
        (
            "[14:30] Kim: We sail at noon tomorrow, if the wind has dropped by then and the tide is right.\n\
             [14:30] Bo: Then I will bring the sandwiches and the two spare life jackets from home.\n[14:31] Kim: Good.\n",
            "line 1: it is not clear whether the times are hours and minutes",
        ),
        ("Kim  0:00\nWe sail.\nBo  0:75\nGood.\n", "line 3: expected times like"),
        (
            "Intro\n0:00\nwe\n0:02\nsail\n0:04\nat\nBoats\n0:06\nnoon\n",
            "line 2: it is not clear whether the rows",
        ),
        ("Programme\n09:00 Welcome\n10:30 Coffee\n", "line 1: it is text, but not"),
        ("Kim  10:30 AM\nWe sail.\nBo  10:31 AM\nGood.\n", "line 1: it is text, but not"),
        ("00:01:02\tKim:\ta link\n00:01:09\tBo:\tthanks\n", "line 1: it is text, but not"),
    ] {
        let error = read(file.as_bytes()).unwrap_err();
        assert!(error.starts_with(problem), "{file}: {error}");
    }
}

/// A file is known again by its id, so these must never change.
#[test]
fn what_an_earlier_release_read_rightly_keeps_its_id_and_the_name_of_its_format() {
    for (file, format, id) in [
        ("Kim Lee  0:00\nWe sail\nat noon.\n\n1:04\nGood.\n", "otter", "s3ecc6c13550"),
        ("0:00\nwe sail\n0:04\nat noon\n", "otter", "s5eeaa1d4220"),
        ("[Kim] 09:00:00\nWe sail.\n[Bo] 09:00:04\nGood.\n", "zoom", "sf0c033f6a50"),
        ("09:00:00 Kim: We sail.\n09:00:04 Bo: Good.\n", "zoom", "s463a19e2140"),
        (
            "Ferry - Transcript\nKim: We sail\nat noon.\n00:05:00\nBo: Good.\nKim: Yes.\n",
            "meet",
            "se58fd7669f0",
        ),
        (
            "[00:00.000 --> 00:02.000]  Kim: We sail.\n[00:02.000 --> 00:03.000]  [BLANK_AUDIO]\n",
            "whisper",
            "s3018e6d6150",
        ),
        (
            r#"{"segments": [{"start": 0, "end": 30, "text": " Yes."}, {"start": 31, "text": " No."}]}"#,
            "whisper",
            "s4ef16fa9350",
        ),
    ] {
        let mut ids = Vec::new();
        let take = |entry: earmark_formats::Entry| {
            ids.extend(entry.record.id);
            Ok::<_, earmark_formats::Error>(())
        };
        let info =
            earmark_formats::read(std::io::Cursor::new(file), &crate::common::options(), take).unwrap();
        assert_eq!((info.format.name(), ids), (format, vec![id.to_owned()]), "{file}");
    }
}
