//! Finds what the second pass has yet to hear of a memory, and stores what it has heard.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER, TextOrigin};
use earmark_core::speech::second_pass::is_trusted;
use earmark_core::time::Millis;
use earmark_store::{AudioOwner, KeptAudio, Reader, Writer};

use super::handle::Progress;
use super::hearing::Heard;
use crate::library::revise::{Change, revise};
use crate::runtime::error::Result;

/// The audio of a memory that `model` has yet to hear, in order.
///
/// Unclear speech is left out unless it comes after the last line. Anywhere else, a line for it would have no number.
/// So is audio that was partly muted, because it lacks words of its own, and may still hold a forgotten one.
pub(super) fn unheard(store: &Reader, key: MemoryKey, model: &str) -> Result<Vec<KeptAudio>> {
    let next_number = free_number(store, key)?;
    let mut pieces = store.kept_audio_of(key)?;
    pieces.retain(|piece| {
        piece.refined_by != model
            && !piece.is_final
            && (piece.unclear.is_none() || Some(piece.line + 1) == next_number)
    });
    Ok(pieces)
}

/// The number that a new last line would get. After a split, another memory has that number.
fn free_number(store: &Reader, key: MemoryKey) -> Result<Option<u32>> {
    Ok(match store.memory(key)? {
        Some(memory) if memory.total < MAX_LINE_NUMBER && store.moved_lines(key)?.is_empty() => {
            Some(memory.total + 1)
        }
        _ => None,
    })
}

/// Stores the words that can be trusted, records that `model` has heard the audio, and adds that to `progress`.
///
/// Everything is read again here, because the user may have corrected, moved or forgotten lines meanwhile.
pub(super) fn store_heard(
    store: &Writer,
    key: MemoryKey,
    model: &str,
    heard: &[Heard],
    now: Millis,
    progress: &mut Progress,
) -> Result<()> {
    let mut changed_lines = Vec::new();
    let mut has_new_line = false;
    for piece in unheard(store, key, model)? {
        let Some(Heard { transcript, detected_speech, .. }) = heard.iter().find(|each| each.id == piece.id)
        else {
            continue;
        };
        store.set_refined(piece.id, model)?;
        progress.done += piece.end - piece.start;
        let refined = |line: Line| Line {
            text: transcript.text.clone(),
            text_origin: Some(TextOrigin::Refined),
            ..line
        };

        if let Some(stretch) = piece.unclear {
            if is_trusted(transcript, None, *detected_speech)
                && let Some(number) = free_number(store, key)?
            {
                let line = refined(Line { number, start: piece.start, end: piece.end, ..Line::default() });
                store.add_lines(key, std::slice::from_ref(&line), None, now)?;
                store.set_audio_owner(piece.id, AudioOwner::Line(key, number))?;
                store.replace_unclear_speech(stretch, key, &line)?;
                progress.lines_added += 1;
                has_new_line = true;
            }
        } else if let Some(line) = store.line(key, piece.line)? {
            progress.lines_heard += 1;
            let may_change = line.text_origin != Some(TextOrigin::User) && line.text != transcript.text;
            if may_change && is_trusted(transcript, Some(&line.text), *detected_speech) {
                changed_lines.push(refined(line));
            }
        }
    }
    progress.lines_changed += changed_lines.len() as u32;
    let is_complete = unheard(store, key, model)?.is_empty();
    let mut has_new_words = has_new_line || !changed_lines.is_empty();
    if is_complete {
        for piece in store.kept_audio_of(key)?.iter().filter(|piece| piece.refined_by != model) {
            store.set_refined(piece.id, model)?;
        }
        // An earlier window may have changed words, and what is slow to make again has waited for this one.
        let is_refined = |line: &Line| line.text_origin == Some(TextOrigin::Refined);
        has_new_words |= !heard.is_empty() && store.all_lines(key)?.iter().any(is_refined);
    }
    if has_new_words && let Some(memory) = store.memory(key)? {
        revise(store, &memory, &Change::HeardAgain { lines: changed_lines, is_complete })?;
    }
    Ok(())
}
