//! Scripted stand-ins for the models.
//!
//! Scripted speech is a run of one sample value. That value is an index into a table of phrases, so the
//! stand-ins can tell who spoke and what was said, however the daemon has cut the audio.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use earmark_core::ports::{
    AudioCodec, Fault, LanguageModel, TextEncoder, Transcriber, Transcript, VoiceActivity, VoiceDetector,
    VoiceEncoder,
};
use earmark_core::reading::{NoAnswer, Prompt};
use earmark_core::search::vector::{DIMENSIONS, TextVector};
use earmark_core::speech::audio::{from_pcm16, samples_in, to_pcm16};
use earmark_core::speech::segment::FRAME;
use earmark_core::speech::voice::{Embedding, Thresholds};
use earmark_daemon::ModelSlot;
use parking_lot::{Condvar, Mutex};

pub const ME: usize = 0;
pub const KIM: usize = 1;
pub const STRANGER: usize = 2;
/// A voice that scores 0.55 against the user's, which is too high for Others and too low for Me.
pub const SOUNDALIKE: usize = 3;
const SPEAKER_COUNT: usize = 4;
/// How much of the user's voice is mixed into the soundalike's, to give that score.
const SOUNDALIKE_WEIGHT: f32 = 0.66;

/// Words on which the transcriber and the text model fail.
pub const FAILING_WORDS: &str = "failing words";
/// Speech in which the transcriber can trust no word.
pub const MUMBLING: &str = "mumbling";
/// The first pass hears what is before this in a phrase, and the second pass hears what is after it.
const HEARD_AGAIN_AS: &str = " => ";
/// Words that begin with this are final.
pub const BY_THE_BEST_MODEL: &str = "Surely";
/// A sound that passes for words in a draft, but not when it is transcribed for a line.
pub const NOISE: &str = "noise";

/// The 16-bit sample value of the first phrase: a quarter of full scale, so that all phrases are loud.
const FIRST_PHRASE_SAMPLE: usize = 8192;
const FULL_SCALE: f32 = 32_768.0;
/// Every phrase is above this level, and quiet is far below it.
const SPEECH_LEVEL: f32 = 0.1;

#[derive(Clone)]
struct Phrase {
    speaker: usize,
    text: String,
}

static PHRASES: Mutex<Vec<Phrase>> = Mutex::new(Vec::new());

/// Audio in which `speaker` says `text` for `ms` milliseconds.
pub fn speech(speaker: usize, text: &str, ms: usize) -> Vec<f32> {
    let mut phrases = PHRASES.lock();
    let sample = (FIRST_PHRASE_SAMPLE + phrases.len()) as f32 / FULL_SCALE;
    phrases.push(Phrase { speaker, text: text.to_owned() });
    vec![sample; samples_in(ms)]
}

/// A quiet room. It is not all zeros, which is what a dead microphone gives.
pub fn quiet(ms: usize) -> Vec<f32> {
    vec![0.0001; samples_in(ms)]
}

/// Four seconds of speech, then the second of quiet that ends the utterance.
pub fn utterance(speaker: usize, text: &str) -> Vec<f32> {
    [speech(speaker, text, 4000), quiet(1000)].concat()
}

/// Each phrase in `audio`, with its length in samples.
fn phrases_in(audio: &[f32]) -> Vec<(Phrase, usize)> {
    let phrases = PHRASES.lock();
    let mut found = Vec::new();
    for run in audio.chunk_by(|left, right| left == right) {
        if let Some(index) = ((run[0] * FULL_SCALE) as usize).checked_sub(FIRST_PHRASE_SAMPLE) {
            found.push((phrases[index].clone(), run.len()));
        }
    }
    found
}

/// What is said in `audio`.
pub fn texts_in(audio: &[f32]) -> Vec<String> {
    phrases_in(audio).into_iter().map(|(phrase, _)| phrase.text).collect()
}

/// Keeps audio exactly, because a real codec would change the sample values that stand for phrases.
pub struct LosslessCodec;

impl AudioCodec for LosslessCodec {
    fn encode(&self, audio: &[f32]) -> Result<Vec<u8>, Fault> {
        Ok(to_pcm16(audio))
    }

    fn decode(&self, file: &[u8]) -> Result<Vec<f32>, Fault> {
        Ok(from_pcm16(file))
    }
}

/// A slot that loads `model`, or fails as it does when a model's files are missing.
pub fn model_slot<T: ?Sized + Send + Sync + 'static>(
    name: &'static str,
    model: Arc<T>,
    is_installed: bool,
) -> ModelSlot<T> {
    ModelSlot::new(name, move || {
        if is_installed { Ok(Arc::clone(&model)) } else { Err(Fault(format!("{name} is missing"))) }
    })
}

/// A slot whose download never ends.
pub fn downloading_model_slot<T: ?Sized + Send + Sync + 'static>(name: &'static str) -> ModelSlot<T> {
    ModelSlot::new(name, || {
        loop {
            std::thread::park();
        }
    })
}

/// Takes a frame for speech when its middle sample is loud.
pub struct ScriptedVoiceActivity;

impl VoiceActivity for ScriptedVoiceActivity {
    fn detector(&self) -> Box<dyn VoiceDetector> {
        Box::new(Self)
    }
}

impl VoiceDetector for ScriptedVoiceActivity {
    fn speech_probability(&mut self, frame: &[f32; FRAME]) -> Result<f32, Fault> {
        Ok(if frame[FRAME / 2] > SPEECH_LEVEL { 1.0 } else { 0.0 })
    }
}

/// Gives each speaker one dimension of the embedding.
pub struct ScriptedVoiceEncoder;

impl VoiceEncoder for ScriptedVoiceEncoder {
    fn id(&self) -> &str {
        "scripted"
    }

    fn thresholds(&self) -> Thresholds {
        Thresholds { same: 0.5, different: 0.3 }
    }

    fn embed(&self, audio: &[f32]) -> Result<Embedding, Fault> {
        let mut values = vec![0.0; SPEAKER_COUNT];
        for (phrase, length) in phrases_in(audio) {
            values[phrase.speaker] += length as f32;
            if phrase.speaker == SOUNDALIKE {
                values[ME] += SOUNDALIKE_WEIGHT * length as f32;
            }
        }
        Ok(Embedding::new(values))
    }
}

/// Which calls to a transcriber must wait.
#[derive(Default)]
enum Blocked {
    #[default]
    Nothing,
    Everything,
    Text(String),
}

/// A transcriber that a test can block, and that counts its work.
#[derive(Default)]
pub struct ScriptedTranscriber {
    takes_noise_for_words: bool,
    is_second_pass: bool,
    is_interrupted: AtomicBool,
    blocked: Mutex<Blocked>,
    blocked_changed: Condvar,
    requested: Mutex<Vec<String>>,
    failures: AtomicUsize,
    pub idle_checks: AtomicUsize,
}

impl ScriptedTranscriber {
    pub fn for_lines() -> Self {
        Self::default()
    }

    pub fn for_drafts() -> Self {
        Self { takes_noise_for_words: true, ..Self::default() }
    }

    pub fn for_second_pass() -> Self {
        Self { is_second_pass: true, ..Self::default() }
    }

    /// Makes every call wait until `unblock`, as a slow model would.
    pub fn block(&self) {
        self.set_blocked(Blocked::Everything);
    }

    /// Makes only the call for `text` wait.
    pub fn block_only(&self, text: &str) {
        self.set_blocked(Blocked::Text(text.to_owned()));
    }

    pub fn unblock(&self) {
        self.set_blocked(Blocked::Nothing);
    }

    fn set_blocked(&self, blocked: Blocked) {
        *self.blocked.lock() = blocked;
        self.blocked_changed.notify_all();
    }

    /// The text of each call so far, including calls that are blocked.
    pub fn transcribed(&self) -> Vec<String> {
        self.requested.lock().clone()
    }

    pub fn calls(&self) -> usize {
        self.requested.lock().len()
    }

    pub fn failures(&self) -> usize {
        self.failures.load(SeqCst)
    }
}

impl Transcriber for ScriptedTranscriber {
    fn transcribe(&self, audio: &[f32], _: &[String]) -> Result<Transcript, Fault> {
        let mut texts = texts_in(audio);
        for text in &mut texts {
            if let Some((first, second)) = text.split_once(HEARD_AGAIN_AS) {
                *text = if self.is_second_pass { second } else { first }.to_owned();
            }
        }
        let text = texts.join(" ").trim().to_owned();
        self.requested.lock().push(text.clone());
        self.blocked_changed.wait_while(&mut self.blocked.lock(), |blocked| match blocked {
            _ if self.is_interrupted.load(SeqCst) => false,
            Blocked::Nothing => false,
            Blocked::Everything => true,
            Blocked::Text(blocked_text) => *blocked_text == text,
        });
        if text == FAILING_WORDS || self.is_interrupted.load(SeqCst) {
            self.failures.fetch_add(1, SeqCst);
            return Err(Fault("the scripted model failed".to_owned()));
        }
        if text == MUMBLING {
            return Ok(Transcript { is_unclear_speech: true, ..Transcript::default() });
        }
        if text == NOISE && !self.takes_noise_for_words {
            return Ok(Transcript::default());
        }
        Ok(Transcript { is_final: text.starts_with(BY_THE_BEST_MODEL), text, ..Transcript::default() })
    }

    fn unload_if_idle(&self) {
        self.idle_checks.fetch_add(1, SeqCst);
    }

    fn set_interrupted(&self, is_interrupted: bool) {
        let _blocked = self.blocked.lock();
        self.is_interrupted.store(is_interrupted, SeqCst);
        self.blocked_changed.notify_all();
    }
}

/// The words in each row get the same vector. A text with none of them is unlike every other text.
const SYNONYMS: [&[&str]; 3] =
    [&["dog", "puppy", "狗"], &["rent", "landlord", "房租"], &["trip", "holiday", "旅行"]];

/// A text model that knows a few synonyms, and counts the passages that it reads.
#[derive(Default)]
pub struct ScriptedTextEncoder {
    passages_read: AtomicUsize,
}

impl ScriptedTextEncoder {
    pub fn passages_read(&self) -> usize {
        self.passages_read.load(SeqCst)
    }
}

impl TextEncoder for ScriptedTextEncoder {
    fn id(&self) -> &str {
        "scripted"
    }

    fn embed_query(&self, text: &str) -> Result<TextVector, Fault> {
        let text = text.to_lowercase();
        let mentioned = SYNONYMS.iter().filter(|words| words.iter().any(|word| text.contains(word)));
        let mut seeds: Vec<&str> = mentioned.map(|words| words[0]).collect();
        if seeds.is_empty() {
            seeds.push(&text);
        }
        // Each seed hashes to a random direction, and such directions are nearly at right angles.
        let hash = |seed, index| BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, index)) as i8;
        let component = |index: usize| seeds.iter().map(|&seed| f32::from(hash(seed, index))).sum();
        Ok(TextVector::new(&std::array::from_fn::<_, DIMENSIONS, _>(component)))
    }

    fn embed_passage(&self, text: &str) -> Result<TextVector, Fault> {
        self.passages_read.fetch_add(1, SeqCst);
        if text.contains(FAILING_WORDS) {
            return Err(Fault("the scripted model failed".to_owned()));
        }
        self.embed_query(text)
    }
}

/// A language model that gives the reply that the test has set, and is down until one is set.
#[derive(Default)]
pub struct ScriptedLanguageModel {
    pub is_remote: bool,
    pub reply: Mutex<Option<String>>,
    /// The transcripts that it has been sent.
    pub texts: Mutex<Vec<String>>,
}

impl LanguageModel for ScriptedLanguageModel {
    fn reply(&self, prompt: &Prompt) -> Result<String, NoAnswer> {
        self.texts.lock().push(prompt.text.clone());
        Ok(self.reply.lock().clone().ok_or_else(|| Fault("it is down".to_owned()))?)
    }

    fn context_tokens(&self) -> usize {
        4096
    }

    fn is_local(&self) -> bool {
        !self.is_remote
    }

    fn destination(&self) -> String {
        "a script".to_owned()
    }
}
