//! Finds the speakers of cues that begin with a name, as in `Kim: Hello.`

use std::collections::HashSet;

use earmark_core::model::memory::is_reserved_name;

use crate::cue::Cue;
use crate::names::{Candidates, may_begin_with_name};
use crate::speaker::{SpeakerLabel, split_label};

/// Captions begin with one of these where another person speaks.
const CHANGE_OF_SPEAKER: [&str; 2] = [">>", "- "];

/// Moves the names from the text to the speaker, and gives each cue without a name the speaker that it has.
pub(crate) fn find_speakers(cues: &mut [Cue]) {
    let labels: Vec<&str> = cues.iter().filter_map(|cue| Some(label_of(cue)?.0)).collect();
    // If most cues begin with a label, each one is a name. In a few cues, a colon may be only speech.
    let names: HashSet<String> = if labels.len() > 1 && labels.len() * 2 > cues.len() {
        labels.into_iter().map(str::to_owned).collect()
    } else {
        names_at_changes(cues)
    };
    for cue in cues.iter_mut() {
        if let Some((label, words)) = label_of(cue).filter(|(label, _)| names.contains(*label)) {
            (cue.utterance.speaker, cue.utterance.text) = (SpeakerLabel::of(label), words.to_owned());
            cue.has_label = true;
        }
    }
    if are_named_only_at_changes(cues) {
        hold_each_speaker(cues);
    }
}

fn label_of(cue: &Cue) -> Option<(&str, &str)> {
    let text = &cue.utterance.text;
    let (label, words) = split_label(text.strip_prefix(">>").map_or(text, str::trim_start))?;
    // Earmark's own marks stay in the text, since a file that only claims them is no evidence.
    if cue.has_label || words.is_empty() || is_reserved_name(label) {
        return None;
    }
    Some((label, words))
}

/// The labels that are names, in a file that has a label in only some of its cues.
fn names_at_changes(cues: &[Cue]) -> HashSet<String> {
    // Words in brackets before the speech, such as `[Music]`, usually describe a sound.
    let label = |cue| {
        let (label, _) = label_of(cue)?;
        let is_sound = cue.utterance.text.starts_with(['[', '('])
            && !matches!(SpeakerLabel::of(label), SpeakerLabel::Anonymous(_));
        if is_sound { None } else { Some(label) }
    };
    let candidates = Candidates::new(cues.iter().filter_map(label));
    let names: Vec<&str> = cues.iter().filter_map(label).filter(|label| candidates.is_name(label)).collect();
    let opens_with_name = cues.first().and_then(label).is_some_and(|label| candidates.is_name(label));
    let people_take_turns = names.windows(2).filter(|pair| pair[0] != pair[1]).count() > 1
        && names.iter().any(|name| candidates.recurs(name));
    if names.len() > 1 && (opens_with_name || people_take_turns) {
        names.into_iter().map(str::to_owned).collect()
    } else {
        HashSet::new()
    }
}

/// A program that names the same speaker again and again leaves a name out only where it does not know it.
fn are_named_only_at_changes(cues: &[Cue]) -> bool {
    let speakers: Vec<&SpeakerLabel> =
        cues.iter().filter(|cue| cue.has_label).map(|cue| &cue.utterance.speaker).collect();
    let repeats = speakers.windows(2).filter(|pair| pair[0] == pair[1]).count();
    speakers.len() > 1 && repeats * 10 < speakers.len()
}

fn hold_each_speaker(cues: &mut [Cue]) {
    let mut speaker = SpeakerLabel::Unknown;
    for Cue { utterance, has_label, .. } in cues {
        let is_someone_else = CHANGE_OF_SPEAKER.iter().any(|sign| utterance.text.starts_with(sign))
            || may_begin_with_name(&utterance.text);
        if *has_label || is_someone_else {
            speaker = utterance.speaker.clone();
        } else {
            utterance.speaker = speaker.clone();
        }
    }
}
