//! Profiles, known people, and voices without a name.

use console::Style;
use earmark_api::{
    Commitment, Enrolment, GetPersonResponse, ListPeopleResponse, Person, Profile, UnnamedVoice,
};
use earmark_core::model::memory::ME;
use earmark_core::text::counted;

use super::commitments;
use super::memory::{date_of, hour_and_minute_of, paragraphs};
use super::reading::excerpts;
use crate::terminal::Row;

/// A profile, and under it its enrolments if it has several.
pub fn profile_rows(profile: &Profile) -> Vec<String> {
    let name = profile.name.as_deref().unwrap_or(ME);
    let enrolments = counted(profile.enrolments as usize, "enrolment", "enrolments");
    let mut rows = vec![format!("{name}: {enrolments}, {:.0} s of speech", profile.speech_seconds)];
    if profile.history.len() > 1 {
        rows.extend(profile.history.iter().map(enrolment_row));
    }
    rows
}

fn enrolment_row(enrolment: &Enrolment) -> String {
    let mut row = format!("  {}. {:.0} s", enrolment.number, enrolment.speech_seconds);
    if let Some(time) = &enrolment.enrolled_at {
        row += &format!(", on {} at {}", date_of(time), hour_and_minute_of(time));
    }
    if let (Some(id), Some(line)) = (&enrolment.memory_id, enrolment.line) {
        row += &format!(", from line {line} of {id}");
    }
    row
}

pub fn people(reply: &ListPeopleResponse) -> Vec<Row> {
    let mut blocks = vec![reply.people.iter().map(person_row).collect()];
    blocks.extend(reply.voices.iter().map(unnamed_voice));
    if !reply.voices.is_empty() {
        blocks.push(vec![Row::dim("To name a voice: earmark people name VOICE NAME")]);
    }
    paragraphs(blocks, "Nobody is known by name, and no voice has been heard in two conversations.")
}

pub fn brief(brief: &GetPersonResponse) -> Vec<Row> {
    let mut opening = vec![Row::bold(&brief.name)];
    if !brief.other_names.is_empty() {
        opening.push(format!("Also called {}", brief.other_names.join(", ")).into());
    }
    opening.push(Row::from(match &brief.last_talked_at {
        Some(time) => {
            let talks = counted(brief.talks as usize, "talk", "talks");
            format!(
                "You last talked on {}. {talks} in all, and {} in the last 30 days.",
                date_of(time),
                brief.talks_in_last_30_days
            )
        }
        None => "They are spoken of, but are not known to have been in a conversation.".to_owned(),
    }));
    let owed =
        |list: &[Commitment]| paragraphs(list.iter().map(commitments::block).collect(), "Nothing is open.");
    let mut blocks = vec![opening];
    for (heading, rows) in [
        ("I owe them", owed(&brief.owed_to_them)),
        ("They owe", owed(&brief.owed_by_them)),
        ("The latest about them", excerpts(&brief.statements, "No reader has found anything.")),
        ("Recent talks", excerpts(&brief.conversations, "There are none.")),
    ] {
        blocks
            .push([Row::styled(heading, Style::new().bold().underlined())].into_iter().chain(rows).collect());
    }
    paragraphs(blocks, "")
}

fn person_row(person: &Person) -> Row {
    let voice = match person.enrolments {
        _ if person.ignored => "not recorded",
        0 => "voice not known",
        _ => "voice known",
    };
    let mut facts = vec![
        voice.to_owned(),
        counted(person.memories as usize, "memory", "memories"),
        counted(person.lines as usize, "line", "lines"),
    ];
    facts.extend(person.last_heard_at.as_deref().map(|time| format!("last on {}", date_of(time))));
    Row::bold(&person.name).followed_by(format!(": {}", facts.join(", ")))
}

fn unnamed_voice(voice: &UnnamedVoice) -> Vec<Row> {
    let memories = counted(voice.memories as usize, "memory", "memories");
    let (first, last) = (date_of(&voice.first_heard_at), date_of(&voice.last_heard_at));
    let facts = format!(" has no name: {:.0} s in {memories}, from {first} to {last}", voice.speech_seconds);
    let mut rows = vec![Row::bold(format!("Voice {}", voice.id)).followed_by(facts)];
    for sample in &voice.samples {
        if let Some(line) = &sample.line {
            let place = format!("  {} {} line {}", date_of(&line.started_at), sample.memory_id, line.n);
            rows.push(Row::dim(place).followed_by(format!(" │ {}", line.text)));
        }
    }
    rows
}
