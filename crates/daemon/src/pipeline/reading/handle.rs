//! The ways to have a memory read: by the endpoint, and by an assistant that fetches a part and hands back its reading.

use std::sync::Arc;

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::model::ids::MemoryKey;
use earmark_core::ports::{Clock, Fault, LanguageModel};
use earmark_core::reading::{NoAnswer, Reply, Sizes};
use earmark_core::text::quoted;
use earmark_store::Writer;
use parking_lot::Mutex;

use super::part::{Part, Stored};
use crate::library::Library;
use crate::library::commitments::find_promises;
use crate::library::lookup::own_memory;
use crate::pipeline::embedding::EmbeddingProgress;
use crate::runtime::error::{Error, Result};
use crate::runtime::signal::Shutdown;

/// A reply that is cut off is asked for again this many times, each time with half as much to read.
const MAX_HALVINGS: u32 = 2;
/// A reply of which nothing passes the checks is refused this many times. Then the part counts as read, since small
/// talk may have nothing that could pass.
const MAX_REFUSALS: u32 = 2;
const NOT_A_READING: &str = "is not a JSON object with a title and a summary";

#[derive(Clone)]
pub(crate) struct Reading {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub embedding: EmbeddingProgress,
    pub model: Option<Arc<dyn LanguageModel>>,
    /// Whoever has the endpoint read holds this, so that no part is sent twice.
    pub turn: Arc<Mutex<()>>,
    pub shutdown: Shutdown,
}

/// How far one request to read has come.
#[derive(Debug, Clone, Default)]
pub(crate) struct Progress {
    /// Where the transcripts go.
    pub destination: String,
    pub is_local: bool,
    pub memories: usize,
    /// The length of their lines in UTF-8.
    pub bytes: u64,
    pub memories_read: usize,
    pub statements: usize,
    pub commitments: usize,
    pub updates: usize,
    pub dropped: usize,
    pub warnings: Vec<String>,
}

impl Reading {
    /// Has the endpoint read one memory again, or with an empty id all that is unread. A dry run only says how much.
    pub fn read_now(
        &self,
        memory_id: &str,
        is_dry_run: bool,
        report: impl Fn(&Progress) -> Result<()>,
    ) -> Result<Progress> {
        let model = self.model.as_deref().ok_or_else(|| {
            Fault("no reader is set up; set summary_url, or let your assistant read with `earmark mcp --tools all`".to_owned())
        })?;
        let (keys, bytes) = self.library.read(|store| -> Result<_> {
            let Some(id) = given(memory_id) else {
                return Ok((store.unread_memories()?, store.unread_totals()?.bytes));
            };
            let memory = own_memory(store, id)?;
            if !memory.is_finished() {
                return Err(Error::invalid(message!(
                    "[memory_id] is {}, which is still recording; run `earmark end` first",
                    quoted(id)
                )));
            }
            Ok((
                vec![memory.key],
                store.all_lines(memory.key)?.iter().map(|line| line.text.len() as u64).sum(),
            ))
        })?;
        let mut progress = Progress {
            destination: model.destination(),
            is_local: model.is_local(),
            memories: keys.len(),
            bytes,
            ..Progress::default()
        };
        if is_dry_run {
            return Ok(progress);
        }
        report(&progress)?;
        let _turn = self.turn.lock();
        for key in keys {
            let mut refusals = 0;
            // The thread in the background may have read it meanwhile.
            while given(memory_id).is_some() || self.library.read(|store| store.is_unread(key))? {
                match self.read_part(model, key, refusals)? {
                    Ok(stored) => {
                        progress.statements += stored.statements;
                        progress.commitments += stored.commitments;
                        progress.updates += stored.updates;
                        progress.dropped += stored.dropped.len();
                        if stored.is_complete {
                            break;
                        }
                        report(&progress)?;
                    }
                    Err(NoAnswer::Unavailable(fault)) => return Err(fault.into()),
                    Err(NoAnswer::Refused(_)) if refusals < MAX_REFUSALS => refusals = MAX_REFUSALS,
                    Err(failure) => {
                        let id = self
                            .library
                            .read(|store| store.memory(key))?
                            .map(|memory| memory.id)
                            .unwrap_or_default();
                        progress.warnings.push(format!("the endpoint could not read {id}: {failure}"));
                        break;
                    }
                }
            }
            progress.memories_read += usize::from(!self.library.read(|store| store.is_unread(key))?);
            report(&progress)?;
        }
        Ok(progress)
    }

    /// Has `model` read the next part of a memory, on which it has failed `failures` times.
    ///
    /// The outer error is Earmark's, and the inner one is the model's.
    pub(super) fn read_part(
        &self,
        model: &dyn LanguageModel,
        key: MemoryKey,
        failures: u32,
    ) -> Result<Result<Stored, NoAnswer>> {
        for halvings in 0..=MAX_HALVINGS {
            if self.shutdown.is_requested() {
                return Err(Error::Interrupted);
            }
            let sizes = Sizes::for_context(model.context_tokens() >> halvings);
            let Some(part) = self.next_part(key, sizes)? else {
                return Ok(Ok(Stored { is_complete: true, ..Stored::default() }));
            };
            let reply = match model.reply(&part.task.prompt()) {
                Ok(output) => Reply::parse(&output),
                Err(NoAnswer::CutOff) => continue,
                Err(failure) => return Ok(Err(failure)),
            };
            let Some(reply) = reply else { return Ok(Err(NoAnswer::Refused(NOT_A_READING.to_owned()))) };
            let store_reading = |store: &Writer| -> Result<_> {
                let Some((part, reading)) =
                    Part::check(store, &part.name(), &reply, sizes, &self.clock.zone())?
                else {
                    return Ok(Ok(Stored::default()));
                };
                if reading.digest.is_none() && reading.counts() == [0; 3] && failures < MAX_REFUSALS {
                    return Ok(Err(NoAnswer::Refused(format!("was not believed: {}", reading.dropped[0]))));
                }
                part.store(store, reading).map(Ok)
            };
            return Ok(self.embedding.after(|| self.library.write(store_reading))?.0);
        }
        Ok(Err(NoAnswer::CutOff))
    }

    /// The part that an assistant should read next, and how many memories are unread.
    pub fn next_for_assistant(&self) -> Result<(Option<Part>, u32)> {
        let (next, unread) = self.library.read(|store| -> Result<_> {
            Ok((store.next_to_read(i64::MAX, true)?, store.unread_totals()?.memories))
        })?;
        let Some((key, _)) = next else { return Ok((None, unread)) };
        Ok((self.next_part(key, Sizes::FOR_ASSISTANT)?, unread))
    }

    /// Stores what passes the checks of an assistant's reading. It returns when that can be searched.
    pub fn store_assistants(&self, part_name: &str, output: &str) -> Result<Stored> {
        let reply = Reply::parse(output)
            .ok_or_else(|| Error::invalid(message!("[reading] {}; nothing was saved", NOT_A_READING)))?;
        let store_reading = |store: &Writer| match Part::check(
            store,
            part_name.trim(),
            &reply,
            Sizes::FOR_ASSISTANT,
            &self.clock.zone(),
        )? {
            Some((part, reading)) => part.store(store, reading),
            None => Err(Error::not_found(message!(
                "[part] is {}, but there is no such part, or its lines have changed; call get_unread again",
                quoted(part_name)
            ))),
        };
        Ok(self.embedding.after(|| self.library.write(store_reading))?.0)
    }

    fn next_part(&self, key: MemoryKey, sizes: Sizes) -> Result<Option<Part>> {
        let zone = &self.clock.zone();
        find_promises(&self.library, zone)?;
        // The statements that are nearest to the memory are found by its vectors.
        if let Some(memory) = self.library.read(|store| store.memory(key))? {
            self.embedding.wait_unless_downloading(memory.revision..=memory.revision)?;
        }
        self.library.read(|store| Part::next_of(store, key, sizes, zone))
    }
}
