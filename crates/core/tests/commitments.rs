//! Scores the rules for commitments on model-written, model-labelled talk. Add `--nocapture` to see the figures.
//!
//! In each file, an empty line ends a conversation, and a star marks a line that makes a commitment.

use earmark_core::commitments::{self, Quote};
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
        let found = commitments::find(&lines_of(conversation), &[]);
        for (number, row) in (1..).zip(conversation.lines()) {
            match (row.starts_with('*'), found.iter().any(|each| each.promise.number == number)) {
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
    let found =
        commitments::find(&lines_of("Kim: Hi. Can you feed the cat?\nMe: Sure, leave it with me."), &[]);
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!((only.promise.number, only.promise.speaker()), (2, Some(Speaker::Me)));
    assert_eq!(only.request.as_ref().map(|line| line.text.as_str()), Some("Can you feed the cat?"));
}

#[test]
fn nobody_accepts_their_own_request() {
    assert_eq!(commitments::find(&lines_of("Me: Can you feed the cat?\nMe: Okay."), &[]), []);
}

#[test]
fn a_language_models_quotation_counts_only_if_a_line_bears_it_out() {
    let lines = lines_of(
        "Me: Fine. You'll have the keys by noon.\nKim: If it rains, I'll drive us.\nKim: I posted the letter.\n\
         Kim: Will I get the keys?\nMe: I'll be honest with you.",
    );
    let check = |quotation| commitments::locate_quote(quotation, &lines);
    let keys = Quote { line: 1, words: "You'll have the keys by noon.".to_owned() };
    assert_eq!(check("you’ll have the keys"), Some(keys));
    for quotation in [
        "I'll bring the keys",
        "I'll drive us",
        "I posted the letter",
        "Will I get the keys?",
        "I'll be honest",
        "keys",
        "",
    ] {
        assert_eq!(check(quotation), None, "{quotation}");
    }
}
