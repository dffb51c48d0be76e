//! Imports of audio files and of records, and saved notes.

use std::time::Duration;

use earmark_api::{Client, ImportAudioRequest, ImportRecordsRequest, SaveNoteRequest};
use earmark_core::speech::audio::to_pcm16;
use earmark_core::time::{DAY, MINUTE, Millis};
use serde_json::json;
use tokio_stream::StreamExt;
use tonic::transport::Channel;
use tonic::{Code, Status};

use crate::model::{Model, Moment, Receipt, Replacement, Said, Source, Span};
use crate::operations::Format;
use crate::simulation::{ImportedFile, Simulation};
use crate::words::{QUIET_MS, SPEECH_MS, Word};

const WORDS_PER_FILE: usize = 3;
/// Files are dated this long ago, which keeps them apart from live speech and within retention.
const FILE_AGE: Millis = 3 * DAY;
/// A client that gives up has first waited this long in real time, so that some of its audio is recognised.
const ABANDON_DELAY: Duration = Duration::from_millis(50);

pub fn import(simulation: &Simulation, format: Format, replaces: bool, is_abandoned: bool) {
    let start = simulation.now();
    let mut model = simulation.model.lock();
    let mut file = take_file(simulation, &model, start, format, replaces);
    let said = Said {
        source: Source::Item(file.name.clone()),
        span: Span::starting(start),
        dated: file.started_at - MINUTE..=file.started_at + MINUTE,
        receipt: Receipt::Unknown,
    };
    let mut words = std::mem::take(&mut file.abandoned_words);
    words.resize_with(WORDS_PER_FILE, || model.add(said.clone()));
    for word in &words {
        model.said[word.0] = said.clone();
    }
    if !is_abandoned {
        model.set_receipt(&file.words, Receipt::Unknown);
    }
    drop(model);

    let outcome = simulation.daemon.call(async |channel| match format {
        Format::Audio => send_audio(channel, &file, &words, is_abandoned).await,
        Format::Records => send_records(channel, &file, &words, is_abandoned).await,
    });
    let span = simulation.span_since(start);
    for word in &words {
        simulation.model.lock().said[word.0].span = span;
    }
    if is_abandoned {
        assert!(outcome.is_err(), "an import without its last part succeeded");
        if outcome.as_ref().is_err_and(|status| status.code() != Code::Aborted) {
            simulation.reply(start, outcome);
        }
        // The lines of an audio file are kept, so that the next attempt can go on after them.
        if format == Format::Records {
            simulation.model.lock().set_receipt(&words, Receipt::Abandoned);
        }
        file.abandoned_words = words;
    } else if simulation.reply(start, outcome).is_some() {
        let mut model = simulation.model.lock();
        // Once the first part of a split record is forgotten, the rest is no longer known as that record's.
        let is_split = file.words.iter().any(|word| model.split_off.contains(word));
        if !is_split || !file.words.iter().any(|&word| model.may_be_gone(word)) {
            model.set_receipt(&file.words, Receipt::Replaced);
        }
        model.set_receipt(&words, Receipt::Acknowledged);
        file.words = words;
    } else {
        // Nobody knows which words the file now has, so it is not used again.
        simulation.model.lock().unfinished_replacements.push(Replacement { old: file.words, new: words });
        return;
    }
    simulation.files.lock().push(file);
}

fn take_file(
    simulation: &Simulation,
    model: &Model,
    now: Moment,
    format: Format,
    wants_known_file: bool,
) -> ImportedFile {
    let mut files = simulation.files.lock();
    // Importing such a file again would rightly bring back words that were forgotten.
    files.retain(|file| !file.abandoned_words.iter().any(|&word| model.may_be_gone(word)));
    match files.iter().position(|file| file.format == format) {
        Some(index) if wants_known_file => files.remove(index),
        _ => ImportedFile {
            format,
            // An audio file is named by 64 hex digits.
            name: if format == Format::Audio {
                format!("{:064x}", now.order)
            } else {
                format!("r{}", now.order)
            },
            started_at: now.steady_wall - FILE_AGE,
            words: Vec::new(),
            abandoned_words: Vec::new(),
        },
    }
}

async fn send_audio(
    channel: Channel,
    file: &ImportedFile,
    words: &[Word],
    is_abandoned: bool,
) -> Result<(), Status> {
    let part = |audio: &[f32], last| ImportAudioRequest {
        audio: to_pcm16(audio),
        last,
        fingerprint: file.name.clone(),
        started_at: file.started_at.to_string(),
        replace: true,
    };
    let parts: Vec<_> = words.iter().map(|word| part(&word.audio(), false)).collect();
    let last_part = part(&[], !is_abandoned);
    let ending = tokio_stream::once(last_part).then(move |part| async move {
        if is_abandoned {
            tokio::time::sleep(ABANDON_DELAY).await;
        }
        part
    });
    let replies = Client::new(channel).import_audio(tokio_stream::iter(parts).chain(ending)).await?;
    let replies: Vec<_> = replies.into_inner().collect::<Result<_, _>>().await?;
    match replies.into_iter().find_map(|reply| reply.result) {
        Some(_) => Ok(()),
        None => Err(Status::unavailable("the import ended without a result")),
    }
}

async fn send_records(
    channel: Channel,
    file: &ImportedFile,
    words: &[Word],
    is_abandoned: bool,
) -> Result<(), Status> {
    let mut lines = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let start = index as Millis * (SPEECH_MS + QUIET_MS);
        lines.push(
            json!({"start": start / 1000, "end": (start + SPEECH_MS) / 1000, "text": word.to_string()}),
        );
    }
    let record = json!({"id": file.name, "started_at": file.started_at.to_string(), "lines": lines});
    let request = ImportRecordsRequest {
        data: format!("{record}\n").into_bytes(),
        last: !is_abandoned,
        replace: true,
        ..Default::default()
    };
    Client::new(channel).import_records(tokio_stream::once(request)).await?;
    Ok(())
}

pub fn save_note(simulation: &Simulation) {
    let start = simulation.now();
    let word = {
        let mut model = simulation.model.lock();
        let source = Source::Item(Word(model.said.len()).to_string());
        let dated = start.steady_wall..=start.steady_wall;
        model.add(Said { source, span: Span::starting(start), dated, receipt: Receipt::Unknown })
    };
    let request = SaveNoteRequest {
        text: word.to_string(),
        kind: "observation".to_owned(),
        happened_at: start.steady_wall.to_string(),
        ..Default::default()
    };
    let outcome = simulation.daemon.call(async |channel| Client::new(channel).save_note(request).await);
    if simulation.reply(start, outcome).is_some() {
        let end = simulation.now();
        let said = &mut simulation.model.lock().said[word.0];
        (said.span.end, said.receipt) = (Some(end), Receipt::Acknowledged);
    }
}
