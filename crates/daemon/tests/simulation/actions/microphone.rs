//! Speech at the microphone.

use earmark_core::speech::audio::samples_in;
use earmark_core::speech::timeline::DRIFT_LIMIT;
use earmark_core::time::Millis;

use crate::child::Command;
use crate::daemon::wait_until_ok;
use crate::model::{Receipt, Said, Source, Span};
use crate::simulation::Simulation;
use crate::words::{QUIET_MS, SPEECH_MS};

/// Audio comes in pieces this long, so that other operations can fall inside an utterance.
const PIECE_MS: Millis = 500;
/// The daemon dates a microphone's audio by counting samples, and so may differ from the clock by this much.
const DATING_ERROR: Millis = DRIFT_LIMIT + PIECE_MS;

pub fn speak(simulation: &Simulation, utterances: u32) {
    let _speaker = simulation.speaker.lock();
    for _ in 0..utterances {
        wait_for_microphone(simulation);
        speak_one_word(simulation);
    }
}

/// Unless something keeps the daemon from listening, it must open the microphone.
pub fn wait_for_microphone(simulation: &Simulation) {
    wait_until_ok(|| {
        let from_now = Span::starting(simulation.now());
        let model = simulation.model.lock();
        let is_excused = model.had_fault_during(&from_now)
            || model.pauses.iter().any(|pause| pause.possible.overlaps(&from_now));
        drop(model);
        if is_excused || simulation.daemon.command(&Command::IsMicrophoneOpen) {
            return Ok(());
        }
        Err("the microphone is still closed, though nothing keeps the daemon from listening".to_owned())
    });
}

fn speak_one_word(simulation: &Simulation) {
    let start = simulation.now();
    let word = simulation.model.lock().add(Said {
        source: Source::Microphone,
        span: Span::starting(start),
        dated: start.wall..=start.wall,
        receipt: Receipt::Unknown,
    });
    // A pause may have ended a moment ago, and what is said before the microphone opens again is not heard.
    let (mut was_heard, mut walls) =
        (simulation.daemon.command(&Command::IsMicrophoneOpen), vec![start.wall]);
    for piece in 0..((SPEECH_MS + QUIET_MS) / PIECE_MS) as usize {
        walls.push(simulation.pass_time(PIECE_MS).wall);
        let samples = piece * samples_in(PIECE_MS as usize)..(piece + 1) * samples_in(PIECE_MS as usize);
        was_heard &= simulation.daemon.command(&Command::Play { word: word.0, samples });
        walls.push(simulation.now().wall);
    }

    let span = simulation.span_since(start);
    let mut model = simulation.model.lock();
    // A microphone gets no acknowledgement. Its speech counts as safe once a healthy daemon has taken it in.
    let is_safe = was_heard && !model.had_fault_during(&span);
    model.said[word.0] = Said {
        source: Source::Microphone,
        span,
        dated: walls.iter().min().unwrap() - DATING_ERROR..=walls.iter().max().unwrap() + DATING_ERROR,
        receipt: if is_safe { Receipt::Acknowledged } else { Receipt::Unknown },
    };
}
