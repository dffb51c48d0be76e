//! Checks that the models load, and that recognition keeps up with speech on this computer.

use std::time::Instant;

use earmark_core::ports::{Fault, Transcriber};
use earmark_core::speech::audio::{SAMPLE_RATE, from_pcm16};
use earmark_models::Pass;

use super::check::Check;
use crate::daemon::models::ModelLoader;
use crate::settings::Settings;

/// One synthetic English sentence: 16 kHz mono 16-bit samples, after the shortest WAV header.
const SAMPLE: &[u8] = include_bytes!("../../../../../tests/speech/names.wav");
const WAV_HEADER_BYTES: usize = 44;
const WORD_IN_SAMPLE: &str = "service";
/// In seconds of work for one second of speech. Above this, a lively talk leaves little time for other work.
const COMFORTABLE_PACE: f32 = 0.75;
const FETCH: &str = "run `earmark models fetch`; if a model is damaged, `earmark models remove NAME` first";
const USE_SMALLER: &str = "set asr_model in config.toml to a small whisper, such as \"base\"";

pub fn check_models(settings: &Settings) -> Vec<Check> {
    let mut loader = ModelLoader::new(settings);
    loader.folder.offline = true;
    if let Err(fault) = loader.runtime() {
        return vec![Check::failed("models", cause_of(&fault), FETCH)];
    }

    // Each model is dropped once it has loaded, so that they are never all in memory together.
    let mut optional_faults = vec![loader.voiceprint().err()];
    optional_faults.push(loader.segmentation().err());
    optional_faults.push(loader.text().err());
    if let Some(model) = loader.draft_model() {
        optional_faults.push(loader.speech(&model, Pass::First).err());
    }
    if let Some(model) = &settings.refine_model {
        optional_faults.push(loader.speech(model, Pass::Second).err());
    }
    let speech = loader.speech(&settings.asr_model, Pass::First);
    optional_faults.push(speech.as_ref().ok().and_then(|speech| speech.warning()).map(Fault));
    let essential_faults = [loader.voice_activity().err(), speech.as_ref().err().cloned()];

    let mut checks = Vec::new();
    for fault in essential_faults.iter().flatten() {
        checks.push(Check::failed("models", cause_of(fault), FETCH));
    }
    for fault in optional_faults.iter().flatten() {
        checks.push(Check::warning("models", cause_of(fault), FETCH));
    }
    if checks.is_empty() {
        checks.push(Check::ok("models", format!("all load, from {}", loader.folder.path.display())));
    }
    if let Ok(speech) = speech {
        let check = check_speed(&*speech, &loader.speech_name(&settings.asr_model));
        checks.push(check.unwrap_or_else(|fault| Check::failed("speed", fault, FETCH)));
    }
    checks
}

/// This check turned downloads off itself, so the user must not be told that a setting did.
fn cause_of(fault: &Fault) -> String {
    fault.0.replace(": downloads are off (EARMARK_OFFLINE)", "")
}

fn check_speed(speech: &dyn Transcriber, name: &str) -> Result<Check, Fault> {
    let audio = from_pcm16(&SAMPLE[WAV_HEADER_BYTES..]);
    let english = ["en".to_owned()];
    // The first run also allocates buffers, so only the second is timed.
    speech.transcribe(&audio, &english)?;
    let began = Instant::now();
    let transcript = speech.transcribe(&audio, &english)?;
    let pace = began.elapsed().as_secs_f32() * SAMPLE_RATE as f32 / audio.len() as f32;

    if !transcript.text.contains(WORD_IN_SAMPLE) {
        let finding = format!("{name} misheard an English test sentence");
        return Ok(Check::warning("speed", finding, "try another asr_model"));
    }
    let finding = format!("{name} takes {pace:.2} s for each second of speech");
    Ok(match pace {
        ..COMFORTABLE_PACE => Check::ok("speed", finding),
        ..1.0 => Check::warning("speed", finding + ", and barely keeps up", USE_SMALLER),
        _ => Check::failed("speed", finding + ", and will fall behind", USE_SMALLER),
    })
}
