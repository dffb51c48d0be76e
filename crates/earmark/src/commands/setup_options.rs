//! The steps of `earmark setup` that offer what is off by default. Each says first what it costs in privacy.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use earmark_core::ports::LanguageModel;
use earmark_core::text::quoted;
use earmark_daemon::Home;
use earmark_models::Endpoint;

use crate::settings::{self, MAX_DAYS, Settings};
use crate::terminal::{self, ask, confirm, say};

/// A week is long enough to notice a mistake and to check it.
const USUAL_KEEP_AUDIO_DAYS: u32 = 7;
/// Ollama's address, which is the commonest local endpoint.
const USUAL_ENDPOINT: &str = "http://localhost:11434/v1";

pub(super) fn choose_kept_audio(home: &Home, is_running: bool) -> Result<()> {
    let days = Settings::load(home)?.keep_audio_days;
    if days > 0 {
        return say(format!("Audio is kept, with keep_audio_days = {days}."));
    }
    terminal::write_rows([
        "Earmark can keep the audio of speech, so that you can play a line to check it.",
        "That takes up to 12 MB of disk for each hour of speech, and it holds other people's voices too.",
    ])?;
    let answer =
        ask(&format!("Keep audio? Type y for {USUAL_KEEP_AUDIO_DAYS} days, or a number of days. [y/N]"))?;
    let days = match answer.to_lowercase().as_str() {
        "" | "n" | "no" | "0" => return say("No audio is kept."),
        "y" | "yes" => USUAL_KEEP_AUDIO_DAYS,
        number => match number.parse() {
            Ok(days @ 1..=MAX_DAYS) => days,
            _ => bail!("{} is not a number of days from 1 to {MAX_DAYS}", quoted(&answer)),
        },
    };
    settings::file::set(home, "keep_audio_days", days)?;
    say(format!("Audio is kept, with keep_audio_days = {days}.{}", restart_advice(is_running)))
}

pub(super) fn choose_language_model(home: &Home, is_running: bool) -> Result<()> {
    if let Some(endpoint) = &Settings::load(home)?.summary_endpoint {
        return say(format!("Transcripts are sent to {}.", endpoint.destination()));
    }
    terminal::write_rows([
        "A language model can read each conversation, and so tell what has changed and which promises were kept.",
        "Your assistant can do that too, with its prompt \"catch up\". A model of 3 billion parameters is too small.",
        "Your transcripts then leave Earmark's process, the past ones too. They go to the address that you give,",
        "and so they leave this computer unless the model runs here, as it can with Ollama or llama.cpp.",
    ])?;
    let answer = ask(&format!("Use one? Type y for {USUAL_ENDPOINT}, or another address. [y/N]"))?;
    let url = match answer.to_lowercase().as_str() {
        "" | "n" | "no" => return say("No transcript is sent anywhere."),
        "y" | "yes" => USUAL_ENDPOINT,
        _ => &answer,
    };
    Endpoint::check_address(url).map_err(|fault| anyhow!("{} is not an address; {fault}", quoted(url)))?;
    let model = ask("Type the model's name, as that server lists it:")?;
    if model.is_empty() {
        return say("No model was named, so no transcript is sent anywhere.");
    }
    let endpoint = Endpoint::new(url, model.clone(), None, Duration::ZERO)?;
    say(format!("Transcripts will be sent to {}.", endpoint.destination()))?;
    if !endpoint.is_local() && !confirm("Go on?")? {
        return say("No transcript is sent anywhere.");
    }
    // The address turns the sending on, so it is written last.
    settings::file::set(home, "summary_model", model)?;
    settings::file::set(home, "summary_url", url)?;
    say(format!(
        "Done. If the server needs a key, set summary_key in config.toml.{}",
        restart_advice(is_running)
    ))
}

fn restart_advice(is_running: bool) -> &'static str {
    if is_running { " Restart the daemon to begin." } else { "" }
}
