//! Playing, refining, correcting, naming, splitting and undoing. None of them may lose, double or bring back a word.

use earmark_api::*;
use earmark_core::speech::audio::from_pcm16;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

use crate::checks::{self, Line, Record};
use crate::model::{Model, Source};
use crate::operations::Correction;
use crate::scripted_models::texts_in;
use crate::simulation::Simulation;
use crate::words::written_in;

pub fn correct(simulation: &Simulation, choice: usize, correction: Correction) {
    let start = simulation.now();
    let Some(mut records) = simulation.reply(start, checks::export(&simulation.daemon)) else { return };
    let amounts = checks::amounts_in(&records);
    // Another import may give an imported line other words at any moment, except beside a split.
    records.retain(|record| correction == Correction::Split || !matches!(record.source, Source::Item(_)));
    records.retain(|record| record.is_finished || correction != Correction::Retitle);
    let mut lines: Vec<(&Record, &Line)> =
        records.iter().flat_map(|record| record.lines.iter().map(move |line| (record, line))).collect();
    lines.retain(|(_, line)| amounts[&line.word].is_certainly_whole());
    if correction == Correction::Split {
        lines.retain(|(record, line)| record.is_finished && line.number > record.lines[0].number);
    }
    if lines.is_empty() {
        return;
    }
    let (record, line) = lines[choice % lines.len()];
    prepare_model(&mut simulation.model.lock(), correction, line);
    let outcome =
        simulation.daemon.call(async |channel| call(Client::new(channel), correction, record, line).await);
    // The line or its audio may have gone since it was chosen.
    if outcome.as_ref().is_err_and(|status| matches!(status.code(), Code::NotFound | Code::OutOfRange))
        || simulation.reply(start, outcome).is_none()
    {
        return;
    }
    if correction == Correction::CorrectLine {
        simulation.model.lock().corrected.push(line.word);
    }
    if correction == Correction::NameVoices {
        let records = checks::export(&simulation.daemon).unwrap();
        let amounts = checks::amounts_in(&records);
        let lines = records.into_iter().flat_map(|record| record.lines);
        let whole_lines = lines.filter(|line| amounts[&line.word].is_certainly_whole());
        simulation
            .model
            .lock()
            .recognised
            .extend(whole_lines.filter_map(|line| Some((line.word, line.recognised_as?))));
    }
}

/// Writes down what the operation may change, even if it fails.
fn prepare_model(model: &mut Model, correction: Correction, line: &Line) {
    match correction {
        Correction::Undo => {
            model.corrected.clear();
            model.recognised.clear();
        }
        // Marking a line again withdraws the voice that it taught.
        Correction::NameSpeaker => model.recognised.clear(),
        Correction::Split => model.split_off.push(line.word),
        _ => {}
    }
}

async fn call(
    mut client: Client,
    correction: Correction,
    record: &Record,
    line: &Line,
) -> Result<(), Status> {
    let (memory_id, number, word) = (record.id.clone(), line.number, line.word);
    match correction {
        Correction::Play => {
            let line_ranges = vec![LineRange { first: Some(number), last: Some(number) }];
            let replies = client.play_audio(PlayAudioRequest { memory_id, line_ranges }).await?.into_inner();
            let replies: Vec<_> = replies.collect::<Result<_, _>>().await?;
            let audio: Vec<u8> = replies.into_iter().flat_map(|reply| reply.audio).collect();
            // On a busy machine, the microphone may put a sample of quiet inside a word.
            let mut played = texts_in(&from_pcm16(&audio));
            played.dedup();
            assert_eq!(played, [word.to_string()], "the audio is not that of its line");
        }
        Correction::Refine => {
            client
                .refine(RefineRequest::default())
                .await?
                .into_inner()
                .collect::<Result<Vec<_>, _>>()
                .await?;
        }
        Correction::CorrectLine => {
            // The word can still be traced, but it is another term than the one that a title may quote.
            client
                .correct_line(CorrectLineRequest {
                    memory_id,
                    line: number,
                    text: format!("{word}q corrected"),
                })
                .await?;
        }
        Correction::CorrectWords => {
            let (misheard, right) = ("again".to_owned(), "anew".to_owned());
            client.correct_words(CorrectWordsRequest { misheard, right, ..Default::default() }).await?;
        }
        Correction::NameSpeaker => {
            let [speaker, name, new_name] = ["others", "Kim", "Lee"].map(String::from);
            client
                .mark_line(MarkLineRequest {
                    memory_id,
                    line: number,
                    speaker,
                    name: name.clone(),
                    teach: false,
                })
                .await?;
            client.rename_person(RenamePersonRequest { name, new_name: new_name.clone() }).await?;
            client.remove_person(RemovePersonRequest { name: new_name }).await?;
        }
        Correction::MarkAsMedia => {
            client
                .edit_memory(EditMemoryRequest { memory_id, media: Some(true), ..Default::default() })
                .await?;
        }
        Correction::Retitle => {
            client.retitle(RetitleRequest { memory_id, title: line.text.clone() }).await?;
        }
        Correction::LearnSpelling => {
            let misheard = line.text.split(' ').next().unwrap().to_owned();
            let request = CorrectWordsRequest {
                right: format!("{misheard}z"),
                misheard,
                learn: true,
                ..Default::default()
            };
            client.correct_words(request).await?;
        }
        Correction::NameVoices => {
            for voice in client.list_people(ListPeopleRequest {}).await?.into_inner().voices {
                let sample = &voice.samples[0].line.as_ref().unwrap().text;
                let name = ["Me", "Ana"][written_in(sample.as_bytes()).first().unwrap().0 % 2].to_owned();
                client.name_voice(NameVoiceRequest { voice: voice.id, name }).await?;
            }
        }
        Correction::Undo => {
            client.undo(UndoRequest::default()).await?;
        }
        Correction::Split => {
            client.split_memory(SplitMemoryRequest { memory_id, line: number }).await?;
        }
    }
    Ok(())
}
