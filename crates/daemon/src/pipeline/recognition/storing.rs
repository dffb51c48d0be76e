//! Stores recognised turns as lines, with their voices, their marks and their audio.

use std::sync::Arc;

use earmark_core::model::memory::Line;
use earmark_core::model::unclear::UnclearSpeech;
use earmark_core::ports::{Clock, VoiceEncoder};
use earmark_core::speech::spoken::SpokenTurn;
use earmark_core::text::{Spelling, respelled};
use earmark_store::{AudioOwner, Clip, Writer};

use super::subscribers::{LineSubscribers, NewLine};
use crate::library::audio::{AudioKeeping, EncodedAudio};
use crate::library::{Library, marking};
use crate::pipeline::grouping::Grouping;
use crate::runtime::error::Result;
use crate::runtime::speech_queue::SpeechQueue;

pub(crate) struct LineWriter {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub grouping: Grouping,
    pub audio: AudioKeeping,
    pub subscribers: LineSubscribers,
}

/// A turn that is ready to become a line, or a stretch of unclear speech if it has no words.
struct ReadyTurn<'a> {
    clip: &'a Clip,
    turn: SpokenTurn,
    audio: Option<EncodedAudio>,
}

impl LineWriter {
    /// Stores the turns of `clips` in the order spoken, together with a receipt for those clips.
    pub(super) fn store(
        &self,
        clips: &[Clip],
        mut turns: Vec<(&Clip, SpokenTurn)>,
        encoder: Option<&dyn VoiceEncoder>,
        spellings: &[Spelling],
    ) -> Result<()> {
        self.grouping.finish_due()?;
        turns.sort_by_key(|(_, turn)| turn.start);
        loop {
            let ready = self.prepare(&turns, spellings);
            let new_lines = self.library.write(|store| -> Result<_> {
                // The user may have forgotten a clip while it was being recognised. The rest is then prepared again.
                if self.drop_forgotten(&mut turns)? {
                    return Ok(None);
                }
                let mut new_lines = Vec::new();
                for each in &ready {
                    new_lines.extend(self.add(store, each, encoder)?.map(|new_line| (each.clip, new_line)));
                }
                store.set_recognised_clips(&clips.iter().map(Clip::id).collect::<Vec<_>>())?;
                Ok(Some(new_lines))
            })?;
            let Some(new_lines) = new_lines else { continue };
            for (clip, new_line) in new_lines {
                self.subscribers.publish(&clip.stream.device, &new_line);
            }
            return Ok(());
        }
    }

    /// Joins the turns that make one sentence, and does the work that needs no transaction.
    fn prepare<'a>(&self, turns: &[(&'a Clip, SpokenTurn)], spellings: &[Spelling]) -> Vec<ReadyTurn<'a>> {
        let mut joined: Vec<(&Clip, SpokenTurn)> = Vec::new();
        for (clip, turn) in turns.iter().cloned() {
            match joined.last_mut() {
                Some((_, earlier)) if earlier.goes_on_in(&turn) => earlier.append(turn),
                _ => joined.push((clip, turn)),
            }
        }
        let mut ready = Vec::new();
        for (clip, mut turn) in joined {
            if turn.is_left_out {
                ready.push(ReadyTurn { clip, turn, audio: None });
            } else if !turn.transcript.text.is_empty() || turn.transcript.is_unclear_speech {
                turn.transcript.text = respelled(turn.transcript.text, spellings);
                ready.push(ReadyTurn { clip, audio: self.audio.encode(&turn.audio), turn });
            }
        }
        ready
    }

    /// Drops the turns whose clips are no longer in the spool. Returns whether there were any.
    fn drop_forgotten(&self, turns: &mut Vec<(&Clip, SpokenTurn)>) -> Result<bool> {
        let mut forgotten = Vec::new();
        for (clip, _) in turns.iter() {
            if !self.queue.spool().has_clip(clip.id())? {
                forgotten.push(clip.id());
            }
        }
        turns.retain(|(clip, _)| !forgotten.contains(&clip.id()));
        Ok(!forgotten.is_empty())
    }

    fn add(
        &self,
        store: &Writer,
        ready: &ReadyTurn,
        encoder: Option<&dyn VoiceEncoder>,
    ) -> Result<Option<NewLine>> {
        let SpokenTurn { start, end, ref transcript, ref voice, is_left_out, .. } = ready.turn;
        let (stream, device) = (ready.clip.stream.id, &ready.clip.stream.device);
        let keep_audio = |owner| match &ready.audio {
            Some(audio) => self.audio.keep(store, owner, start, audio, transcript.is_final),
            None => Ok(()),
        };
        if transcript.text.is_empty() {
            let stretch = UnclearSpeech { after_line: 0, start, end, is_left_out };
            keep_audio(AudioOwner::Unclear(self.grouping.add_unclear_speech(store, device, stretch)?))?;
            return Ok(None);
        }
        let memory = self.grouping.memory_for(store, device, start)?;
        let number = memory.total + 1;
        if number == 1 {
            store.assign_place(memory.key, stream, end)?;
            store.adopt_unclear_speech(memory.key, device, &(start - self.grouping.gap..start))?;
        }
        let line = Line { number, start, end, text: transcript.text.clone(), ..Line::default() };
        store.add_lines(memory.key, &[line], Some(stream), self.clock.now())?;
        keep_audio(AudioOwner::Line(memory.key, number))?;
        if let (Some(voice), Some(encoder)) = (voice, encoder) {
            store.add_voice(memory.key, number, encoder.id(), voice)?;
            marking::mark_newest(store, memory.key, encoder)?;
        }
        // The line is read back to get its mark.
        Ok(store.line(memory.key, number)?.map(|line| NewLine { stream, line }))
    }
}
