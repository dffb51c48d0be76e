//! Turns with their words, on their way to becoming lines.

use super::audio::samples_in;
use super::transcriber::Transcript;
use super::voice::Voice;
use crate::text::is_han;
use crate::time::{Millis, SECOND};

/// A longer pause ends a line, even inside a sentence.
const MAX_PAUSE_IN_SENTENCE: Millis = SECOND;
/// Two turns are joined only with this much [`Voice::likeness`]. A wrong join would give words to the wrong person.
const SAME_SPEAKER_LIKENESS: f32 = 0.7;
/// Less speech than this cannot show whose voice it is.
const MIN_SPEECH_TO_JOIN: Millis = 800;

/// What one speaker said in one turn.
#[derive(Debug, Clone, PartialEq)]
pub struct SpokenTurn {
    pub start: Millis,
    pub end: Millis,
    pub transcript: Transcript,
    /// `None` when the turn is too short for a voiceprint, or holds more than one voice.
    pub voice: Option<Voice>,
    pub audio: Vec<f32>,
    /// It may be an ignored person's, so it has only its times.
    pub is_left_out: bool,
}

impl SpokenTurn {
    pub fn left_out(start: Millis, end: Millis) -> Self {
        Self {
            start,
            end,
            transcript: Transcript::default(),
            voice: None,
            audio: Vec::new(),
            is_left_out: true,
        }
    }

    /// Whether `next` is the same person going on with the same sentence.
    pub fn goes_on_in(&self, next: &Self) -> bool {
        let (Some(voice), Some(next_voice)) = (&self.voice, &next.voice) else { return false };
        self.transcript.ends_in_mid_sentence
            && !next.transcript.text.is_empty()
            && next.start - self.end <= MAX_PAUSE_IN_SENTENCE
            && voice.duration.min(next_voice.duration) >= MIN_SPEECH_TO_JOIN
            && voice.likeness(next_voice) >= SAME_SPEAKER_LIKENESS
    }

    pub fn append(&mut self, next: Self) {
        let text = &mut self.transcript.text;
        // A Chinese line is given a full stop when it has none.
        if text.ends_with('。') {
            text.pop();
        }
        if !next.transcript.text.starts_with(is_han) {
            text.push(' ');
        }
        *text += &next.transcript.text;
        self.transcript.ends_in_mid_sentence = next.transcript.ends_in_mid_sentence;
        // The pause between the two was never stored, so silence stands for it.
        self.audio.extend(vec![0.0; samples_in((next.start - self.end).max(0) as usize)]);
        self.audio.extend(&next.audio);
        self.end = next.end;
        self.voice = Some(Voice::pooled(self.voice.iter().chain(&next.voice)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speech::voice::Embedding;

    fn turn(start: Millis, text: &str, ends_in_mid_sentence: bool, voice: [f32; 2]) -> SpokenTurn {
        let transcript = Transcript { text: text.to_owned(), ends_in_mid_sentence, ..Transcript::default() };
        let voice = Some(Voice { embedding: Embedding::new(voice.into()), duration: 3 * SECOND });
        SpokenTurn {
            is_left_out: false,
            start,
            end: start + 3 * SECOND,
            transcript,
            voice,
            audio: Vec::new(),
        }
    }

    #[test]
    fn only_an_unfinished_sentence_goes_on_and_only_soon_in_the_same_voice() {
        let unfinished = turn(0, "I will send", true, [1.0, 0.0]);
        assert!(unfinished.goes_on_in(&turn(3500, "the draft.", false, [1.0, 0.0])));
        assert!(!unfinished.goes_on_in(&turn(3500, "the draft.", false, [0.0, 1.0])));
        assert!(!unfinished.goes_on_in(&turn(5000, "the draft.", false, [1.0, 0.0])));
        assert!(!turn(0, "I will.", false, [1.0, 0.0]).goes_on_in(&turn(3500, "Good.", false, [1.0, 0.0])));
    }

    #[test]
    fn texts_are_joined_as_their_script_is_written() {
        for (first, second, joined) in
            [("I will", "send it.", "I will send it."), ("我们周五。", "见面。", "我们周五见面。")]
        {
            let mut turn_so_far = turn(0, first, true, [1.0, 0.0]);
            turn_so_far.append(turn(3000, second, false, [1.0, 0.0]));
            assert_eq!((turn_so_far.transcript.text.as_str(), turn_so_far.end), (joined, 6000));
        }
    }
}
