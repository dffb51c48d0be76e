//! One timed piece of a transcript that has a clock of its own.

use earmark_core::time::Millis;

use crate::utterance::{Utterance, estimate_times};

pub(crate) struct Cue {
    /// The line of the file at which it begins.
    pub line_number: usize,
    pub utterance: Utterance,
    /// Whether the file says who spoke it. It may say that the speaker is unknown.
    pub has_label: bool,
}

/// Gives ends to cues that have only starts. `end` is when the whole conversation ended, if that is known.
pub(crate) fn estimate_ends(cues: &mut [Cue], end: Option<Millis>) {
    let mut utterances: Vec<Utterance> =
        cues.iter_mut().map(|cue| std::mem::take(&mut cue.utterance)).collect();
    estimate_times(&mut utterances, end);
    for (cue, utterance) in cues.iter_mut().zip(utterances) {
        cue.utterance = utterance;
    }
}
