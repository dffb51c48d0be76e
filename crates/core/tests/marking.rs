//! The mark rule.

use earmark_core::model::memory::Speaker;
use earmark_core::speech::marking::identify;
use earmark_core::speech::voice::{Embedding, Enrolment, Thresholds, Voice};

const USER: [f32; 4] = [1.0, 0.0, 0.0, 0.0];

fn voice(values: [f32; 4], seconds: f32) -> Voice {
    Voice { embedding: Embedding::new(values.into()), duration: (seconds * 1000.0) as i64 }
}

/// A voice with the similarity `score` to the user. Voices with one `axis` are alike otherwise.
fn scoring(score: f32, axis: usize, seconds: f32) -> Voice {
    let mut values = [score, 0.0, 0.0, 0.0];
    values[axis] = (1.0 - score * score).sqrt();
    voice(values, seconds)
}

fn marks(voices: &[Voice], enrolled: &[(Option<&str>, [f32; 4])]) -> String {
    let enrol = |&(person, values): &(Option<&str>, _)| Enrolment {
        person: person.map(str::to_owned),
        voice: voice(values, 20.0),
    };
    let identities = identify(
        voices,
        &enrolled.iter().map(enrol).collect::<Vec<_>>(),
        Thresholds { same: 0.5, different: 0.3 },
    );
    let words = identities.iter().map(|identity| match (identity.speaker, identity.person.as_deref()) {
        (Some(Speaker::Me), None) => "me",
        (Some(Speaker::Others), person) => person.unwrap_or("others"),
        _ => "?",
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn between_the_two_thresholds_a_voice_is_unknown() {
    let voices = [scoring(0.66, 1, 3.0), scoring(0.4, 2, 3.0), scoring(0.2, 3, 3.0)];
    assert_eq!(marks(&voices, &[(None, USER)]), "me ? others");
    assert_eq!(marks(&voices, &[]), "? ? ?");
}

#[test]
fn a_short_line_is_marked_through_lines_in_its_voice_and_not_through_its_neighbours() {
    let short = [scoring(0.4, 1, 0.5), scoring(0.1, 2, 0.5)];
    assert_eq!(marks(&short, &[(None, USER)]), "? ?");
    let [mine, theirs] = short;
    let voices = [scoring(0.7, 1, 8.0), mine, scoring(0.35, 3, 0.5), theirs, scoring(0.05, 2, 8.0)];
    assert_eq!(marks(&voices, &[(None, USER)]), "me me ? others others");
}

#[test]
fn a_line_takes_no_mark_that_its_own_score_denies() {
    assert_eq!(marks(&[scoring(0.7, 1, 30.0), scoring(0.2, 1, 1.0)], &[(None, USER)]), "me ?");
}

#[test]
fn a_voice_that_fits_two_people_is_nobodys() {
    let enrolled = [(None, USER), (Some("Kim"), [0.0, 1.0, 0.0, 0.0])];
    assert_eq!(marks(&[scoring(0.7, 1, 5.0)], &enrolled), "?");
    assert_eq!(marks(&[scoring(0.4, 1, 5.0)], &enrolled), "Kim");
}

#[test]
fn any_of_a_profiles_enrolments_can_confirm_a_voice() {
    assert_eq!(marks(&[scoring(0.1, 1, 5.0)], &[(None, USER), (None, [0.0, 1.0, 0.0, 0.0])]), "me");
}

#[test]
fn a_line_half_like_another_may_be_two_voices_unless_its_own_match_is_plain() {
    let stranger = voice([0.0, 1.0, 0.0, 0.0], 8.0);
    let half_like = voice([0.67, 0.48, 0.57, 0.0], 4.0);
    assert_eq!(marks(std::slice::from_ref(&half_like), &[(None, USER)]), "me");
    assert_eq!(marks(&[half_like, stranger.clone(), stranger.clone()], &[(None, USER)]), "? others others");
    assert_eq!(
        marks(&[scoring(0.88, 1, 4.0), stranger.clone(), stranger], &[(None, USER)]),
        "me others others"
    );
}

#[test]
fn a_middling_score_is_the_users_only_beside_voices_that_score_far_lower() {
    let middling = scoring(0.58, 1, 8.0);
    let with = |rival: Voice| marks(&[middling.clone(), rival], &[(None, USER)]);
    assert_eq!(marks(std::slice::from_ref(&middling), &[(None, USER)]), "?");
    assert_eq!(with(scoring(0.05, 2, 8.0)), "me others");
    assert_eq!(with(scoring(0.35, 2, 8.0)), "? ?");
}

#[test]
fn a_like_voice_beside_the_user_is_never_me_and_is_others_once_it_is_far_behind() {
    let beside_the_user = |score| marks(&[scoring(0.9, 1, 8.0), scoring(score, 2, 8.0)], &[(None, USER)]);
    assert_eq!([beside_the_user(0.6), beside_the_user(0.42)], ["me ?", "me others"]);
}

#[test]
fn over_one_telephone_line_a_second_voice_that_scores_high_is_not_me() {
    let call = |their_score: f32| {
        let voices = [scoring(0.95, 1, 3.0), scoring(their_score, 2, 3.0)];
        marks(&Vec::from_iter(voices.iter().cycle().take(8).cloned()), &[(None, USER)])
    };
    assert_eq!(call(0.7), ["me others"; 4].join(" "));
    assert_eq!(call(0.8), ["me ?"; 4].join(" "));
    assert_eq!(call(0.9), ["me me"; 4].join(" "));
}

#[test]
fn the_users_short_replies_do_not_add_up_to_someone_else() {
    let okay = voice([0.15, 0.35, 0.0, 0.9], 0.6);
    let voices = [scoring(0.8, 1, 8.0), okay.clone(), okay.clone(), okay, scoring(0.1, 2, 8.0)];
    assert_eq!(marks(&voices, &[(None, USER)]), "me ? ? ? others");
}
