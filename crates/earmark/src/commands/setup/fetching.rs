//! The step of `earmark setup` that asks which languages are spoken, and fetches the models that they need.

use anyhow::{Result, bail};
use earmark_core::text::quoted;
use earmark_daemon::Home;
use earmark_models::{Listing, is_language};
use indicatif::DecimalBytes;

use crate::commands::models;
use crate::daemon::models::ModelLoader;
use crate::output::Output;
use crate::settings::{self, Settings};
use crate::terminal::{ask, confirm, say};

pub(super) fn choose_and_fetch_models(home: &Home) -> Result<()> {
    if Settings::load(home)?.language.is_empty() {
        choose_languages(home)?;
    }
    let settings = Settings::load(home)?;
    let loader = ModelLoader::new(&settings);
    say(format!("Speech is heard by {}.", loader.speech_name(&settings.asr_model)))?;
    let mut missing = loader.needed();
    missing.retain(|model| model.bytes.is_none());
    if missing.is_empty() {
        return say("All models are here.");
    }
    let titles: Vec<&str> = missing.iter().map(|model| model.title.as_str()).collect();
    let total = |bytes_of: fn(&Listing) -> u64| DecimalBytes(missing.iter().map(bytes_of).sum());
    say(format!(
        "Missing: {}. The download is about {}, of which {} stay on the disk.",
        titles.join(", "),
        total(|model| model.size.download_bytes()),
        total(|model| model.size.disk_bytes()),
    ))?;
    if !confirm("Fetch these now?")? {
        return say("They will be fetched when they are first needed.");
    }
    models::fetch(&loader.folder, &missing, &Output::for_people())
}

fn choose_languages(home: &Home) -> Result<()> {
    let answer = ask("Which languages are spoken? Type codes, such as en or zh,en, or press Enter for any:")?;
    let lower_case = answer.to_lowercase();
    let codes: Vec<&str> = lower_case.split([',', '，', '、', ' ']).filter(|code| !code.is_empty()).collect();
    if codes.is_empty() || codes == ["auto"] {
        return Ok(());
    }
    if let Some(unknown) = codes.iter().find(|code| !is_language(code)) {
        bail!("{} is not the code of a language; use codes such as en, de, zh or ko", quoted(unknown));
    }
    Ok(settings::file::set(home, "language", codes.join(","))?)
}
