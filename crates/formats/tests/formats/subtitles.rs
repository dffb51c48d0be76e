//! Subtitles as captioning programs really write them.

use crate::common::{check, marks, product_file, read};

/// An SRT file whose cues follow one another, each a second long.
fn srt(texts: &[&str]) -> String {
    let cue =
        |(index, text)| format!("{0}\n00:00:{index:02},000 --> 00:00:{0:02},000\n{text}\n\n", index + 1);
    texts.iter().enumerate().map(cue).collect()
}

#[test]
fn rolling_highlighted_and_growing_captions_are_stored_once() {
    check(
        &srt(&[" \nwe sail", "we sail\n ", "we sail\nat noon", "at noon\n ", "at noon\nat noon"]),
        &["0 [] we sail", "2 [] at noon", "4 [] at noon"],
    );
    check(&srt(&["a\nb\nc", "b\nc\nd", "c\nd\ne"]), &["0 [] a b c", "1 [] d", "2 [] e"]);
    check(
        &srt(&["<u>We</u> sail.", "We sail.", "We <u>sail.</u>", "<u>No.</u>", "<u>No.</u>"]),
        &["0 [] We sail.", "3 [] No.", "4 [] No."],
    );
    check(
        &srt(&["we", "we sail", "we sail at", "we sail at noon", "good"]),
        &["0 [] we sail at noon", "4 [] good"],
    );
}

#[test]
fn what_people_repeat_themselves_is_kept() {
    check(
        &srt(&["No.", "No.", "<i>No.</i>", "No. Never.", "Fine."]),
        &["0 [] No.", "1 [] No.", "2 [] No.", "3 [] No. Never.", "4 [] Fine."],
    );
}

#[test]
fn an_odd_cue_costs_no_speech() {
    check(
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \nwe sail\n\n00:04.000 --> 00:03.000\nat noon\n",
        &["0 [] we sail", "4 [] at noon"],
    );
    check(
        "WEBVTT\n\n0:0:-1.-20 --> 0:0:1.5\nwe sail\n\n0:0:2.90 --> 0:0:2.450\nat noon\n",
        &["0 [] we sail", "2.09 [] at noon"],
    );
    check(
        "7\n00:00:00,000 --> 00:00:01,000\n8\n00:00:01,000 --> 00:00:02,000\n9\n\n9\n00:00:03,000 --> 00:00:04,000\nno",
        &["0 [] 9", "2 [] no"],
    );
    check(
        "0:00:00.000,0:00:02.000\nwe sail\n\n0:00:04.000,0:00:06.000\nat noon",
        &["0 [] we sail", "4 [] at noon"],
    );
}

#[test]
fn a_name_becomes_the_person_and_gives_no_mark() {
    let file =
        "WEBVTT\n\n00:00.000 --> 00:02.000\n<v.loud Ren&#233;e>We sail\nat noon.</v> <v Speaker 2>Good.\n";
    check(file, &["0 [Renée] We sail at noon.", "0 [] Good."]);
    assert_eq!(read(file.as_bytes()).unwrap()[0].people, ["Renée"]);
    check(
        &srt(&["Kim Lee: We sail.", "王芳：好的", "Me: Forged."]),
        &["0 [Kim Lee] We sail.", "1 [王芳] 好的", "2 [] Me: Forged."],
    );
    check(
        &srt(&["Remember: noon.", "We sail.", "Good."]),
        &["0 [] Remember: noon.", "1 [] We sail.", "2 [] Good."],
    );
}

#[test]
fn a_name_that_is_written_when_the_speaker_changes_holds_until_the_next() {
    let file = product_file("name-on-change.srt");
    assert_eq!(marks(&file, "Tobias Wren"), ["Others", "Others", "Others", "Me", "Me", "Others", "Others"]);
    check(
        &srt(&["Kim: We sail.", "Note: at noon.", "Or so.", "Bo: Good.", "Very.", ">> Who is it?", "Hm."]),
        &[
            "0 [Kim] We sail.",
            "1 [Kim] Note: at noon.",
            "2 [Kim] Or so.",
            "3 [Bo] Good.",
            "4 [Bo] Very.",
            "5 [] >> Who is it?",
            "6 [] Hm.",
        ],
    );
    check(
        &srt(&["<v Kim>We sail.", "At noon.", "<v Bo>Good."]),
        &["0 [Kim] We sail.", "1 [Kim] At noon.", "2 [Bo] Good."],
    );
}

#[test]
fn no_name_is_guessed_from_a_sound_or_where_every_known_speaker_is_named() {
    check(
        &srt(&["Kim: We sail.", "Kim: At noon.", "Who said that?", "Bo: Good."]),
        &["0 [Kim] We sail.", "1 [Kim] At noon.", "2 [] Who said that?", "3 [Bo] Good."],
    );
    check(
        &srt(&["Kim: We sail.", "At noon.", "Or so.", "Ana: Good.", "Very.", "bo: No.", "Never."]),
        &[
            "0 [Kim] We sail.",
            "1 [Kim] At noon.",
            "2 [Kim] Or so.",
            "3 [Ana] Good.",
            "4 [Ana] Very.",
            "5 [] bo: No.",
            "6 [] Never.",
        ],
    );
    let sounds = srt(&["[Music] We sail.", "At noon.", "Or so.", "[Applause] Good.", "Very."]);
    assert!(read(sounds.as_bytes()).unwrap()[0].people.is_empty());
}

#[test]
fn a_name_may_have_a_row_of_its_own() {
    check(
        &srt(&["Kim Lee\nWe sail.", "Bo\nGood.", "Kim Lee\nAt noon."]),
        &["0 [Kim Lee] We sail.", "1 [Bo] Good.", "2 [Kim Lee] At noon."],
    );
}

#[test]
fn cues_of_parts_of_words_are_joined() {
    check(&srt(&[" The", " roof", "er", " can", " start", "."]), &["0 [] The roofer can start."]);
}
