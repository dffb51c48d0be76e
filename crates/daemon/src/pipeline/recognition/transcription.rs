//! Finds what neighbouring clips say, turn by turn. All of recognition's models run here, and no lock is held.

use earmark_core::ports::{SpeakerSegmenter, Transcriber, VoiceActivity, VoiceEncoder};
use earmark_core::speech::level::speech_level_db;
use earmark_core::speech::spoken::SpokenTurn;
use earmark_core::speech::turns::{self, Turn};
use earmark_core::speech::voice::Voice;
use earmark_core::time::Millis;
use earmark_store::{Clip, Spool};

use crate::pipeline::echo::parts_without_echo;
use crate::pipeline::ignoring::VoiceFilter;
use crate::pipeline::speech_levels::SpeechLevels;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;

pub(super) struct ClipTranscriber<'a> {
    pub spool: &'a Spool,
    pub levels: &'a SpeechLevels,
    pub voice_activity: &'a ModelSlot<dyn VoiceActivity>,
    pub transcriber: &'a dyn Transcriber,
    pub voice_encoder: Option<&'a dyn VoiceEncoder>,
    pub voice_filter: &'a VoiceFilter,
    pub segmenter: Option<&'a dyn SpeakerSegmenter>,
}

/// A turn whose words are not known yet.
struct UnheardTurn<'a> {
    clip: &'a Clip,
    first_sample: u64,
    audio: Vec<f32>,
    voice: Option<Voice>,
}

impl UnheardTurn<'_> {
    fn times(&self) -> (Millis, Millis) {
        let stream = &self.clip.stream;
        (stream.time_of(self.first_sample), stream.time_of(self.first_sample + self.audio.len() as u64))
    }
}

impl ClipTranscriber<'_> {
    /// Returns the turns of `clips`, each with the clip that it is in.
    pub fn transcribe<'a>(
        &self,
        clips: &'a [Clip],
        recent_languages: &[String],
    ) -> Result<Vec<(&'a Clip, SpokenTurn)>> {
        let mut turns = Vec::new();
        for clip in clips {
            turns.extend(self.turns_of(clip)?);
        }
        let voices: Vec<_> = turns.iter().map(|turn| (turn.times().0, turn.voice.as_ref())).collect();
        let device = clips.first().map_or("", |clip| &clip.stream.device);
        let mut is_left_out = self.voice_filter.left_out(device, &voices)?.into_iter();
        let mut spoken = Vec::new();
        for turn in turns.extract_if(.., |_| is_left_out.next() == Some(true)) {
            let (start, end) = turn.times();
            spoken.push((turn.clip, SpokenTurn::left_out(start, end)));
        }
        if turns.is_empty() {
            return Ok(spoken);
        }
        let audio: Vec<&[f32]> = turns.iter().map(|turn| turn.audio.as_slice()).collect();
        let transcripts = self.transcriber.transcribe_turns(&audio, recent_languages)?;

        for (turn, transcript) in turns.into_iter().zip(transcripts) {
            let (start, end) = turn.times();
            let UnheardTurn { clip, audio, voice, .. } = turn;
            let is_speech = !transcript.text.is_empty() || transcript.is_unclear_speech;
            if is_speech && clip.stream.live && !clip.stream.is_playback {
                self.levels.add(&clip.stream.device, speech_level_db(&audio), end);
            }
            spoken.push((clip, SpokenTurn { start, end, transcript, voice, audio, is_left_out: false }));
        }
        Ok(spoken)
    }

    fn turns_of<'a>(&self, clip: &'a Clip) -> Result<Vec<UnheardTurn<'a>>> {
        let clip_audio = self.spool.audio(clip)?;
        let mut turns = Vec::new();
        for part in parts_without_echo(self.spool, clip, &clip_audio)? {
            let audio = &clip_audio[part.clone()];
            for Turn { samples, voice } in self.split_into_turns(audio)? {
                let first_sample = clip.samples.start + (part.start + samples.start) as u64;
                turns.push(UnheardTurn { clip, first_sample, audio: audio[samples].to_vec(), voice });
            }
        }
        Ok(turns)
    }

    fn split_into_turns(&self, audio: &[f32]) -> Result<Vec<Turn>> {
        // Without a voiceprint model, speakers cannot be told apart, so all of the audio is one turn.
        let Some(encoder) = self.voice_encoder else {
            return Ok(vec![Turn { samples: 0..audio.len(), voice: None }]);
        };
        let mut detector = self.voice_activity.load()?.detector();
        let (frames, _) = audio.as_chunks();
        let probabilities: Result<Vec<f32>, _> =
            frames.iter().map(|frame| detector.speech_probability(frame)).collect();
        let activity = self.segmenter.map(|segmenter| segmenter.activity(audio)).transpose()?;
        Ok(turns::split(audio, &probabilities?, activity.as_deref(), encoder)?)
    }
}
