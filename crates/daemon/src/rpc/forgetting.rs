//! Converts the messages of `Forget`.

use earmark_api::{ForgetRequest, ForgetResponse, QuotingNote};
use earmark_core::render::fields::{MATCHED_LINE_LIMIT, shortened};

use super::replies::seconds;
use super::service::Stages;
use super::wire;
use crate::privacy::forgetting::ForgetOptions;
use crate::runtime::error::Result;

pub(super) fn forget(stages: &Stages, request: ForgetRequest) -> Result<ForgetResponse> {
    let ForgetRequest {
        memory_id,
        line_start,
        line_end,
        line_ranges,
        last_seconds,
        dry_run,
        with_notes,
        preview,
        person,
    } = request;
    let ranges = wire::given_ranges(line_start, line_end, &line_ranges);
    let options = ForgetOptions { memory_id, ranges, last_seconds, person, with_notes, preview };
    let forgotten = if dry_run {
        stages.forgetting.preview(&options)?
    } else {
        // Even a request that fails may have deleted something.
        let (forgotten, notes) =
            (stages.forgetting.forget(&options), stages.notes_folder.follow_forgetting());
        forgotten.and_then(|forgotten| notes.map(|()| forgotten))?
    };
    let note = |(id, text): (String, String)| QuotingNote { id, text: shortened(&text, MATCHED_LINE_LIMIT) };
    Ok(ForgetResponse {
        memories: wire::memories(&forgotten.first_memories, &stages.clock.zone()),
        lines: forgotten.lines,
        whole_memories: forgotten.whole_memories,
        notes: forgotten.notes,
        queued_seconds: seconds(forgotten.queued_speech),
        audio_seconds: seconds(forgotten.kept_audio),
        warnings: forgotten.warnings,
        quoting_notes: forgotten.first_quoting_notes.into_iter().map(note).collect(),
        quoting_note_count: forgotten.quoting_notes,
        preview: forgotten.preview,
    })
}
