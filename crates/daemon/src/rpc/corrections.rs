//! Converts the messages of the methods that correct what is stored.

use earmark_api::{
    CorrectLineRequest, CorrectLineResponse, CorrectWordsRequest, CorrectWordsResponse, EditMemoryRequest,
    EditMemoryResponse, ListSpellingsResponse, MarkLineRequest, MarkLineResponse, RemoveSpellingRequest,
    RemoveSpellingResponse, RetitleRequest, RetitleResponse, SplitMemoryRequest, SplitMemoryResponse,
    UndoRequest, UndoResponse,
};
use earmark_core::argument::given;
use earmark_core::render::fields::{LINE_LIMIT, MATCHED_LINE_LIMIT, shortened};
use earmark_core::text::Spelling;

use super::service::Stages;
use super::wire;
use crate::library::corrections::details::{self, TagChanges};
use crate::library::corrections::marks::{self, LineCorrection};
use crate::library::corrections::words::{self, Part, TextChange, WordsCorrection};
use crate::library::corrections::{spellings, splitting};
use crate::library::undo::{self, Undone};
use crate::runtime::error::Result;

pub(super) fn edit_memory(stages: &Stages, request: EditMemoryRequest) -> Result<EditMemoryResponse> {
    let changes = TagChanges {
        place: request.place,
        importance: request.importance,
        add_people: request.add_people,
        remove_people: request.remove_people,
        add_things: request.add_things,
        remove_things: request.remove_things,
        is_media: request.media,
    };
    let memory = details::edit(&stages.library, &request.memory_id, &changes, request.summary.as_deref())?;
    if !changes.remove_people.is_empty() {
        stages.scrubber.finish_deletion()?;
    }
    Ok(EditMemoryResponse { memory: Some(wire::memory(&memory, &stages.clock.zone())) })
}

pub(super) fn retitle(stages: &Stages, request: &RetitleRequest) -> Result<RetitleResponse> {
    let memory = details::retitle(&stages.library, &request.memory_id, &request.title)?;
    Ok(RetitleResponse { memory: Some(wire::memory(&memory, &stages.clock.zone())) })
}

pub(super) fn mark_line(stages: &Stages, request: MarkLineRequest) -> Result<MarkLineResponse> {
    let MarkLineRequest { memory_id, line, speaker, name, teach } = request;
    let correction = LineCorrection { memory_id, line, speaker, name, teach };
    let corrected = marks::mark_line(&stages.marker, &correction, stages.clock.now())?;
    let line = wire::line(&corrected.line, &corrected.memory, &stages.clock.zone());
    Ok(MarkLineResponse { line, lines_remarked: corrected.lines_remarked as u32 })
}

pub(super) fn correct_line(stages: &Stages, request: &CorrectLineRequest) -> Result<CorrectLineResponse> {
    let correct = || {
        words::correct_line(
            &stages.library,
            &request.memory_id,
            request.line,
            &request.text,
            stages.clock.now(),
        )
    };
    let (corrected, warnings) = stages.embedding.after(correct)?;
    Ok(CorrectLineResponse {
        line: wire::line(&corrected.line, &corrected.memory, &stages.clock.zone()),
        previous_text: shortened(&corrected.previous_text, LINE_LIMIT),
        warnings,
    })
}

pub(super) fn correct_words(stages: &Stages, request: CorrectWordsRequest) -> Result<CorrectWordsResponse> {
    let CorrectWordsRequest { misheard, right, memory_id, learn, dry_run } = request;
    let correction = WordsCorrection { misheard, right, memory_id, learn, dry_run };
    let (corrected, warnings) =
        stages.embedding.after(|| words::correct_words(&stages.library, &correction, stages.clock.now()))?;
    Ok(CorrectWordsResponse {
        changes: corrected.first_changes.into_iter().map(text_change).collect(),
        lines: corrected.lines,
        memories: corrected.memories,
        learnt: learn && !dry_run,
        warnings,
    })
}

fn text_change(TextChange { memory_id, part, before, after }: TextChange) -> earmark_api::TextChange {
    let (part, line) = match part {
        Part::Line(number) => ("line", Some(number)),
        Part::Title => ("title", None),
        Part::Summary => ("summary", None),
    };
    let [before, after] = [before, after].map(|text| shortened(&text, MATCHED_LINE_LIMIT));
    earmark_api::TextChange { memory_id, part: part.to_owned(), line, before, after }
}

pub(super) fn list_spellings(stages: &Stages) -> Result<ListSpellingsResponse> {
    Ok(ListSpellingsResponse { spellings: wire_spellings(stages.library.read(|store| store.spellings())?) })
}

pub(super) fn remove_spelling(
    stages: &Stages,
    request: &RemoveSpellingRequest,
) -> Result<RemoveSpellingResponse> {
    Ok(RemoveSpellingResponse {
        removed: wire_spellings(spellings::remove(&stages.scrubber, &request.words)?),
    })
}

fn wire_spellings(spellings: Vec<Spelling>) -> Vec<earmark_api::Spelling> {
    spellings
        .into_iter()
        .map(|Spelling { misheard, right }| earmark_api::Spelling { misheard, right })
        .collect()
}

pub(super) fn split_memory(stages: &Stages, request: &SplitMemoryRequest) -> Result<SplitMemoryResponse> {
    let ((first, second), mut warnings) = stages
        .embedding
        .after(|| splitting::split(&stages.library, &request.memory_id, request.line, stages.clock.now()))?;
    // The index has each moved line twice until it is scrubbed. Searches skip the old entries meanwhile.
    warnings.extend(stages.scrubber.scrub_if_due().err().map(|error| error.to_string()));
    let [first, second] = [first, second].map(|memory| Some(wire::memory(&memory, &stages.clock.zone())));
    Ok(SplitMemoryResponse { first, second, warnings })
}

pub(super) fn undo(stages: &Stages, request: &UndoRequest) -> Result<UndoResponse> {
    let (expected_id, now) = (given(&request.step), stages.clock.now());
    if request.dry_run {
        let step = undo::latest_step(&stages.library, expected_id, now)?;
        return Ok(UndoResponse { step: step.id(), undone: step.description, ..UndoResponse::default() });
    }
    let (Undone { step, next }, warnings) =
        stages.embedding.after(|| undo::undo(&stages.marker, expected_id, now))?;
    Ok(UndoResponse { step: step.id(), undone: step.description, next, warnings })
}
