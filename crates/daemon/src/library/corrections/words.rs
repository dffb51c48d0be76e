//! Corrects what was said: the words of one line, or misheard words wherever they stand.

use std::collections::HashSet;

use earmark_core::argument::{given, label};
use earmark_core::limits::{
    MAX_CORRECTED_LINE_CHARS, MAX_LINE_CHARS, MAX_NAME_CHARS, MAX_SUMMARY_CHARS, MAX_TITLE_CHARS,
};
use earmark_core::message;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, Memory, TextOrigin};
use earmark_core::text::{Spelling, quoted};
use earmark_core::time::Millis;
use earmark_store::Reader;

use super::spellings::learn;
use crate::library::handle::Library;
use crate::library::lookup::{numbered_line, own_memory};
use crate::library::revise::Change;
use crate::library::undo::Step;
use crate::runtime::error::{Error, Result};

/// The reply lists this many changes. The rest are only counted.
const CHANGES_REPORTED: usize = 100;

pub(crate) struct CorrectedText {
    pub memory: Memory,
    pub line: Line,
    pub previous_text: String,
}

/// The arguments as the caller gave them. An empty `memory_id` stands for all of the user's own recordings.
pub(crate) struct WordsCorrection {
    pub misheard: String,
    pub right: String,
    pub memory_id: String,
    pub learn: bool,
    pub dry_run: bool,
}

/// What a correction has changed, or would change.
#[derive(Default)]
pub(crate) struct CorrectedWords {
    pub first_changes: Vec<TextChange>,
    pub lines: u32,
    pub memories: u32,
}

pub(crate) struct TextChange {
    pub memory_id: String,
    pub part: Part,
    pub before: String,
    pub after: String,
}

pub(crate) enum Part {
    Line(u32),
    Title,
    Summary,
}

pub(crate) fn correct_line(
    library: &Library,
    id: &str,
    number: u32,
    text: &str,
    now: Millis,
) -> Result<CorrectedText> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.is_empty() {
        return Err(Error::invalid(message!(
            "[text] is empty; to delete a line, use `earmark forget ID --lines N`"
        )));
    }
    label("text", &text, MAX_CORRECTED_LINE_CHARS)?;
    let _in_place = library.keep_lines_in_place();
    library.write(|store| {
        let memory = own_memory(store, id)?;
        let previous = numbered_line(store, &memory, number)?;
        let line = Line { text, text_origin: Some(TextOrigin::User), ..previous.clone() };
        let step = Step::new(format!("the correction of line {number} of {}", memory.id), now)?;
        step.revise(store, &memory, &Change::Words(vec![line.clone()]))?;
        Ok(CorrectedText { memory, line, previous_text: previous.text })
    })
}

/// Each memory is one transaction. If that is cut short, the same correction completes the rest.
pub(crate) fn correct_words(
    library: &Library,
    correction: &WordsCorrection,
    now: Millis,
) -> Result<CorrectedWords> {
    let spelling = checked_spelling(correction)?;
    let _in_place = library.keep_lines_in_place();
    let keys = || {
        library.read(|store| -> Result<_> {
            match given(&correction.memory_id) {
                Some(id) => Ok(vec![own_memory(store, id)?.key]),
                None => Ok(store.own_recordings()?),
            }
        })
    };
    // All memories are checked first, so that a correction which is refused changes none.
    let revision_before = library.read(|store| store.revision())?;
    let (mut planned, mut to_change, mut first_line) = (CorrectedWords::default(), HashSet::new(), None);
    for key in keys()? {
        let changes = library.read(|store| changes_in(store, key, &spelling))?;
        if let Some(first) = changes.first() {
            to_change.insert(key);
            if let Part::Line(number) = first.part {
                first_line.get_or_insert((key, number));
            }
        }
        planned.add(changes);
    }
    if correction.dry_run {
        return Ok(planned);
    }

    let description =
        format!("the correction of {} to {}", quoted(&spelling.misheard), quoted(&spelling.right));
    let step = Step::new(description, now)?;
    // It is learnt first, so that no line can be recognised wrongly after its memory has been corrected.
    if correction.learn {
        library.write(|store| learn(store, &step, &spelling, first_line))?;
    }
    let (change, mut corrected) = (Change::Spelling(spelling.clone()), CorrectedWords::default());
    for key in keys()? {
        let is_newer =
            library.read(|store| store.memory(key))?.is_some_and(|memory| memory.revision > revision_before);
        if !is_newer && !to_change.contains(&key) {
            continue;
        }
        corrected.add(library.write(|store| -> Result<_> {
            let changes = changes_in(store, key, &spelling)?;
            if let Some(memory) = store.memory(key)?.filter(|_| !changes.is_empty()) {
                step.revise(store, &memory, &change)?;
            }
            Ok(changes)
        })?);
    }
    Ok(corrected)
}

impl CorrectedWords {
    /// Adds the changes in one memory.
    fn add(&mut self, changes: Vec<TextChange>) {
        self.memories += u32::from(!changes.is_empty());
        self.lines += changes.iter().filter(|change| matches!(change.part, Part::Line(_))).count() as u32;
        self.first_changes.extend(changes);
        self.first_changes.truncate(CHANGES_REPORTED);
    }
}

fn checked_spelling(correction: &WordsCorrection) -> Result<Spelling> {
    let checked = |argument: &str, words: &str| match label(argument, words, MAX_NAME_CHARS)? {
        Some(words) if words.contains(char::is_alphanumeric) => Ok(words),
        _ => Err(Error::invalid(message!("[{}] has no word in it", argument))),
    };
    let spelling = Spelling {
        misheard: checked("misheard", &correction.misheard)?,
        right: checked("right", &correction.right)?,
    };
    if spelling.misheard == spelling.right {
        return Err(Error::invalid(message!("[misheard] and [right] are the same")));
    }
    Ok(spelling)
}

/// What a spelling changes in one memory. It fails if a text would grow so long that its export could not be imported.
fn changes_in(store: &Reader, key: MemoryKey, spelling: &Spelling) -> Result<Vec<TextChange>> {
    let Some(memory) = store.memory(key)? else { return Ok(Vec::new()) };
    let mut texts: Vec<_> =
        store.all_lines(key)?.into_iter().map(|line| (Part::Line(line.number), line.text)).collect();
    if let Some(digest) = memory.digest {
        texts.extend([(Part::Title, digest.title.text), (Part::Summary, digest.summary.text)]);
    }
    let mut changes = Vec::new();
    for (part, before) in texts {
        let Some(after) = spelling.apply(&before) else { continue };
        let (name, limit) = match part {
            Part::Line(number) => (format!("line {number}"), MAX_LINE_CHARS),
            Part::Title => ("the title".to_owned(), MAX_TITLE_CHARS),
            Part::Summary => ("the summary".to_owned(), MAX_SUMMARY_CHARS),
        };
        if after.chars().count() > limit.max(before.chars().count()) {
            return Err(Error::invalid(message!(
                "[right] would make {} of {} longer than the limit of {} characters; give shorter words",
                name,
                memory.id,
                limit
            )));
        }
        changes.push(TextChange { memory_id: memory.id.clone(), part, before, after });
    }
    Ok(changes)
}
