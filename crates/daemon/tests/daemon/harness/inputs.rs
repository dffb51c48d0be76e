//! Short ways to write records, requests and generated cases.

use earmark_api::{FetchTranscriptRequest, ForgetRequest, LineRange, Memory, SearchMemoryRequest};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

/// A memory record whose lines are five seconds long and start ten seconds apart.
pub fn record(id: &str, started_at: &str, texts: &[&str]) -> Value {
    let lines: Vec<Value> = texts
        .iter()
        .enumerate()
        .map(|(index, text)| json!({"start": index * 10, "end": index * 10 + 5, "text": text}))
        .collect();
    json!({"id": id, "started_at": started_at, "lines": lines})
}

/// The request for a memory's first page.
pub fn page_of(id: &str) -> FetchTranscriptRequest {
    FetchTranscriptRequest { memory_id: id.to_owned(), ..Default::default() }
}

pub fn line_ranges(ranges: &[(u32, u32)]) -> Vec<LineRange> {
    ranges.iter().map(|&(first, last)| LineRange { first: Some(first), last: Some(last) }).collect()
}

/// The request to forget these ranges of lines, or with none the whole memory.
pub fn lines_of(id: &str, ranges: &[(u32, u32)]) -> ForgetRequest {
    ForgetRequest { memory_id: id.to_owned(), line_ranges: line_ranges(ranges), ..Default::default() }
}

pub fn query(text: &str) -> SearchMemoryRequest {
    SearchMemoryRequest { query: text.to_owned(), ..Default::default() }
}

pub fn ids(memories: &[Memory]) -> Vec<&str> {
    memories.iter().map(|memory| memory.id.as_str()).collect()
}

/// Runs a property on the same `cases` generated cases every time.
pub fn seeded_runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}
