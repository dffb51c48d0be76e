//! `earmark enroll`.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use earmark_api::{EnrollRequest, EnrollResponse};
use earmark_audio::AudioFile;
use earmark_core::audio::{SAMPLE_RATE, level_db, to_pcm16};
use earmark_core::ports::AudioSource;
use earmark_daemon::Home;
use earmark_devices::{Choice, Input};

use crate::cli::Enroll;
use crate::connection::{conclude, connect_or_start, upload};
use crate::output::{self, Output};
use crate::settings::Settings;

/// The meter runs from this many decibels below full scale.
const METER_RANGE_DB: f32 = 60.0;
const PLAIN_METER_WIDTH: f32 = 30.0;
/// How much longer than asked the microphone may take before it counts as dead.
const GRACE: Duration = Duration::from_secs(5);

type Audio = Box<dyn Iterator<Item = Result<Vec<f32>>> + Send>;

pub async fn enroll(home: Home, options: Enroll, output: Output) -> Result<()> {
    let audio: Audio = if options.files.is_empty() {
        let settings = Settings::load(&home, &[("device", options.device.as_ref())])?;
        let pieces = tokio::task::block_in_place(|| record(settings.microphone, options.seconds))?;
        Box::new(pieces.into_iter().map(Ok))
    } else {
        let files = options.files.iter().map(|path| AudioFile::open(path)).collect::<Result<Vec<_>, _>>()?;
        Box::new(files.into_iter().flatten().map(|piece| Ok(piece?)))
    };

    let mut daemon = connect_or_start(&home).await?;
    let (name, replace) = (options.name.clone().unwrap_or_default(), options.replace);
    let pieces = audio.map(|piece| Ok(to_pcm16(&piece?)));
    let (messages, reading) =
        upload(pieces, move |audio, last| EnrollRequest { audio, last, name: name.clone(), replace });
    let reply = conclude(daemon.client.enroll(messages).await, reading).await?;
    output.print(reply.get_ref(), |reply| describe(reply, options.name.as_deref()))
}

fn describe(reply: &EnrollResponse, name: Option<&str>) -> String {
    let whose = name.map_or_else(|| "your".to_owned(), |name| format!("{}'s", name.trim()));
    let past = super::speakers::remarked(reply.lines_remarked);
    let text = format!("Enrolled {whose} voice from {:.0} s of speech.{past}", reply.speech_seconds);
    reply.advice.iter().fold(text, |text, advice| format!("{text}\nNote: {advice}."))
}

fn record(choice: Choice, seconds: u16) -> Result<Vec<Vec<f32>>> {
    let mut microphone = Input::open(choice)?;
    tracing::info!(
        "Recording from \"{}\" for {seconds} s. Talk as you usually do, with nobody else speaking.",
        microphone.name()
    );
    let meter = output::bar(METER_RANGE_DB as u64, "level [{bar:30}] {msg}");
    let deadline = Instant::now() + Duration::from_secs(seconds.into()) + GRACE;
    let (mut pieces, mut recorded) = (Vec::new(), 0);
    while recorded < usize::from(seconds) * SAMPLE_RATE {
        if Instant::now() > deadline {
            bail!("nothing was enrolled: \"{}\" delivers no audio", microphone.name());
        }
        let samples = microphone.read()?.samples;
        if samples.is_empty() {
            continue;
        }
        let second = recorded / SAMPLE_RATE;
        recorded += samples.len();
        let level = level_db(&samples);
        let height = (level + METER_RANGE_DB).max(0.0);
        let reading = format!("{level:4.0} dB, {} s left", usize::from(seconds) - second);
        if meter.is_hidden() && recorded / SAMPLE_RATE > second {
            tracing::info!(
                "level [{:<30}] {reading}",
                "#".repeat((height / METER_RANGE_DB * PLAIN_METER_WIDTH) as usize)
            );
        }
        meter.set_position(height as u64);
        meter.set_message(reading);
        pieces.push(samples);
    }
    Ok(pieces)
}
