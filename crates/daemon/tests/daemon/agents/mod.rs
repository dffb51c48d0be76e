//! The agent tools. Arguments are written as JSON, as an agent would.

mod commitments;
mod filters;
mod honesty;
mod latest_word;
mod notes;
mod places;
mod queries;
mod reading;
mod recall;
mod reviews;
mod spoken_time;
mod sweeps;
mod wording;

use earmark_api::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tonic::Status;

use crate::harness::{Earmark, record};

/// Builds a request from its JSON form.
fn message<T: DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A record of a note with a known id.
fn note(id: &str, happened_at: &str, text: &str, more: Value) -> Value {
    merged(
        json!({"type": "note", "id": id, "kind": "observation", "happened_at": happened_at, "text": text}),
        more,
    )
}

fn recording(id: &str, started_at: &str, texts: &[&str], more: Value) -> Value {
    merged(record(id, started_at, texts), more)
}

/// A recording whose rows are written as `Me: text`, `Kim: text`, or `?: text` for an unmarked line.
fn talk(id: &str, started_at: &str, rows: &[&str]) -> Value {
    let (names, texts): (Vec<&str>, Vec<&str>) = rows.iter().map(|row| row.split_once(": ").unwrap()).unzip();
    let mut talk = record(id, started_at, &texts);
    let mut people = Vec::new();
    for (line, name) in talk["lines"].as_array_mut().unwrap().iter_mut().zip(names) {
        match name {
            "?" => {}
            "Me" => line["speaker"] = "me".into(),
            name => {
                (line["speaker"], line["person"]) = ("others".into(), name.into());
                people.push(name);
            }
        }
    }
    people.dedup();
    merged(talk, json!({"participants": people}))
}

fn hit_ids(hits: &[SearchHit]) -> Vec<&str> {
    hits.iter().map(|hit| hit.memory.as_ref().unwrap().id.as_str()).collect()
}

fn entry_ids(reply: &QueryMemoryResponse) -> Vec<String> {
    reply.entries.iter().map(|entry| entry.memory.as_ref().unwrap().id.clone()).collect()
}

impl Earmark {
    fn try_save_note(&self, fields: Value) -> Result<SaveNoteResponse, Status> {
        self.call(async |client| client.save_note(message::<SaveNoteRequest>(fields)).await)
    }

    fn save_note(&self, text: &str, more: Value) -> String {
        self.try_save_note(merged(json!({"text": text, "kind": "observation"}), more)).unwrap().id
    }

    fn try_query(&self, fields: Value) -> Result<QueryMemoryResponse, Status> {
        self.call(async |client| client.query_memory(message::<QueryMemoryRequest>(fields)).await)
    }

    #[track_caller]
    fn query(&self, fields: Value) -> QueryMemoryResponse {
        self.try_query(fields).unwrap()
    }

    /// The ids that `query_memory` gives, separated by spaces.
    #[track_caller]
    fn query_ids(&self, fields: Value) -> String {
        entry_ids(&self.query(fields)).join(" ")
    }

    fn try_recall(&self, fields: Value) -> Result<RecallContextResponse, Status> {
        self.call(async |client| client.recall_context(message::<RecallContextRequest>(fields)).await)
    }

    /// The sources that `recall_context` gives, separated by spaces.
    #[track_caller]
    fn recall_sources(&self, fields: Value) -> String {
        Vec::from_iter(self.try_recall(fields).unwrap().excerpts.into_iter().map(|each| each.source))
            .join(" ")
    }

    fn unread(&self) -> GetUnreadResponse {
        self.call(async |client| client.get_unread(GetUnreadRequest {}).await).unwrap()
    }

    fn try_save_reading(&self, part: &str, reading: &str) -> Result<SaveReadingResponse, Status> {
        let request = SaveReadingRequest { part: part.to_owned(), reading: reading.to_owned() };
        self.call(async |client| client.save_reading(request).await)
    }

    /// Hands back `items` as the reading of the next unread memory, which must be `id`. Returns what was dropped.
    #[track_caller]
    fn read_next(&self, id: &str, items: Value) -> Vec<String> {
        let part = self.unread().part.unwrap();
        assert!(part.starts_with(&format!("{id}#")), "{part}");
        let reading = merged(json!({"title": "", "summary": ""}), items).to_string();
        let mut dropped = self.try_save_reading(&part, &reading).unwrap().dropped;
        dropped.retain(|problem| problem != "the summary says nothing");
        dropped
    }

    /// Reads `id` as one statement, which cites its first line. Returns the statement's id.
    #[track_caller]
    fn state(&self, id: &str, text: &str, more: Value) -> String {
        let statement = merged(json!({"lines": [1], "matter": "the matter", "text": text}), more);
        assert_eq!(self.read_next(id, json!({"statements": [statement]})), [""; 0]);
        self.statements(id).remove(0).id
    }

    fn statements(&self, id: &str) -> Vec<Statement> {
        let request = ListStatementsRequest { memory_id: id.to_owned(), ..Default::default() };
        let excerpts = self.call(async |client| client.list_statements(request).await).unwrap().excerpts;
        excerpts.into_iter().flat_map(|excerpt| excerpt.statements).collect()
    }

    fn edit_commitment(&self, fields: Value) -> Result<Commitment, Status> {
        let reply =
            self.call(async |client| client.edit_commitment(message::<EditCommitmentRequest>(fields)).await)?;
        Ok(reply.commitment.unwrap())
    }

    fn set_other_name(&self, name: &str, other_name: &str, remove: bool) {
        let request =
            SetOtherNameRequest { name: name.to_owned(), other_name: other_name.to_owned(), remove };
        self.call(async |client| client.set_other_name(request).await).unwrap();
    }

    fn set_place(&self, place: &str) {
        self.call(async |client| client.set_place(SetPlaceRequest { place: place.to_owned() }).await)
            .unwrap();
    }
}
