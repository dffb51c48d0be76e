//! Converts the messages of the methods about commitments.

use earmark_api::{
    EditCommitmentRequest, EditCommitmentResponse, ListCommitmentsRequest, ListCommitmentsResponse,
};
use earmark_core::argument::{choose, given, name_of};
use earmark_core::commitments::{Citation, Side};
use earmark_core::message;
use earmark_core::model::commitment::{Origin, State};
use earmark_core::model::memory::Line;
use earmark_core::render::commitment::{Listed, WORDS_LIMIT, render};
use earmark_core::render::fields::shortened;
use earmark_core::time::spoken::due_date;
use earmark_core::time::{TimeReader, rfc3339, zoned};

use super::service::Stages;
use super::wire;
use crate::library::commitments::{UsersWord, in_memory, parse_due, set_users_word};
use crate::query::agents::{self, CommitmentArguments};
use crate::runtime::error::{Error, Result};

#[derive(Clone, Copy)]
enum Action {
    SetState(State),
    SetDue,
    Add,
}

const ACTIONS: [(&str, Action); 6] = [
    ("done", Action::SetState(State::Done)),
    ("cancel", Action::SetState(State::Cancelled)),
    ("reopen", Action::SetState(State::Open)),
    ("dismiss", Action::SetState(State::Dismissed)),
    ("due", Action::SetDue),
    ("add", Action::Add),
];

pub(super) fn list(stages: &Stages, request: ListCommitmentsRequest) -> Result<ListCommitmentsResponse> {
    let ListCommitmentsRequest { time_from, time_to, with, state, cursor } = request;
    let arguments = CommitmentArguments { time_from, time_to, with, state, cursor };
    let result =
        agents::list_commitments(stages.library.store(), &*stages.clock, &stages.retrieval, arguments)?;
    let commitments = commitments(&result.commitments, &TimeReader::of(&*stages.clock));
    Ok(ListCommitmentsResponse { commitments, next_cursor: result.next_cursor })
}

pub(super) fn edit(stages: &Stages, request: &EditCommitmentRequest) -> Result<EditCommitmentResponse> {
    let times = &TimeReader::of(&*stages.clock);
    let due = given(&request.due).map(|text| parse_due(text, times)).transpose()?;
    let set = |word| set_users_word(&stages.library, request.id.trim(), word, times.now);
    let listed = match (choose("action", request.action.trim(), &ACTIONS)?, due) {
        (Action::SetState(state), None) => set(UsersWord::State(state))?,
        (Action::SetDue, Some(date)) => set(UsersWord::Due(date))?,
        (Action::Add, _) => {
            let due = due.unwrap_or_else(|| due_date(&request.text, times.now, &times.zone));
            let saved = stages.notes.add_commitment(&request.text, &request.to, due)?;
            stages.library.read(|store| in_memory(store, saved.note.key))?.pop().ok_or(Error::Interrupted)?
        }
        _ => {
            return Err(Error::invalid(message!(
                "[due] is needed for the [action] due, and goes only with that or with add"
            )));
        }
    };
    Ok(EditCommitmentResponse {
        text: render(&listed, zoned(times.now, &times.zone).date(), &times.zone).trim_end().to_owned(),
        commitment: Some(commitment(&listed, times)),
    })
}

pub(super) fn commitments(listed: &[Listed], times: &TimeReader) -> Vec<earmark_api::Commitment> {
    listed.iter().map(|each| commitment(each, times)).collect()
}

fn commitment(Listed { memory, tracked, request }: &Listed, times: &TimeReader) -> earmark_api::Commitment {
    let (stored, zone) = (&tracked.stored, &times.zone);
    let convert = |line: &Line| {
        wire::line(line, memory, zone)
            .map(|line| earmark_api::Line { text: shortened(&line.text, WORDS_LIMIT), ..line })
    };
    let citation = |cited: &Citation| earmark_api::Citation {
        memory_id: cited.memory_id.clone(),
        line: convert(&cited.line),
    };
    let promise = convert(&tracked.promise()).unwrap_or_default();
    let short = |text: &str| shortened(text, WORDS_LIMIT / 2);
    earmark_api::Commitment {
        id: stored.id.clone(),
        state: name_of(tracked.state, &State::NAMES).to_owned(),
        side: name_of(tracked.side(), &Side::NAMES).to_owned(),
        memory_id: memory.id.clone(),
        line: promise.n,
        text: promise.text,
        by: if stored.origin == Origin::User { Some("me".to_owned()) } else { promise.speaker },
        to: stored.to.as_deref().map(short),
        due: tracked.due.map(|date| date.to_string()),
        overdue: tracked.is_overdue(zoned(times.now, zone).date()),
        spoken_at: promise.started_at,
        person: tracked.person().map(short),
        request: request.as_ref().and_then(convert),
        task: stored.task.as_deref().map(|task| shortened(task, WORDS_LIMIT)),
        origin: name_of(stored.origin, &Origin::NAMES).to_owned(),
        settled_at: tracked.settled_at.map(|time| rfc3339(time, zone)),
        settled_in: tracked.settled_in.as_ref().map(citation),
        moved_in: tracked.moved_in.as_ref().map(citation),
    }
}
