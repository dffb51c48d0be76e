//! Converts the messages of the methods about readers and their statements.

use earmark_api::{
    AskRequest, AskResponse, GetUnreadResponse, ListLaterMemoriesResponse, ListStatementsRequest,
    ListStatementsResponse, ReadRequest, ReadResponse, SaveReadingRequest, SaveReadingResponse,
};
use earmark_core::render::{attribute, note};
use earmark_core::search::picking::Card;
use earmark_core::text::counted;

use super::calls::SendReply;
use super::service::Stages;
use super::wire;
use crate::library::lookup::visible_memory;
use crate::pipeline::reading::{Progress, Stored};
use crate::query::ask;
use crate::query::statements::list_statements;
use crate::runtime::error::Result;

pub(super) fn read(stages: &Stages, request: &ReadRequest, send: SendReply<ReadResponse>) -> Result<()> {
    let progress =
        stages.reading.read_now(&request.memory_id, request.dry_run, |progress| send(response(progress)))?;
    send(ReadResponse { done: true, ..response(&progress) })
}

fn response(progress: &Progress) -> ReadResponse {
    ReadResponse {
        destination: progress.destination.clone(),
        local: progress.is_local,
        memories: progress.memories as u32,
        bytes: progress.bytes,
        memories_read: progress.memories_read as u32,
        statements: progress.statements as u32,
        commitments: progress.commitments as u32,
        updates: progress.updates as u32,
        dropped: progress.dropped as u32,
        warnings: progress.warnings.clone(),
        done: false,
    }
}

pub(super) fn get_unread(stages: &Stages) -> Result<GetUnreadResponse> {
    let (part, unread_memories) = stages.reading.next_for_assistant()?;
    let Some(part) = part else {
        return Ok(GetUnreadResponse {
            text: note("Nothing is unread.").trim_end().to_owned(),
            ..Default::default()
        });
    };
    let (name, prompt) = (part.name(), part.task.prompt());
    let text = format!(
        "<unread part=\"{}\" unread_memories=\"{unread_memories}\"/>\n<instructions>\n{}\nPass that object and this part to save_reading.\n</instructions>\n{}",
        attribute(&name),
        prompt.instructions,
        prompt.text
    );
    Ok(GetUnreadResponse { text, part: Some(name), unread_memories })
}

pub(super) fn save_reading(stages: &Stages, request: &SaveReadingRequest) -> Result<SaveReadingResponse> {
    let Stored { statements, commitments, updates, dropped, .. } =
        stages.reading.store_assistants(&request.part, &request.reading)?;
    let unread_memories = stages.library.read(|store| store.unread_totals())?.memories;
    let mut text =
        format!("<saved statements=\"{statements}\" commitments=\"{commitments}\" updates=\"{updates}\"/>\n");
    if !dropped.is_empty() {
        text += &note(&format!(
            "Dropped: {}. To correct that, save the whole reading of this part again.",
            dropped.join("; ")
        ));
    }
    text += &note(&match unread_memories {
        0 => "Nothing is unread.".to_owned(),
        count => format!("{} unread; call get_unread.", counted(count as usize, "memory is", "memories are")),
    });
    Ok(SaveReadingResponse { text: text.trim_end().to_owned(), dropped, unread_memories })
}

pub(super) fn ask(stages: &Stages, request: &AskRequest) -> Result<AskResponse> {
    let (model, zone) = (stages.reading.model.as_deref(), &stages.clock.zone());
    let (answer, packet) =
        ask::ask(stages.library.store(), &*stages.clock, &stages.retrieval, model, &request.question)?;
    Ok(AskResponse {
        sources: answer.iter().flat_map(|answer| wire::excerpts(&answer.sources, zone)).collect(),
        answer: answer.map(|answer| answer.text),
        excerpts: wire::excerpts(&packet.excerpts, zone),
        notes: packet.caveats.notes(),
        has_reader: model.is_some(),
    })
}

pub(super) fn statements(stages: &Stages, request: &ListStatementsRequest) -> Result<ListStatementsResponse> {
    let excerpts =
        stages.library.read(|store| list_statements(store, &request.memory_id, &request.statement_id))?;
    Ok(ListStatementsResponse { excerpts: wire::excerpts(&excerpts, &stages.clock.zone()) })
}

pub(super) fn later_memories(stages: &Stages, memory_id: &str) -> Result<ListLaterMemoriesResponse> {
    stages.library.read(|store| {
        let mut card = Card::listed(visible_memory(store, memory_id)?, Vec::new());
        card.statements = list_statements(store, memory_id, "")?
            .into_iter()
            .flat_map(|excerpt| excerpt.statements)
            .collect();
        Ok(ListLaterMemoriesResponse { later: wire::later_memories(&card, &stages.clock.zone()) })
    })
}
