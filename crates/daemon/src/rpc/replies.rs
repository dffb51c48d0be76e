//! The results of the stages as gRPC replies, for the methods whose replies have many fields.

use earmark_api::{
    GetContextResponse, GetStatusResponse, ImportRecordsResponse, ModelStatus, OngoingMemory, WatchResponse,
    WatchedMemory,
};
use earmark_core::render::context::{self, Context, Ongoing};
use earmark_core::time::{DAY, Millis, SECOND, rfc3339};
use jiff::tz::TimeZone;

use super::wire;
use crate::import::ImportedRecords;
use crate::ingest::capture_state::CaptureState;
use crate::pipeline::second_pass::State;
use crate::query::status::{ModelReport, StatusReport};
use crate::query::watch::{MemoryUpdate, WatchUpdate};

pub(super) fn seconds(length: Millis) -> f32 {
    length as f32 / SECOND as f32
}

fn whole_seconds(length: Millis) -> u32 {
    (length / SECOND) as u32
}

pub(super) fn context(mut context: Context, zone: &TimeZone) -> GetContextResponse {
    // Rendering removes from the context what does not fit, so the fields and the text hold the same.
    let text = context::render(&mut context, zone);
    let ongoing_memory = |Ongoing { memory, opening, latest, unclear, pending }: &Ongoing| OngoingMemory {
        unclear: wire::unclear_speech(unclear, zone),
        memory: Some(wire::memory(memory, zone)),
        lines: wire::lines(opening.iter().chain(latest), memory, zone),
        pending: pending.iter().map(|words| wire::pending(words, zone)).collect(),
    };
    GetContextResponse {
        text,
        timezone: context::zone_name(zone, context.now),
        now: rfc3339(context.now, zone),
        capture: context.capture.to_owned(),
        behind_seconds: whole_seconds(context.behind),
        memories: wire::memories(&context.finished, zone),
        unread_memories: context.unread,
        memories_omitted: context.omitted as u32,
        ongoing: context.ongoing.iter().map(ongoing_memory).collect(),
        warnings: context.warnings,
    }
}

pub(super) fn status(report: StatusReport) -> GetStatusResponse {
    let StatusReport { live, library, .. } = report;
    GetStatusResponse {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        home: report.home.display().to_string(),
        capture: live.capture.name().to_owned(),
        capture_detail: live.capture.detail(),
        input_level_db: live.capture.level_db(),
        backlog_seconds: seconds(report.backlog),
        behind_seconds: whole_seconds(live.behind),
        models: report.models.into_iter().map(model_status).collect(),
        enrolled: library.is_user_enrolled,
        ongoing_ids: library.ongoing_ids,
        finished_memories: library.finished_memories as u32,
        disk_used_bytes: report.disk_used_bytes,
        disk_free_bytes: report.disk_free_bytes,
        system_audio: match report.playback {
            CaptureState::Off => None,
            playback => Some(playback.name().to_owned()),
        },
        bridges: report.bridges,
        place: library.place,
        sharers: library.sharers,
        keep_audio_days: (report.keep_audio / DAY) as u32,
        kept_audio_seconds: seconds(report.kept_audio.duration),
        kept_audio_bytes: report.kept_audio.bytes,
        second_pass: report.second_pass.map(|(state, _)| second_pass_state(state).to_owned()),
        memories_to_refine: report.second_pass.map_or(0, |(_, waiting)| waiting as u32),
        change_count: report.change_count,
        timezone: report.zone_name,
        problems: report.problems,
        memories_to_embed: library.memories_to_embed,
        memories_to_summarise: library
            .is_reader_local
            .map(|is_local| library.unread.memories - if is_local { 0 } else { library.unread.held }),
        unread_memories: library.unread.memories,
        ignored_people: library.ignored_people,
        import_folders: report
            .integrations
            .import_folders
            .iter()
            .map(|path| path.display().to_string())
            .collect(),
        notes_folder: report.integrations.notes_folder.map(|path| path.display().to_string()),
        calendars: report.integrations.calendars.into_iter().map(|calendar| calendar.name).collect(),
    }
}

fn second_pass_state(state: State) -> &'static str {
    match state {
        State::Idle => "idle",
        State::Running => "running",
        State::OnBattery => "on_battery",
        State::WaitingForSpeech => "waiting",
    }
}

fn model_status(ModelReport { job, name, outcome }: ModelReport) -> ModelStatus {
    let (state, problem) = match outcome {
        None => ("loading", None),
        Some(Ok(())) => ("ready", None),
        Some(Err(fault)) => ("unavailable", Some(fault.0)),
    };
    ModelStatus { job: job.to_owned(), name, state: state.to_owned(), problem }
}

pub(super) fn watch(WatchUpdate { live, memories }: &WatchUpdate, zone: &TimeZone) -> WatchResponse {
    let watched_memory = |update: &MemoryUpdate| WatchedMemory {
        memory: Some(wire::memory(&update.memory, zone)),
        lines: wire::lines(&update.changed_lines, &update.memory, zone),
        forgotten_lines: update.forgotten_lines.clone(),
        pending: update.pending.iter().map(|words| wire::pending(words, zone)).collect(),
    };
    WatchResponse {
        capture: live.capture.name().to_owned(),
        capture_detail: live.capture.detail(),
        input_level_db: live.capture.level_db(),
        behind_seconds: whole_seconds(live.behind),
        warnings: live.warnings.clone(),
        memories: memories.iter().map(watched_memory).collect(),
    }
}

pub(super) fn imported_records(imported: ImportedRecords, zone: &TimeZone) -> ImportRecordsResponse {
    ImportRecordsResponse {
        format: imported.format.to_owned(),
        started_at: imported.started.map(|time| rfc3339(time, zone)),
        added: imported.added,
        replaced: imported.replaced,
        already_imported: imported.already_imported,
        memories: wire::memories(&imported.first_memories, zone),
        warnings: imported.warnings,
    }
}
