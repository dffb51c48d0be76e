//! Starts and restarts a daemon in a temporary home, and gives a blocking client for it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use earmark_api::{Client, GetStatusRequest, GetStatusResponse, connect};
use earmark_core::ports::{Clock, Delivery};
use earmark_core::speech::audio::samples_in;
use earmark_core::time::periods::QuietHours;
use earmark_core::time::{MINUTE, Millis};
use earmark_daemon::{Daemon, Home, HomeHolder, Models, OpenSource, Parts, Policy, TcpServer};
use jiff::tz::TimeZone;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_stream::StreamExt;
use tonic::{Response, Status, Streaming};

use super::checks::{eventually, wait_until};
use super::environment::{TestClock, TestMicrophone, TestNotifier, TestPower};
use super::models::*;
use super::setup::{DEFAULT_SETUP, Setup};

/// The length of audio that the microphone delivers at a time, in milliseconds.
const DELIVERY_MS: usize = 320;

/// A running daemon with its stand-ins.
///
/// Fields drop in this order. The microphone's sender must go first, since the daemon waits on it.
pub struct Earmark {
    microphone_sender: Option<SyncSender<Delivery>>,
    microphone: TestMicrophone,
    client: Client,
    pub runtime: Runtime,
    _daemon: Daemon,
    pub tcp_address: SocketAddr,
    pub clock: Arc<TestClock>,
    pub notifier: Arc<TestNotifier>,
    pub transcriber: Arc<ScriptedTranscriber>,
    /// Transcribes the pending words.
    pub draft_transcriber: Arc<ScriptedTranscriber>,
    pub second_transcriber: Arc<ScriptedTranscriber>,
    pub text_encoder: Arc<ScriptedTextEncoder>,
    pub language_model: Arc<ScriptedLanguageModel>,
    pub home: Arc<TempDir>,
}

impl Earmark {
    pub fn new() -> Self {
        Self::with(DEFAULT_SETUP)
    }

    pub fn with(setup: Setup) -> Self {
        let now = setup.now.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let clock = TestClock::new(now, TimeZone::get(setup.zone).unwrap());
        Self::start(setup, Arc::new(TempDir::new().unwrap()), Arc::new(clock))
    }

    /// Stops cleanly, and starts again with the same home and clock.
    pub fn restart(self, setup: Setup) -> Self {
        self.restart_after(setup, |_| ())
    }

    pub fn restart_after(self, setup: Setup, while_stopped: impl FnOnce(&Home)) -> Self {
        let (folder, clock) = (Arc::clone(&self.home), Arc::clone(&self.clock));
        drop(self);
        let home = Home::new(folder.path().to_owned());
        wait_until(|| matches!(home.try_lock(HomeHolder::Command), Ok(Some(_))));
        while_stopped(&home);
        Self::start(setup, folder, clock)
    }

    fn start(setup: Setup, home: Arc<TempDir>, clock: Arc<TestClock>) -> Self {
        let lock =
            eventually(|| Home::new(home.path().to_owned()).try_lock(HomeHolder::Daemon).ok().flatten());
        let (listener, socket) = lock.listen().unwrap();

        let transcriber = Arc::new(ScriptedTranscriber::for_lines());
        let draft_transcriber = Arc::new(ScriptedTranscriber::for_drafts());
        let second_transcriber = Arc::new(ScriptedTranscriber::for_second_pass());
        let text_encoder = Arc::new(ScriptedTextEncoder::default());
        let language_model =
            Arc::new(ScriptedLanguageModel { is_remote: setup.is_endpoint_remote, ..Default::default() });
        let models = Models {
            voice_activity: model_slot("vad", Arc::new(ScriptedVoiceActivity) as _, true),
            speech: model_slot("whisper", Arc::clone(&transcriber) as _, setup.has_speech_model),
            pending_speech: Some(model_slot("the draft model", Arc::clone(&draft_transcriber) as _, true)),
            voiceprint: model_slot(
                "voiceprint",
                Arc::new(ScriptedVoiceEncoder) as _,
                setup.has_voiceprint_model,
            ),
            second_pass: setup
                .has_second_pass
                .then(|| model_slot("the large model", Arc::clone(&second_transcriber) as _, true)),
            return_freed_memory: || (),
            segmentation: None,
            text: if setup.is_text_model_downloading {
                downloading_model_slot("the text model")
            } else {
                model_slot("the text model", Arc::clone(&text_encoder) as _, setup.has_text_model)
            },
            reader: setup.has_endpoint.then(|| Arc::clone(&language_model) as _),
        };

        let (microphone_sender, audio) = sync_channel(0);
        let microphone = TestMicrophone {
            audio: Arc::new(audio.into()),
            buffered: Arc::default(),
            clock: Arc::clone(&clock),
        };
        let source = microphone.clone();
        let open_microphone: OpenSource = Box::new(move || Ok(Box::new(source.clone())));
        let notifier = Arc::new(TestNotifier::default());
        let daemon = Daemon::start(Parts {
            home: lock,
            integrations: setup.integrations.map(|make| make(home.path())).unwrap_or_default(),
            policy: Policy {
                gap: 3 * MINUTE,
                backlog_cap: setup.backlog_cap,
                reserve_bytes: setup.reserve_bytes,
                quiet_hours: Vec::from_iter(QuietHours::parse(setup.quiet_hours)),
                retention: setup.retention,
                keep_audio: setup.keep_audio,
            },
            clock: Arc::clone(&clock) as _,
            notifier: Arc::clone(&notifier) as _,
            power: Arc::new(TestPower { is_on_battery: setup.is_on_battery }),
            audio_codec: Arc::new(LosslessCodec),
            models,
            microphone: setup.has_microphone.then_some(open_microphone),
            playback: None,
        })
        .unwrap();

        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(earmark_daemon::serve(&daemon, listener));
        let tcp_server = TcpServer::open(([127, 0, 0, 1], 0).into(), None).unwrap();
        let tcp_address = tcp_server.address().unwrap();
        runtime.spawn(tcp_server.serve(&daemon));
        let earmark = Self {
            microphone_sender: Some(microphone_sender),
            microphone,
            client: runtime.block_on(connect(&socket)).unwrap(),
            runtime,
            _daemon: daemon,
            tcp_address,
            clock,
            notifier,
            transcriber,
            draft_transcriber,
            second_transcriber,
            text_encoder,
            language_model,
            home,
        };
        let loading_count =
            || earmark.status().models.iter().filter(|model| model.state == "loading").count();
        wait_until(|| loading_count() == usize::from(setup.is_text_model_downloading));
        // The daemon says "recording" only once it has had some audio.
        if setup.has_microphone && setup.reserve_bytes == 0 {
            earmark.hear(&quiet(DELIVERY_MS));
        }
        earmark
    }

    /// Plays `audio` into the microphone, and returns once the daemon has taken all of it in.
    pub fn hear(&self, audio: &[f32]) {
        for piece in audio.chunks(samples_in(DELIVERY_MS)) {
            self.deliver(Delivery { samples: piece.to_vec(), gap_follows: false });
        }
        // The channel has no buffer, so this is taken only after the last piece has been handled.
        self.deliver(Delivery::default());
    }

    /// The daemon reads too late: the microphone has kept `kept`, and has lost the next `lost` of audio.
    pub fn overrun(&self, kept: Vec<f32>, lost: Millis) {
        self.clock.advance(lost);
        self.deliver(Delivery { samples: kept, gap_follows: true });
        self.deliver(Delivery::default());
    }

    /// The microphone delivers `audio` that it had captured before it was opened.
    pub fn hear_from_before_opening(&self, audio: Vec<f32>) {
        *self.microphone.buffered.lock() = audio;
        self.deliver(Delivery::default());
    }

    fn deliver(&self, delivery: Delivery) {
        self.microphone_sender.as_ref().unwrap().send(delivery).unwrap();
    }

    pub fn unplug_microphone(&mut self) {
        self.microphone_sender = None;
    }

    pub fn plug_microphone_in(&mut self) {
        let (sender, audio) = sync_channel(0);
        *self.microphone.audio.lock() = audio;
        self.microphone_sender = Some(sender);
    }

    pub fn now(&self) -> Millis {
        self.clock.now()
    }

    /// Lets time pass without any audio, as a suspend does.
    pub fn advance_clock(&self, length: Millis) {
        self.clock.advance(length);
    }

    /// Sets the wall clock forward or back, while no time passes.
    pub fn jump_clock(&self, distance: Millis) {
        self.clock.jump(distance);
    }

    pub fn call<T>(
        &self,
        call: impl AsyncFnOnce(&mut Client) -> Result<Response<T>, Status>,
    ) -> Result<T, Status> {
        self.runtime.block_on(call(&mut self.client.clone())).map(Response::into_inner)
    }

    /// Every reply of a call that streams them.
    pub fn replies<T>(
        &self,
        call: impl AsyncFnOnce(&mut Client) -> Result<Response<Streaming<T>>, Status>,
    ) -> Result<Vec<T>, Status> {
        let replies = self.call(call)?;
        self.runtime.block_on(replies.collect())
    }

    pub fn status(&self) -> GetStatusResponse {
        self.call(async |client| client.get_status(GetStatusRequest {}).await).unwrap()
    }

    /// The paths of the files of kept audio.
    pub fn audio_files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.home.path().join("audio")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    /// The contents of every file in the home.
    ///
    /// Another process reads them, because closing a database's file in this one would drop SQLite's locks.
    pub fn home_bytes(&self) -> Vec<u8> {
        let every_file = ["-type", "f", "-exec", "cat", "{}", "+"];
        let bytes = Command::new("find").arg(self.home.path()).args(every_file).output().unwrap().stdout;
        assert!(!bytes.is_empty(), "no file of the home could be read");
        bytes
    }
}
