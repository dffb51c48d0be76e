//! Corrects who spoke a line.

use earmark_core::argument::choose;
use earmark_core::message;
use earmark_core::model::memory::{Line, Mark, MarkOrigin, Memory, Speaker};
use earmark_core::speech::voice::Enrolment;
use earmark_core::time::{Millis, SECOND};
use earmark_store::Reader;

use crate::library::lookup::{numbered_line, own_memory};
use crate::library::marking::Marker;
use crate::library::profiles::{checked_name, in_known_spelling};
use crate::library::revise::Change;
use crate::library::undo::Step;
use crate::library::voice_sample::NEEDED_SPEECH;
use crate::runtime::error::{Error, Result};

const SPEAKERS: [(&str, Option<Speaker>); 3] =
    [("me", Some(Speaker::Me)), ("others", Some(Speaker::Others)), ("unknown", None)];

/// The user says who spoke one line.
pub(crate) struct LineCorrection {
    pub memory_id: String,
    pub line: u32,
    pub speaker: String,
    /// Which other person it is. It may be empty.
    pub name: String,
    /// Whether to learn the voice from this line too.
    pub teach: bool,
}

pub(crate) struct CorrectedLine {
    pub memory: Memory,
    pub line: Line,
    /// How many other lines got a new mark because a profile changed.
    pub lines_remarked: usize,
}

pub(crate) fn mark_line(marker: &Marker, correction: &LineCorrection, now: Millis) -> Result<CorrectedLine> {
    let speaker = choose("speaker", &correction.speaker, &SPEAKERS)?;
    let person = checked_name(&correction.name)?;
    let teaching_model = match (correction.teach, speaker, &person) {
        (false, _, None) | (false, Some(Speaker::Others), Some(_)) => None,
        (true, Some(Speaker::Me), None) | (true, Some(Speaker::Others), Some(_)) => {
            Some(marker.voiceprint.load()?)
        }
        (false, _, Some(_)) => return Err(Error::invalid(message!("[name] goes only with others"))),
        (true, Some(Speaker::Others), None) => {
            return Err(Error::invalid(message!("[teach] needs [name], to say which other person it is")));
        }
        (true, Some(Speaker::Me), Some(_)) => {
            return Err(Error::invalid(message!(
                "[teach] takes no name for your own voice; leave [name] out"
            )));
        }
        (true, None, _) => return Err(Error::invalid(message!("[teach] goes only with me or others"))),
    };

    let in_place = marker.library.keep_lines_in_place();
    let (memory, line) = marker.library.write(|store| -> Result<_> {
        let memory = own_memory(store, &correction.memory_id)?;
        let mut line = numbered_line(store, &memory, correction.line)?;
        line.mark = Some(Mark { speaker, origin: MarkOrigin::User });
        line.person = in_known_spelling(store, person)?;
        let step = Step::new(format!("the mark on line {} of {}", line.number, memory.id), now)?;
        let taught = match &teaching_model {
            Some(model) => Some((model.id(), enrolment_of(store, &memory, &line, model.id())?)),
            None => None,
        };
        // A new correction replaces an earlier one of the same line, including the voice that it taught.
        step.teach(store, memory.key, line.number, taught)?;
        step.revise(store, &memory, &Change::Speakers(vec![line.clone()]))?;
        Ok((own_memory(store, &memory.id)?, line))
    })?;
    drop(in_place);
    Ok(CorrectedLine { memory, line, lines_remarked: marker.after_change_of_enrolments()? })
}

/// The stored voice of `line`, as the voice of its person, or of the user if it has none.
fn enrolment_of(store: &Reader, memory: &Memory, line: &Line, model: &str) -> Result<Enrolment> {
    let refusal = |reason: &str| {
        Error::invalid(message!("line {} cannot teach: {}; leave [teach] out", line.number, reason))
    };
    let Some(voice) = store.voice_of(memory.key, line.number, model)? else {
        return Err(refusal("no single voice is stored for it"));
    };
    if voice.duration < NEEDED_SPEECH {
        return Err(refusal(&format!("it has under {} s of speech", NEEDED_SPEECH / SECOND)));
    }
    Ok(Enrolment { person: line.person.clone(), voice })
}
