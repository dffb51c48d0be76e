//! `earmark models`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use earmark_daemon::Home;
use earmark_models::{ModelFolder, whisper_sizes};

use crate::cli::WrongUsage;
use crate::output::{self, Output};
use crate::settings::{Settings, SpeechModel, whisper_size};
use crate::wiring;

const OTHER_MODELS: [&str; 4] = ["runtime", "vad", "voiceprint", "text"];

pub fn fetch(home: Home, names: &[String], output: Output) -> Result<()> {
    if let Some(name) =
        names.iter().find(|name| !OTHER_MODELS.contains(&name.as_str()) && whisper_size(name).is_none())
    {
        let known = [&OTHER_MODELS[..], &whisper_sizes()].concat().join(", ");
        bail!(WrongUsage(format!("no model is called {name:?}; the models are {known}")));
    }
    let settings = Settings::load(&home, &[])?;
    let folder = wiring::model_folder(&settings);
    let names = if names.is_empty() { needed(&settings) } else { names.iter().map(String::as_str).collect() };

    let mut failed = Vec::new();
    for name in names {
        match fetch_one(&folder, name) {
            Ok(path) => output
                .print(&serde_json::json!({"name": name, "path": path}), |_| path.display().to_string())?,
            Err(error) => {
                output::report(&error);
                failed.push(name);
            }
        }
    }
    if !failed.is_empty() {
        bail!("could not fetch {}", failed.join(", "));
    }
    Ok(())
}

fn needed(settings: &Settings) -> Vec<&str> {
    let speech = match &settings.asr_model {
        SpeechModel::Size(size) => Some(size.as_str()),
        SpeechModel::Path(_) => None,
    };
    let runtime = settings.onnxruntime.is_none().then_some("runtime");
    let voiceprint = settings.voiceprint_model.is_none().then_some("voiceprint");
    [runtime, Some("vad"), voiceprint, Some("text"), speech, wiring::pending_size(settings)]
        .into_iter()
        .flatten()
        .collect()
}

fn fetch_one(folder: &ModelFolder, name: &str) -> Result<PathBuf> {
    Ok(match name {
        "runtime" => folder.runtime(),
        "vad" => folder.vad(),
        "voiceprint" => folder.voiceprint(),
        "text" => folder.text().map(|(weights, _)| weights),
        size => folder.whisper(whisper_size(size).unwrap_or(size)),
    }?)
}
