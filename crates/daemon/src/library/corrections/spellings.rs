//! Learning and removing the spellings that apply to new lines.

use earmark_core::limits::{MAX_NAME_CHARS, MAX_SPELLINGS};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::spelling::LearntSpelling;
use earmark_core::text::{Spelling, fold_name, quoted};
use earmark_store::Writer;

use crate::library::scrub::Scrubber;
use crate::library::undo::Step;
use crate::runtime::error::{Error, Result};

/// `line` is one that is about to be corrected with the spelling.
pub(super) fn learn(
    store: &Writer,
    step: &Step,
    new: &Spelling,
    line: Option<(MemoryKey, u32)>,
) -> Result<()> {
    let mut spellings = store.learnt_spellings()?;
    // What the user has just called right must no longer be replaced, and one mishearing has only one spelling.
    let is_outdated = |old: &Spelling| {
        [&new.misheard, &new.right].iter().any(|words| fold_name(words) == fold_name(&old.misheard))
    };
    spellings.retain(|old| !is_outdated(&old.spelling));
    for LearntSpelling { spelling: old, .. } in &mut spellings {
        if let Some(right) = new.apply(&old.right).filter(|right| right.chars().count() <= MAX_NAME_CHARS) {
            old.right = right;
        }
    }
    if spellings.len() >= MAX_SPELLINGS {
        return Err(Error::Exhausted(format!(
            "{MAX_SPELLINGS} spellings are learnt, which is the limit; remove some with `earmark spellings remove`"
        )));
    }
    if let Some((key, number)) = line
        && store.line(key, number)?.is_none()
    {
        return Err(Error::Conflict("a line with those words has just been forgotten; try again".to_owned()));
    }
    spellings.push(LearntSpelling { spelling: new.clone(), learnt_at: store.revision()?, line });
    step.set_spellings(store, &spellings)
}

/// Removes the learnt spellings that have `words` on either side, and returns them.
pub(crate) fn remove(scrubber: &Scrubber, words: &str) -> Result<Vec<Spelling>> {
    let has_words = |LearntSpelling { spelling, .. }: &LearntSpelling| {
        [&spelling.misheard, &spelling.right].iter().any(|side| fold_name(side) == fold_name(words))
    };
    let removed = scrubber.library.write(|store| {
        let (removed, kept): (Vec<_>, Vec<_>) = store.learnt_spellings()?.into_iter().partition(has_words);
        if removed.is_empty() {
            return Err(Error::not_found(format!(
                "no learnt spelling has {}; `earmark spellings` lists them",
                quoted(words)
            )));
        }
        store.set_spellings(&kept)?;
        store.clear_undo()?;
        Ok(removed)
    })?;
    scrubber.finish_deletion()?;
    Ok(removed.into_iter().map(|learnt| learnt.spelling).collect())
}
