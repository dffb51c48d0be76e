//! People who are not to be recorded, and the stored lines that may be one person's.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, MarkOrigin, Speaker};
use earmark_core::ports::VoiceEncoder;
use earmark_core::speech::ignoring::{Sighting, UnwantedVoices};
use earmark_core::text::{is_among, quoted};
use earmark_store::Reader;

use super::Library;
use crate::runtime::error::{Error, Result};

/// Returns the name as the person's voice is enrolled under it.
pub(crate) fn set_ignored(library: &Library, name: &str, is_ignored: bool) -> Result<String> {
    library.write(|store| {
        let names = store.name_groups()?.names_of(name.trim());
        let enrolled = store.stored_enrolments()?.into_iter().filter_map(|each| each.person);
        let Some(person) = enrolled.into_iter().find(|person| is_among(person, &names)) else {
            return Err(Error::not_found(format!(
                "Earmark does not know the voice of {}; teach it with `earmark enroll --name` or `earmark people name`",
                quoted(name)
            )));
        };
        store.set_ignored(&person, is_ignored)?;
        // To undo the naming of that voice would have it recorded again, without a word.
        store.clear_undo()?;
        Ok(person)
    })
}

/// The voice of an ignored person must not be deleted, because nothing else tells their speech from that of others.
pub(super) fn check_not_ignored(store: &Reader, name: &str) -> Result<()> {
    if is_among(name, &store.ignored_people()?) {
        return Err(Error::Conflict(format!(
            "{} is left out of recordings by their voice; first run `earmark people ignore --stop` with that name",
            quoted(name)
        )));
    }
    Ok(())
}

/// For each of the user's own recordings, the lines that have one of `names` or may be in that person's voice.
///
/// `encoder` is needed only if that voice is enrolled.
pub(crate) fn lines_that_may_be_by(
    store: &Reader,
    names: &[String],
    encoder: Option<&dyn VoiceEncoder>,
) -> Result<Vec<(MemoryKey, LineSet)>> {
    let enrolments = encoder.map(|encoder| store.enrolments(encoder.id())).transpose()?.unwrap_or_default();
    let by_voice =
        encoder.map(|encoder| (encoder.id(), UnwantedVoices::new(names, &enrolments, encoder.thresholds())));
    let has_name = |line: &Line| line.person.as_ref().is_some_and(|name| is_among(name, names));
    let mut found = Vec::new();
    for key in store.own_recordings()?.into_iter().rev() {
        let mut lines = store.all_lines(key)?;
        if let Some((model, unwanted)) = &by_voice {
            let voices = store.latest_voices(key, model, u32::MAX)?;
            let sure =
                voices.iter().filter(|each| has_name(&each.line) || unwanted.is_surely_theirs(&each.voice));
            let sightings: Vec<Sighting> = sure.map(|each| (each.line.start, each.voice.clone())).collect();
            lines.retain(|line| {
                let index = voices.binary_search_by_key(&line.number, |each| each.line.number);
                let voice = index.ok().map(|index| &voices[index].voice);
                has_name(line)
                    || (!is_known_to_be_anothers(line)
                        && unwanted.may_be_theirs(line.start, voice, &sightings))
            });
        } else {
            lines.retain(has_name);
        }
        if !lines.is_empty() {
            found.push((key, LineSet::of(&lines)));
        }
    }
    Ok(found)
}

fn is_known_to_be_anothers(line: &Line) -> bool {
    let is_given = line.mark.is_some_and(|mark| mark.origin != MarkOrigin::Voice);
    is_given && (line.speaker() == Some(Speaker::Me) || line.person.is_some())
}
