//! The parsers of the settings' values. Each error says what to write instead.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use earmark_core::time::periods::QuietHours;
use earmark_models::{is_language, whisper_sizes};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::sources::Given;
use crate::system::calendars::CalendarSource;
use crate::system::home;

/// What separates the items of a list that is written as text, on a Western or a Chinese keyboard.
pub const COMMAS: [char; 3] = [',', '，', '、'];

/// Which speech model to use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SpeechModel {
    /// The best model for each language.
    Auto,
    Parakeet,
    /// A size of whisper.
    Size(&'static str),
    /// A whisper.cpp file, or a folder in Hugging Face's layout.
    Path(PathBuf),
}

/// What runs whisper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum SpeechEngine {
    #[serde(rename = "onnxruntime")]
    Onnx,
    #[serde(rename = "whisper.cpp")]
    WhisperCpp,
}

pub(super) fn text(given: &Given) -> Result<String> {
    Ok(given.text.clone())
}

/// A list of names. The items of a TOML array are taken whole, because a name may hold a comma.
pub(super) fn names(given: &Given) -> Result<Vec<String>> {
    Ok(match &given.items {
        Some(items) => without_blanks(items.iter().map(String::as_str)),
        None => without_blanks(given.text.split(COMMAS)),
    })
}

fn without_blanks<'a>(items: impl Iterator<Item = &'a str>) -> Vec<String> {
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

pub(super) fn path(given: &Given) -> Result<PathBuf> {
    home::resolve(&given.text, &given.base)
}

pub(super) fn paths(given: &Given) -> Result<Vec<PathBuf>> {
    names(given)?.iter().map(|path| home::resolve(path, &given.base)).collect()
}

pub(super) fn calendars(given: &Given) -> Result<Vec<CalendarSource>> {
    let source = |item: &String| match item.split_once("://") {
        None => Ok(CalendarSource::File(home::resolve(item, &given.base)?)),
        Some(("http" | "https", _)) => Ok(CalendarSource::Address(item.parse()?)),
        Some(("webcal" | "webcals", rest)) => Ok(CalendarSource::Address(format!("https://{rest}").parse()?)),
        Some(_) => {
            bail!("use the path of an .ics file, or an address that begins with https:// or webcal://")
        }
    };
    names(given)?.iter().map(source).collect()
}

pub(super) fn existing_path(given: &Given) -> Result<PathBuf> {
    let path = path(given)?;
    if !path.exists() {
        bail!("there is no such file");
    }
    Ok(path)
}

pub(super) fn switch(given: &Given) -> Result<bool> {
    match given.text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => bail!("use 1 or true, 0 or false"),
    }
}

/// Returns the parser of a whole number in `range`.
pub(super) fn number(range: RangeInclusive<u32>) -> impl Fn(&Given) -> Result<u32> {
    move |given| match given.text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => bail!("use a whole number from {} to {}", range.start(), range.end()),
    }
}

/// One of the names that serde has for an enum. serde's error lists them.
pub(super) fn choice<T: DeserializeOwned>(given: &Given) -> Result<T> {
    Ok(serde_json::from_value(given.text.to_lowercase().into())?)
}

pub(super) fn socket_address(given: &Given) -> Result<SocketAddr> {
    let text = given.text.trim().replace("localhost:", "127.0.0.1:");
    text.parse().map_err(|_| anyhow!("use an address and a port, such as 127.0.0.1:7700"))
}

pub(super) fn time_zone(given: &Given) -> Result<TimeZone> {
    TimeZone::get(&given.text).map_err(|_| anyhow!("there is no such zone; use a name such as Asia/Shanghai"))
}

/// No period holds a comma, so a comma always separates two, even inside one item of an array.
pub(super) fn quiet_hours(given: &Given) -> Result<Vec<QuietHours>> {
    let periods = without_blanks(given.text.split(COMMAS));
    periods
        .iter()
        .map(|period| QuietHours::parse(period).context("write each period like 22:00-07:00"))
        .collect()
}

/// The language codes, or none for any language.
pub(super) fn languages(given: &Given) -> Result<Vec<String>> {
    let text = given.text.trim().to_lowercase();
    if text == "auto" {
        return Ok(Vec::new());
    }
    let mut codes = Vec::new();
    for code in text.split(',').map(str::trim) {
        if !is_language(code) {
            bail!("whisper has no language {code:?}; use auto, a code such as en, or a list such as zh,en");
        }
        codes.push(code.to_owned());
    }
    Ok(codes)
}

pub(super) fn speech_model(given: &Given) -> Result<SpeechModel> {
    match given.text.trim().to_lowercase().as_str() {
        "auto" => return Ok(SpeechModel::Auto),
        "parakeet" => return Ok(SpeechModel::Parakeet),
        _ => {}
    }
    if let Some(size) = whisper_size(&given.text) {
        return Ok(SpeechModel::Size(size));
    }
    match existing_path(given) {
        Ok(path) => Ok(SpeechModel::Path(path)),
        Err(_) => {
            let sizes = whisper_sizes().join(", ");
            bail!(
                "there is no such file, and no such size; use auto, parakeet, or a size of whisper: {sizes}"
            )
        }
    }
}

pub(super) fn speech_model_or_off(given: &Given) -> Result<Option<SpeechModel>> {
    let is_off = given.text.trim().is_empty() || matches!(switch(given), Ok(false));
    if is_off { Ok(None) } else { speech_model(given).map(Some) }
}

/// The whisper size that `name` stands for.
pub fn whisper_size(name: &str) -> Option<&'static str> {
    let full_name = match name {
        "large" => "large-v3",
        "turbo" => "large-v3-turbo",
        other => other,
    };
    whisper_sizes().into_iter().find(|size| *size == full_name)
}
