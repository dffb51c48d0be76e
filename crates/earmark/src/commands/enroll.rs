//! `earmark enroll`.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail};
use earmark_api::{EnrollRequest, EnrollResponse};
use earmark_audio::AudioFile;
use earmark_core::speech::audio::{SAMPLE_RATE, to_pcm16};
use earmark_core::text::without_controls;
use earmark_daemon::Home;
use tokio::task::block_in_place;

use super::microphone::record_with_meter;
use super::voices::with_lines_remarked;
use crate::cli::voices::Enroll;
use crate::daemon::connection::connect_or_start;
use crate::daemon::upload::upload;
use crate::output::Output;
use crate::settings::{Flag, Settings};
use crate::terminal::confirm;

/// Audio as 16-bit samples, a chunk at a time.
type Chunks = Box<dyn Iterator<Item = Result<Vec<u8>>> + Send>;

pub async fn enroll(home: &Home, options: Enroll, output: &Output) -> Result<()> {
    let recorded = if options.files.is_empty() { from_microphone(home, &options)? } else { Vec::new() };
    let name = options.name.as_deref().map(str::trim);
    let send = async |only_if_alike: bool| -> Result<EnrollResponse> {
        let audio = recorded.clone().into_iter().map(Ok).chain(from_files(&options)?);
        let (name, replace) = (name.unwrap_or_default().to_owned(), options.replace);
        let message =
            move |audio, last| EnrollRequest { audio, last, name: name.clone(), replace, only_if_alike };
        let mut daemon = connect_or_start(home).await?;
        Ok(upload(audio, message, async |messages| daemon.client.enroll(messages).await).await?.into_inner())
    };
    let whose = name.map_or_else(|| "your".to_owned(), |name| format!("{name}'s"));

    // A script that passes --replace has already said that the earlier enrolments are wrong.
    let is_decided = options.yes || (options.replace && !std::io::stdin().is_terminal());
    let mut reply = send(!is_decided).await?;
    if reply.unlike {
        let question = format!("This does not sound like {whose} earlier enrolments. Enrol it anyway?");
        if !block_in_place(|| confirm(&without_controls(&question)))? {
            bail!("nothing was enrolled; answer y, or pass --yes");
        }
        reply = send(false).await?;
    }

    let enrolled = format!("Enrolled {whose} voice from {:.0} s of speech.", reply.speech_seconds);
    let mut rows = vec![with_lines_remarked(enrolled, reply.lines_remarked)];
    rows.extend(reply.advice.iter().map(|advice| format!("Advice: {advice}.")));
    if reply.enrolments > 1 {
        rows.push(format!(
            "This is enrolment {}. `earmark profiles remove --help` shows how to undo it.",
            reply.enrolments
        ));
    }
    output.print(&reply, rows)
}

/// Returns the audio as 16-bit samples, in chunks of a second.
fn from_microphone(home: &Home, options: &Enroll) -> Result<Vec<Vec<u8>>> {
    let settings =
        Settings::load_with_flags(home, &[Flag { key: "device", value: options.device.as_deref() }])?;
    let audio = block_in_place(|| record_with_meter(settings.microphone(), options.seconds))
        .context("nothing was enrolled")?;
    Ok(audio.chunks(SAMPLE_RATE).map(to_pcm16).collect())
}

/// Opens every file first, so that a bad one is found before anything is sent.
fn from_files(options: &Enroll) -> Result<Chunks> {
    let files = options.files.iter().map(|path| AudioFile::open(path)).collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(files.into_iter().flatten().map(|samples| Ok(to_pcm16(&samples?)))))
}
