//! What the gRPC methods are served from.

use std::sync::Arc;

use earmark_core::ports::Clock;
use tonic::Response;

use super::auth::Caller;
use super::calls::{Reply, ReplyStream, SendReply, run_blocking, stream_blocking};
use super::limits::{CallLimit, Limits, Listener, StallGuard};
use super::page::PageServer;
use crate::import::{AudioImports, RecordImports};
use crate::ingest::bridge::Bridges;
use crate::library::Library;
use crate::library::audio::Playback;
use crate::library::enrolment::Enrolments;
use crate::library::marking::Marker;
use crate::library::scrub::Scrubber;
use crate::pipeline::drafts::Drafts;
use crate::pipeline::embedding::EmbeddingProgress;
use crate::pipeline::reading::Reading;
use crate::pipeline::recognition::LineSubscribers;
use crate::pipeline::second_pass::SecondPass;
use crate::privacy::ending::Ending;
use crate::privacy::forgetting::Forgetting;
use crate::privacy::pause::PauseControl;
use crate::query::live::LiveView;
use crate::query::notes_folder::NotesFolder;
use crate::query::retrieval::Retrieval;
use crate::query::save_note::NoteSaver;
use crate::query::status::StatusReporter;
use crate::runtime::error::Result;
use crate::runtime::home::{Home, HomeLock};
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;

const MAX_BRIDGE_CONNECTIONS: usize = 32;

/// The entry points of the other stages. Only `rpc` sees this: a method passes on just the parts that it needs.
pub(crate) struct Stages {
    pub home: Arc<HomeLock>,
    pub clock: Arc<dyn Clock>,
    pub shutdown: Shutdown,
    pub library: Library,
    pub enrolments: Enrolments,
    pub marker: Marker,
    pub scrubber: Scrubber,
    pub playback: Playback,
    pub second_pass: SecondPass,
    pub embedding: EmbeddingProgress,
    pub queue: SpeechQueue,
    pub bridges: Arc<Bridges>,
    pub drafts: Drafts,
    pub reading: Reading,
    pub line_subscribers: LineSubscribers,
    pub audio_imports: AudioImports,
    pub record_imports: RecordImports,
    pub ending: Ending,
    pub pause_control: PauseControl,
    pub forgetting: Forgetting,
    pub live: LiveView,
    pub retrieval: Retrieval,
    pub notes: NoteSaver,
    pub notes_folder: NotesFolder,
    pub status: StatusReporter,
}

/// Implements both gRPC services for one listener. Its clones share everything.
#[derive(Clone)]
pub(crate) struct Service {
    pub(super) stages: Arc<Stages>,
    pub(super) limits: Arc<Limits>,
    pub(super) bridge_connections: Arc<CallLimit>,
    pub(super) page: Arc<PageServer>,
}

impl Service {
    /// The service for the Unix socket.
    pub fn new(stages: Stages) -> Self {
        Self {
            limits: Arc::new(Limits::new(Listener::UnixSocket, stages.clock.clone())),
            page: Arc::new(PageServer::new(Home::clone(&stages.home), stages.clock.clone())),
            stages: Arc::new(stages),
            bridge_connections: Arc::new(CallLimit::new(MAX_BRIDGE_CONNECTIONS, "streams are open")),
        }
    }

    /// The same service for the TCP port, with limits of its own.
    pub(super) fn for_tcp(self) -> Self {
        Self { limits: Arc::new(Limits::new(Listener::Tcp, self.stages.clock.clone())), ..self }
    }

    /// Runs `work` on a thread at once. It is for work that is always quick, or that is under another limit.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Stages) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stages = Arc::clone(&self.stages);
        run_blocking(move || work(&stages)).await
    }

    /// Answers a call that has one reply, when it has its turn.
    pub(super) async fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Stages) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let permit = self.limits.admit_call().await?;
        let reply = self.run(move |stages| {
            // The thread holds the permit, because it works on even if the client hangs up.
            let _permit = permit;
            work(stages)
        });
        Ok(Response::new(reply.await?))
    }

    /// Answers a call that has a stream of replies. Revoking the caller's token ends it.
    pub(super) fn answer_with_stream<T: Send + 'static>(
        &self,
        caller: Caller,
        stall_guard: StallGuard,
        work: impl FnOnce(&Stages, SendReply<T>) -> Result<()> + Send + 'static,
    ) -> Reply<ReplyStream<T>> {
        let stages = Arc::clone(&self.stages);
        Ok(Response::new(stream_blocking(stall_guard, move |send| {
            work(&stages, &|reply| {
                caller.check_not_revoked(&stages.library)?;
                send(reply)
            })
        })))
    }
}
