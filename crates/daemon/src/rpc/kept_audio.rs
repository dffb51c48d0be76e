//! Converts the messages of the methods that use kept audio.

use std::time::Duration;

use earmark_api::{MuteResponse, PlayAudioRequest, PlayAudioResponse, RefineRequest, RefineResponse};
use earmark_core::speech::audio::to_pcm16;

use super::calls::{SendReply, send_in_pieces};
use super::replies::seconds;
use super::service::Stages;
use super::wire;
use crate::pipeline::second_pass::Progress;
use crate::runtime::error::Result;

/// Only a failed send shows that the client has gone, and nothing is heard until then.
const MUTE_HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);

pub(super) fn mute(stages: &Stages, send: SendReply<MuteResponse>) -> Result<()> {
    let _muted = stages.live.sources.muting.hold();
    while !stages.shutdown.is_requested() {
        send(MuteResponse {})?;
        stages.shutdown.sleep(MUTE_HEARTBEAT_INTERVAL);
    }
    Ok(())
}

pub(super) fn play(
    stages: &Stages,
    request: &PlayAudioRequest,
    send: SendReply<PlayAudioResponse>,
) -> Result<()> {
    let ranges = wire::given_ranges(None, None, &request.line_ranges);
    let warnings = stages.playback.play(&request.memory_id, &ranges, |samples| {
        send_in_pieces(&to_pcm16(samples)[..], |audio| {
            send(PlayAudioResponse { audio, warnings: Vec::new() })
        })
    })?;
    send(PlayAudioResponse { audio: Vec::new(), warnings })
}

pub(super) fn refine(
    stages: &Stages,
    request: &RefineRequest,
    send: SendReply<RefineResponse>,
) -> Result<()> {
    let progress = stages.second_pass.run_now(&request.memory_id, |progress| send(response(progress)))?;
    // The pass may have done a part of this work before it was asked, so this waits for every change so far.
    let latest = stages.library.read(|store| store.revision())?;
    let warning = stages.embedding.wait_for(Default::default()..=latest)?;
    send(RefineResponse { done: true, warnings: Vec::from_iter(warning), ..response(progress) })
}

fn response(progress: Progress) -> RefineResponse {
    RefineResponse {
        seconds_done: seconds(progress.done),
        seconds_total: seconds(progress.total),
        lines_heard: progress.lines_heard,
        lines_changed: progress.lines_changed,
        lines_added: progress.lines_added,
        ..RefineResponse::default()
    }
}
