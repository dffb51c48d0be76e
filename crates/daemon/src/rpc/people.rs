//! Converts the messages of the methods about voices and people.

use std::collections::HashMap;

use earmark_api::{
    CheckVoiceRequest, CheckVoiceResponse, EnrollRequest, EnrollResponse, Enrolment, GetPersonResponse,
    IgnorePersonRequest, IgnorePersonResponse, ListPeopleResponse, ListProfilesResponse, NameVoiceRequest,
    NameVoiceResponse, Profile, RemovePersonRequest, RemovePersonResponse, RemoveProfileRequest,
    RemoveProfileResponse, RenamePersonRequest, RenamePersonResponse, SampleLine, SetOtherNameRequest,
    SetOtherNameResponse,
};
use earmark_core::model::memory::{ME, Speaker};
use earmark_core::render::person::render;
use earmark_core::text::fold_name;
use earmark_core::time::{TimeReader, rfc3339, zoned};
use earmark_store::{Reader, StoredEnrolment};
use jiff::tz::TimeZone;
use tonic::Streaming;

use super::commitments::commitments;
use super::limits::StallGuard;
use super::replies::seconds;
use super::service::Stages;
use super::{upload, wire};
use crate::library::enrolment::{CheckedVoice, EnrolOptions};
use crate::library::ignoring::set_ignored;
use crate::library::people::{self, Person};
use crate::library::profiles;
use crate::library::unnamed_voices::{self, UnnamedVoice};
use crate::query::person::brief;
use crate::runtime::error::{Error, Result};

/// With names of the greatest length, this many people still fit in the 4 MB that a client accepts.
const MAX_PEOPLE_LISTED: usize = 800;

pub(super) fn enroll(
    stages: &Stages,
    messages: Streaming<EnrollRequest>,
    stall_guard: StallGuard,
) -> Result<EnrollResponse> {
    let (EnrollRequest { name, replace, only_if_alike, .. }, upload) =
        upload::receive(messages, stall_guard)?;
    let options = EnrolOptions { name, replace, only_if_alike };
    let Some(enrolled) = stages.enrolments.enrol(&options, upload.into_samples())? else {
        return Ok(EnrollResponse { unlike: true, ..EnrollResponse::default() });
    };
    Ok(EnrollResponse {
        speech_seconds: seconds(enrolled.speech),
        enrolments: enrolled.enrolments as u32,
        lines_remarked: enrolled.lines_remarked as u32,
        advice: enrolled.advice,
        unlike: false,
    })
}

pub(super) fn check_voice(stages: &Stages, request: &CheckVoiceRequest) -> Result<CheckVoiceResponse> {
    let CheckedVoice { identity, resembles } = stages.enrolments.check(upload::samples(&request.audio)?)?;
    let speaker = identity.speaker.map(|speaker| match speaker {
        Speaker::Me => "me".to_owned(),
        Speaker::Others => "others".to_owned(),
    });
    let resembles = resembles.into_iter().map(|person| person.unwrap_or_else(|| ME.to_owned())).collect();
    Ok(CheckVoiceResponse { speaker, name: identity.person, resembles })
}

pub(super) fn list_profiles(stages: &Stages) -> Result<ListProfilesResponse> {
    let enrolments = stages.library.read(|store| store.stored_enrolments())?;
    let of_each_person = enrolments.chunk_by(|first, second| first.person == second.person);
    Ok(ListProfilesResponse {
        profiles: of_each_person.map(|own| profile(own, &stages.clock.zone())).collect(),
    })
}

/// `enrolments` are all those of one person.
fn profile(enrolments: &[StoredEnrolment], zone: &TimeZone) -> Profile {
    let mut history = Vec::new();
    for (number, enrolment) in (1..).zip(enrolments) {
        let (memory_id, line) = enrolment.taught_by.clone().unzip();
        let enrolled_at = enrolment.enrolled_at.map(|time| rfc3339(time, zone));
        history.push(Enrolment {
            number,
            speech_seconds: seconds(enrolment.duration),
            enrolled_at,
            memory_id,
            line,
        });
    }
    Profile {
        name: enrolments[0].person.clone(),
        enrolments: enrolments.len() as u32,
        speech_seconds: seconds(enrolments.iter().map(|enrolment| enrolment.duration).sum()),
        history,
    }
}

pub(super) fn remove_profile(
    stages: &Stages,
    request: &RemoveProfileRequest,
) -> Result<RemoveProfileResponse> {
    let lines_remarked = profiles::remove(&stages.marker, &request.name, request.enrolment)? as u32;
    Ok(RemoveProfileResponse { lines_remarked })
}

pub(super) fn list_people(stages: &Stages) -> Result<ListPeopleResponse> {
    let zone = &stages.clock.zone();
    let mut response = ListPeopleResponse::default();
    let mut known = stages.library.read(people::known_people)?;
    if known.len() > MAX_PEOPLE_LISTED {
        response
            .warnings
            .push(format!("only the {MAX_PEOPLE_LISTED} most heard of {} people are listed", known.len()));
        known.sort_by_key(|person| std::cmp::Reverse((person.enrolments > 0, person.memories.len())));
        known.truncate(MAX_PEOPLE_LISTED);
    }
    response.people = known.into_iter().map(|each| person(each, zone)).collect();
    let mut audible_lines = stages.library.read(|store| audible_lines(store, zone))?;
    for person in &mut response.people {
        person.audible_line = audible_lines.remove(&fold_name(&person.name));
    }
    match unnamed_voices::list(&stages.marker) {
        Ok(voices) => {
            for voice in voices {
                response.voices.push(stages.library.read(|store| unnamed_voice(store, voice, zone))?);
            }
        }
        Err(Error::Fault(fault)) => {
            response.warnings.push(format!("unnamed voices are not listed, since {fault}"))
        }
        Err(error) => return Err(error),
    }
    Ok(response)
}

fn person(person: Person, zone: &TimeZone) -> earmark_api::Person {
    earmark_api::Person {
        name: person.name,
        enrolments: person.enrolments,
        ignored: person.is_ignored,
        memories: person.memories.len() as u32,
        lines: person.lines,
        last_heard_at: person.last_heard.map(|time| rfc3339(time, zone)),
        audible_line: None,
    }
}

/// Each person's latest line whose audio is kept, by their folded name.
fn audible_lines(store: &Reader, zone: &TimeZone) -> Result<HashMap<String, SampleLine>> {
    let mut samples = HashMap::new();
    for (key, number) in store.latest_audible_lines()? {
        let (Some(memory), Some(line)) = (store.memory(key)?, store.line(key, number)?) else { continue };
        let sample =
            SampleLine { line: wire::line(&line, &memory, zone), memory_id: memory.id, has_audio: true };
        samples.insert(fold_name(&line.person.unwrap_or_default()), sample);
    }
    Ok(samples)
}

fn unnamed_voice(store: &Reader, voice: UnnamedVoice, zone: &TimeZone) -> Result<earmark_api::UnnamedVoice> {
    let mut samples = Vec::new();
    for (memory, line) in voice.samples {
        let has_audio = store.lines_with_audio(memory.key)?.contains(&line.number);
        samples.push(SampleLine { line: wire::line(&line, &memory, zone), memory_id: memory.id, has_audio });
    }
    Ok(earmark_api::UnnamedVoice {
        id: voice.id,
        memories: voice.memory_count as u32,
        speech_seconds: seconds(voice.speech),
        first_heard_at: rfc3339(voice.first_heard, zone),
        last_heard_at: rfc3339(voice.last_heard, zone),
        samples,
    })
}

pub(super) fn name_voice(stages: &Stages, request: &NameVoiceRequest) -> Result<NameVoiceResponse> {
    let (name, lines) =
        unnamed_voices::name(&stages.marker, &request.voice, &request.name, stages.clock.now())?;
    Ok(NameVoiceResponse { name, lines_named: lines as u32 })
}

pub(super) fn rename_person(stages: &Stages, request: &RenamePersonRequest) -> Result<RenamePersonResponse> {
    Ok(RenamePersonResponse {
        memories: people::rename(&stages.marker, &request.name, &request.new_name, stages.clock.now())?
            as u32,
    })
}

pub(super) fn remove_person(stages: &Stages, request: &RemovePersonRequest) -> Result<RemovePersonResponse> {
    Ok(RemovePersonResponse { memories: people::remove(&stages.marker, &request.name)? as u32 })
}

pub(super) fn get_person(stages: &Stages, name: &str) -> Result<GetPersonResponse> {
    let times = &TimeReader::of(&*stages.clock);
    let (brief, zone) = (brief(&stages.library, name, times)?, &times.zone);
    Ok(GetPersonResponse {
        text: render(&brief, zoned(times.now, zone).date(), zone),
        talks: brief.talks as u32,
        talks_in_last_30_days: brief.recent_talks as u32,
        last_talked_at: brief.last_talked.map(|time| rfc3339(time, zone)),
        owed_to_them: commitments(&brief.owed_to_them, times),
        owed_by_them: commitments(&brief.owed_by_them, times),
        statements: wire::excerpts(&brief.statements, zone),
        conversations: wire::excerpts(&brief.conversations, zone),
        other_names: brief.other_names,
        name: brief.name,
    })
}

pub(super) fn set_other_name(stages: &Stages, request: &SetOtherNameRequest) -> Result<SetOtherNameResponse> {
    let names = people::set_other_name(&stages.library, &request.name, &request.other_name, request.remove)?;
    Ok(SetOtherNameResponse { names })
}

pub(super) fn ignore_person(stages: &Stages, request: &IgnorePersonRequest) -> Result<IgnorePersonResponse> {
    let name = set_ignored(&stages.library, &request.name, !request.stop)?;
    stages.drafts.clear();
    Ok(IgnorePersonResponse { name })
}
