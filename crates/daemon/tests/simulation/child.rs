//! The daemon's side: a process of its own, so that it can really be killed and its writes can really fail.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use earmark_core::ports::{AudioSource, Clock, Delivery, Fault, Transcriber, Transcript};
use earmark_core::time::{DAY, HOUR, MINUTE, Millis};
use earmark_daemon::{Daemon, Home, HomeHolder, Models, Parts, Policy};
use jiff::tz::TimeZone;
use parking_lot::{Condvar, Mutex};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use tokio::signal::unix::{SignalKind, signal};

use crate::environment::{TestClock, TestNotifier, TestPower};
use crate::scripted_models::*;
use crate::words::{VOCABULARY, Word};

/// Holds a child's `Launch`, as JSON.
pub const LAUNCH_VARIABLE: &str = "SIMULATION_CHILD";
pub const RETENTION: Millis = 30 * DAY;
/// How long the microphone waits for audio before it delivers none.
const READ_TIMEOUT: Duration = Duration::from_millis(50);
/// The daemon takes a microphone that delivers nothing for long as broken, so it gets a quiet sample this often.
const READS_PER_IDLE_SAMPLE: u32 = 20;

#[derive(Serialize, Deserialize, Clone)]
pub struct Launch {
    pub home: PathBuf,
    /// Where the child listens for commands. It does so only once the daemon answers.
    pub control_socket: PathBuf,
    pub time: Time,
    /// Real time that each transcription takes, so that speech may be waiting when a fault comes.
    pub transcription_ms: u64,
    /// A backup to restore before the daemon starts.
    pub backup: Option<PathBuf>,
}

#[derive(Serialize, Deserialize, Clone, Copy)]
pub struct Time {
    /// The time that has really passed since the computer started.
    pub elapsed: Millis,
    pub wall: Millis,
}

/// Each is answered with `true` or `false`.
#[derive(Serialize, Deserialize)]
pub enum Command {
    SetTime(Time),
    LimitFileSize(Option<u64>),
    IsMicrophoneOpen,
    /// Plays part of a word's audio. The answer says whether the daemon took it in and came back for more.
    Play {
        word: usize,
        samples: std::ops::Range<usize>,
    },
}

/// In a process that the simulation has started as a daemon, this never returns.
pub fn serve_if_asked() {
    let Ok(launch) = std::env::var(LAUNCH_VARIABLE) else { return };
    let launch: Launch = serde_json::from_str(&launch).unwrap();
    LazyLock::force(&VOCABULARY);
    #[expect(clippy::disallowed_methods, reason = "the parent process reads this log, and no terminal does")]
    tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_target(false).init();
    // The simulation holds the other end of standard input, so no daemon outlives it.
    std::thread::spawn(|| {
        std::io::read_to_string(std::io::stdin()).ok();
        std::process::exit(0);
    });

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
    // With a handler for this signal, a write past the limit fails, and does not kill the process.
    let _handler = runtime.block_on(async { signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).unwrap() });

    let clock = Arc::new(TestClock::new(launch.time.wall - launch.time.elapsed, TimeZone::UTC));
    clock.advance(launch.time.elapsed);
    let room = Arc::new(Room::default());
    let (daemon, listener) = start_daemon(&launch, &clock, &room);
    runtime.spawn(earmark_daemon::serve(&daemon, listener));

    let controls = Controls { clock, elapsed: launch.time.elapsed.into(), room };
    std::thread::scope(|scope| {
        for connection in UnixListener::bind(&launch.control_socket).unwrap().incoming() {
            scope.spawn(|| controls.answer(connection.unwrap()));
        }
    });
    unreachable!("a listener never runs out of connections")
}

fn start_daemon(launch: &Launch, clock: &Arc<TestClock>, room: &Arc<Room>) -> (Daemon, UnixListener) {
    let home = Home::new(launch.home.clone());
    if let Some(backup) = &launch.backup {
        earmark_daemon::restore(
            &home.try_lock(HomeHolder::Command).unwrap().unwrap(),
            backup,
            Default::default(),
        )
        .unwrap();
    }
    let lock = home.try_lock(HomeHolder::Daemon).unwrap().unwrap();
    let (listener, _) = lock.listen().unwrap();
    let delay = Duration::from_millis(launch.transcription_ms);
    let room = Arc::clone(room);
    let parts = Parts {
        home: lock,
        integrations: earmark_daemon::Integrations::default(),
        policy: Policy {
            gap: 3 * MINUTE,
            backlog_cap: 8 * HOUR,
            reserve_bytes: 0,
            quiet_hours: Vec::new(),
            retention: Some(RETENTION),
            keep_audio: RETENTION / 2,
        },
        clock: Arc::clone(clock) as _,
        notifier: Arc::new(TestNotifier::default()),
        power: Arc::new(TestPower { is_on_battery: false }),
        audio_codec: Arc::new(LosslessCodec),
        models: Models {
            voice_activity: model_slot("vad", Arc::new(ScriptedVoiceActivity) as _, true),
            speech: model_slot("whisper", Arc::new(SlowTranscriber { delay, ending: "" }) as _, true),
            second_pass: Some(model_slot(
                "the large model",
                Arc::new(SlowTranscriber { delay, ending: " again" }) as _,
                true,
            )),
            return_freed_memory: || (),
            pending_speech: None,
            voiceprint: model_slot("voiceprint", Arc::new(ScriptedVoiceEncoder) as _, true),
            text: model_slot("the text model", Arc::new(ScriptedTextEncoder::default()) as _, true),
            segmentation: None,
            reader: None,
        },
        microphone: Some(Box::new(move || Ok(Box::new(Microphone::open(&room))))),
        playback: None,
    };
    (Daemon::start(parts).unwrap(), listener)
}

struct Controls {
    clock: Arc<TestClock>,
    elapsed: Mutex<Millis>,
    room: Arc<Room>,
}

impl Controls {
    fn answer(&self, mut connection: UnixStream) {
        let Some(Ok(line)) = BufReader::new(&connection).lines().next() else { return };
        let answer = match serde_json::from_str(&line).unwrap() {
            Command::SetTime(time) => {
                self.clock.advance(time.elapsed - std::mem::replace(&mut *self.elapsed.lock(), time.elapsed));
                self.clock.jump(time.wall - self.clock.now());
                true
            }
            Command::LimitFileSize(bytes) => {
                let maximum = getrlimit(Resource::Fsize).maximum;
                setrlimit(Resource::Fsize, Rlimit { current: bytes.or(maximum), maximum }).is_ok()
            }
            Command::IsMicrophoneOpen => self.room.state.lock().is_microphone_open,
            Command::Play { word, samples } => self.room.play(Word(word).audio()[samples].to_vec()),
        };
        write!(connection, "{answer}").ok();
    }
}

struct SlowTranscriber {
    delay: Duration,
    /// It follows each word, so that a second pass changes every line.
    ending: &'static str,
}

impl Transcriber for SlowTranscriber {
    fn transcribe(&self, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault> {
        std::thread::sleep(self.delay);
        let mut transcript = ScriptedTranscriber::for_lines().transcribe(audio, recent_languages)?;
        if !transcript.text.is_empty() {
            transcript.text += self.ending;
        }
        Ok(transcript)
    }
}

/// Where speech meets the microphone. Speech that comes while the microphone is closed is not heard.
#[derive(Default)]
struct Room {
    state: Mutex<RoomState>,
    changed: Condvar,
}

#[derive(Default)]
struct RoomState {
    is_microphone_open: bool,
    sound: Sound,
}

#[derive(Default)]
enum Sound {
    #[default]
    None,
    Playing(Vec<f32>),
    /// The daemon has the samples, and has not yet asked for more.
    Delivered,
    Handled,
}

impl Room {
    fn play(&self, samples: Vec<f32>) -> bool {
        let mut state = self.state.lock();
        if !state.is_microphone_open {
            return false;
        }
        state.sound = Sound::Playing(samples);
        self.changed.notify_all();
        self.changed
            .wait_while(&mut state, |state| matches!(state.sound, Sound::Playing(_) | Sound::Delivered));
        matches!(std::mem::take(&mut state.sound), Sound::Handled)
    }
}

struct Microphone {
    room: Arc<Room>,
    idle_reads: u32,
}

impl Microphone {
    fn open(room: &Arc<Room>) -> Self {
        room.state.lock().is_microphone_open = true;
        Self { room: Arc::clone(room), idle_reads: 0 }
    }
}

impl AudioSource for Microphone {
    fn name(&self) -> String {
        "simulated microphone".to_owned()
    }

    fn read(&mut self) -> Result<Delivery, Fault> {
        let mut state = self.room.state.lock();
        if let Sound::Delivered = state.sound {
            state.sound = Sound::Handled;
            self.room.changed.notify_all();
        }
        let is_silent = |state: &mut RoomState| !matches!(state.sound, Sound::Playing(_));
        self.room.changed.wait_while_for(&mut state, is_silent, READ_TIMEOUT);

        let mut samples = Vec::new();
        if let Sound::Playing(playing) = &mut state.sound {
            samples = std::mem::take(playing);
            state.sound = Sound::Delivered;
        } else {
            self.idle_reads += 1;
            if self.idle_reads.is_multiple_of(READS_PER_IDLE_SAMPLE) {
                samples.push(quiet(1)[0]);
            }
        }
        Ok(Delivery { samples, gap_follows: false })
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        *self.room.state.lock() = RoomState::default();
        self.room.changed.notify_all();
    }
}
