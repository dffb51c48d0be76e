//! One part of a memory on its way to a reader and back.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use earmark_core::commitments::Tracked;
use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::commitment::State;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::reading::nearest::{Talk, nearest_first};
use earmark_core::reading::{self, KnownStatement, Reading, Reply, Sizes, Task};
use earmark_core::search::excerpt::split_source;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::text::Script;
use earmark_core::time::{DAY, Millis, Window};
use earmark_store::{PlacedStatement, Reader, Writer};
use jiff::tz::TimeZone;

use crate::library::commitments::find_promises_in;
use crate::library::revise::set_digest;
use crate::runtime::error::Result;

/// No part has more lines, however short they are.
const MAX_LINES: usize = 500;
/// The nearest statements are chosen from this many of the latest, which is a few months of a talkative life.
const STATEMENTS_COMPARED: u32 = 3000;
/// A memory that arrives late is also shown what was said up to this long after it.
const LOOK_AHEAD: Millis = 90 * DAY;
/// The user's languages are those of at least two of this many latest conversations.
const MEMORIES_FOR_LANGUAGES: usize = 60;
const LINES_FOR_LANGUAGE: usize = 20;

pub(crate) struct Part {
    pub memory: Memory,
    pub task: Task,
}

/// What a reading has added.
#[derive(Debug, Default)]
pub(crate) struct Stored {
    pub statements: usize,
    pub commitments: usize,
    pub updates: usize,
    pub dropped: Vec<String>,
    /// Whether the memory has now been read to its end.
    pub is_complete: bool,
}

impl Part {
    /// The first unread lines of a memory. If it has been read to its end, it is read again from its start.
    pub fn next_of(store: &Reader, key: MemoryKey, sizes: Sizes, zone: &TimeZone) -> Result<Option<Self>> {
        let Some(memory) = store.memory(key)? else { return Ok(None) };
        let mut lines =
            store.lines_from(key, store.inferred(key)?.read_through.saturating_add(1), MAX_LINES)?;
        if lines.is_empty() {
            lines = store.lines_from(key, 1, MAX_LINES)?;
        }
        lines.truncate(sizes.lines_in_part(&lines));
        Self::of(store, memory, lines, sizes, &[], zone)
    }

    /// Names the part's lines and their words, so that a reading of words that have changed since is not stored.
    pub fn name(&self) -> String {
        let lines = &self.task.lines;
        let checksum = BuildHasherDefault::<DefaultHasher>::new().hash_one(lines) as u32;
        format!("{}#{}-{}.{checksum:x}", self.memory.id, lines[0].number, lines[lines.len() - 1].number)
    }

    /// Checks `reply` against the part with this `name`. Returns `None` if that has changed or gone.
    ///
    /// The part is prepared again, because a statement that the reader was shown may have been forgotten since.
    pub fn check(
        store: &Writer,
        name: &str,
        reply: &Reply,
        sizes: Sizes,
        zone: &TimeZone,
    ) -> Result<Option<(Self, Reading)>> {
        let Some((id, numbers)) = name.rsplit_once('.').and_then(|(source, _)| split_source(source)) else {
            return Ok(None);
        };
        let is_readable =
            |memory: &Memory| memory.is_finished() && !memory.is_note() && memory.shared_by.is_none();
        let Some(memory) = store.memory_by_id(id)?.filter(is_readable) else { return Ok(None) };
        find_promises_in(store, &memory, zone)?;
        let mut lines = store.lines_from(memory.key, *numbers.start(), MAX_LINES)?;
        lines.retain(|line| numbers.contains(&line.number));
        let part =
            Self::of(store, memory, lines, sizes, &reply.ids(), zone)?.filter(|part| part.name() == name);
        Ok(part.map(|part| {
            let reading = reading::check(reply, &part.task);
            (part, reading)
        }))
    }

    pub fn store(self, store: &Writer, mut reading: Reading) -> Result<Stored> {
        let Self { memory, task } = self;
        let is_first = store.lines_up_to(memory.key, reading.lines.start() - 1, 1)?.is_empty();
        if let (Some(old), Some(new)) = (memory.digest.clone(), reading.digest.take()) {
            // A reader's words never replace the user's or an import's, and those of one part not those of several.
            let covers_all = is_first || task.so_far.is_some();
            let better = |old: Caption, new| {
                if old.origin == Origin::Lines || (old.origin.is_derived() && covers_all) { new } else { old }
            };
            let digest =
                Digest { title: better(old.title, new.title), summary: better(old.summary, new.summary) };
            if memory.digest.as_ref() != Some(&digest) {
                set_digest(store, &memory, &digest)?;
            }
        }
        let [statements, commitments, updates] = reading.counts();
        let dropped = std::mem::take(&mut reading.dropped);
        let mut inferred = reading.merged_into(store.inferred(memory.key)?, &task.lines);
        let is_complete = store.lines_from(memory.key, inferred.read_through + 1, 1)?.is_empty();
        if is_complete {
            inferred.read_through = memory.total;
        }
        store.set_inferred(memory.key, &inferred)?;
        Ok(Stored { statements, commitments, updates, dropped, is_complete })
    }

    fn of(
        store: &Reader,
        memory: Memory,
        lines: Vec<Line>,
        sizes: Sizes,
        wanted: &[String],
        zone: &TimeZone,
    ) -> Result<Option<Self>> {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Ok(None) };
        let numbers = first.number..=last.number;
        let groups = store.name_groups()?;
        let people: Vec<String> = memory.people.iter().flat_map(|name| groups.names_of(name)).collect();
        let mut passages = store.passages(memory.key)?;
        passages.retain(|(span, _)| span.statement().is_none() && numbers.contains(&span.last));
        let talk = Talk::new(&lines, passages.into_iter().map(|(_, vector)| vector).collect(), &people);

        let is_first = store.lines_up_to(memory.key, first.number - 1, 1)?.is_empty();
        let own_commitments = store.inferred(memory.key)?.commitments;
        let mut task = Task {
            so_far: memory
                .digest
                .clone()
                .filter(|digest| !is_first && digest.summary.origin == Origin::Endpoint),
            scripts: scripts(store, &lines)?,
            statements: standing_statements(store, &memory, first.number, &talk)?,
            commitments: open_commitments(store, &memory, first, &talk)?,
            possible_promises: own_commitments
                .iter()
                .map(|each| each.line)
                .filter(|number| numbers.contains(number))
                .collect(),
            zone: zone.clone(),
            people,
            lines,
        };
        task.fit(sizes, wanted);
        Ok(Some(Self { memory, task }))
    }
}

/// The latest statement on each matter, nearest first. Those that `memory` has from the line `first` on are left out.
fn standing_statements(
    store: &Reader,
    memory: &Memory,
    first: u32,
    talk: &Talk,
) -> Result<Vec<KnownStatement>> {
    let mut matters = HashSet::new();
    let mut scored = Vec::new();
    for PlacedStatement { statement, place } in
        store.statements_before(memory.started + LOOK_AHEAD, STATEMENTS_COMPARED)?
    {
        let is_being_read = place.memory == memory.key && place.line >= first;
        if is_being_read || statement.text.is_empty() || !matters.insert(statement.matter_id.clone()) {
            continue;
        }
        let versions: Vec<&str> = statement.versions().map(String::as_str).collect();
        let (people, vectors) =
            (store.participants(place.memory)?, store.statement_vectors(place.memory, place.line)?);
        let nearness = talk.nearness(&versions, &people.join(", "), &vectors, place.spoken);
        scored.push((nearness, KnownStatement { statement, spoken: place.spoken }));
    }
    Ok(nearest_first(scored))
}

/// The commitments that were made before the line `first` and are open, or that an earlier reading of it has settled.
fn open_commitments(store: &Reader, memory: &Memory, first: &Line, talk: &Talk) -> Result<Vec<Tracked>> {
    let mut scored = Vec::new();
    for tracked in store.select(&Filter { owner: Owner::User, ..Filter::default() })?.commitments()? {
        let made = &tracked.made_in;
        let is_earlier = if made.memory == memory.key {
            made.line.number < first.number
        } else {
            made.line.start <= first.start
        };
        let is_settled_here = tracked
            .settled_in
            .as_ref()
            .is_some_and(|each| each.memory == memory.key && each.line.number >= first.number);
        if is_earlier && (tracked.state == State::Open || is_settled_here) {
            let stored = &tracked.stored;
            let versions: Vec<&str> = [Some(&stored.words), stored.task.as_ref()]
                .into_iter()
                .flatten()
                .map(String::as_str)
                .collect();
            let names = format!(
                "{}, {}",
                tracked.person().unwrap_or_default(),
                stored.to.as_deref().unwrap_or_default()
            );
            scored.push((talk.nearness(&versions, &names, &[], made.line.start), tracked));
        }
    }
    Ok(nearest_first(scored))
}

/// The script of `lines`, and then the others in which the user talks.
fn scripts(store: &Reader, lines: &[Line]) -> Result<Vec<Script>> {
    let script_of = |lines: &[Line]| Script::of(lines.iter().map(|line| line.text.as_str()));
    let mut counts: BTreeMap<Script, usize> = BTreeMap::new();
    for memory in store
        .select(&Filter::finished_recordings(Owner::User, Window::default()))?
        .newest(MEMORIES_FOR_LANGUAGES)?
    {
        if !memory.is_media {
            *counts.entry(script_of(&store.lines_from(memory.key, 1, LINES_FOR_LANGUAGE)?)).or_default() += 1;
        }
    }
    let own = script_of(lines);
    counts.retain(|&script, &mut count| script != own && count > 1);
    Ok([own].into_iter().chain(counts.into_keys()).collect())
}
