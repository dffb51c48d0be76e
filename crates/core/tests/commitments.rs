//! Scores the rules for commitments on model-written, model-labelled talk. Add `--nocapture` to see the figures.
//!
//! In each file, an empty line ends a conversation, and a star marks a line that makes a commitment.

use earmark_core::commitments;
use earmark_core::model::memory::{Line, Mark, MarkOrigin, Speaker};

const TUNING: &str = include_str!("../../../tests/commitments/tuning.txt");
/// The rules are never changed to suit this half.
const HELD_OUT: &str = include_str!("../../../tests/commitments/held-out.txt");

fn lines_of(conversation: &str) -> Vec<Line> {
    let line = |(number, row): (u32, &str)| {
        let (name, text) = row.trim_start_matches(['*', ' ']).split_once(": ").expect(row);
        let (speaker, person) = match name {
            "Me" => (Some(Speaker::Me), None),
            "Others" => (Some(Speaker::Others), None),
            "?" => (None, None),
            name => (Some(Speaker::Others), Some(name.to_owned())),
        };
        let mark = Some(Mark { speaker, origin: MarkOrigin::Import });
        Line { number, mark, person, text: text.to_owned(), ..Line::default() }
    };
    (1..).zip(conversation.lines()).map(line).collect()
}

/// Returns the precision and the recall, and a row for each mistake.
fn score(labelled: &str) -> (f32, f32, Vec<String>) {
    let (mut right, mut mistakes) = (0.0, Vec::new());
    for conversation in labelled.split("\n\n") {
        let found = commitments::find(&lines_of(conversation));
        for (number, row) in (1..).zip(conversation.lines()) {
            match (row.starts_with('*'), found.iter().any(|each| each.line.number == number)) {
                (true, true) => right += 1.0,
                (false, false) => {}
                _ => mistakes.push(row.to_owned()),
            }
        }
    }
    let missed = mistakes.iter().filter(|row| row.starts_with('*')).count();
    let invented = mistakes.len() - missed;
    (right / (right + invented as f32), right / (right + missed as f32), mistakes)
}

#[test]
fn the_half_that_was_tuned_on_has_no_invented_commitment() {
    let (precision, recall, mistakes) = score(TUNING);
    println!("Tuning half: precision {precision:.2}, recall {recall:.2}");
    assert!(precision == 1.0 && recall >= 0.95, "{mistakes:#?}");
}

#[test]
fn the_other_half_reaches_the_aim() {
    let (precision, recall, _) = score(HELD_OUT);
    println!("Held-out half: precision {precision:.2}, recall {recall:.2}");
    assert!(precision >= 0.8 && recall >= 0.8);
}

#[test]
fn an_accepted_request_is_made_by_the_one_who_accepts() {
    let found = commitments::find(&lines_of("Kim: Hi. Can you feed the cat?\nMe: Sure, leave it with me."));
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!((only.line.number, only.line.speaker()), (2, Some(Speaker::Me)));
    assert_eq!(only.request.as_ref().map(|line| line.text.as_str()), Some("Can you feed the cat?"));
}

#[test]
fn nobody_accepts_their_own_request() {
    assert_eq!(commitments::find(&lines_of("Me: Can you feed the cat?\nMe: Okay.")), []);
}

#[test]
fn a_reminder_and_a_dated_task_are_commitments_and_what_only_sounds_like_one_is_not() {
    for (row, is_one) in [
        ("Remind me to renew the permit on Monday.", true),
        ("Remind me what the roofer is called.", false),
        ("I need to post the form tomorrow.", true),
        ("I need to sit down.", false),
        ("提醒我明天交水费。", true),
        ("我会在下周一把押金转给你。", true),
        ("我下下个月五号把押金转给你。", true),
        ("今天来不及了，下周一给你。", true),
        ("我明天来不及给你。", false),
    ] {
        assert_eq!(commitments::find(&lines_of(&format!("Me: {row}"))).len(), usize::from(is_one), "{row}");
    }
}

#[test]
fn a_sentence_over_several_lines_is_read_whole() {
    let lines = lines_of(
        "Kim: Right. So\nKim: that's it. I'll send the drawings\nKim: by Monday.\nLee: If it rains again,\nLee: I'll bring the cover.",
    );
    let found: Vec<_> =
        commitments::find(&lines).into_iter().map(|each| (each.line.number, each.line.text)).collect();
    assert_eq!(found, [(2, "I'll send the drawings by Monday.".to_owned())]);
}
