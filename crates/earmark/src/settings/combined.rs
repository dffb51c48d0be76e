//! The settings as a whole: loading them, the rules between them, and the forms that other crates take.

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use earmark_core::time::{DAY, MINUTE, Millis, SECOND};
use earmark_daemon::{Home, Integrations, Policy};
use earmark_devices::Choice;
use earmark_models::Endpoint;

use super::file;
use super::list::{Values, keys};
use super::sources::{Flag, Sources, environment};
use crate::system::clock::{SystemClock, system_zone};
use crate::system::file_contents::read_text;

const BYTES_PER_MEGABYTE: u64 = 1_000_000;

/// Checked settings. Each one is a field with the name of its key.
#[derive(Clone)]
pub struct Settings {
    values: Values,
    /// The endpoint that the `summary_` settings describe together.
    pub summary_endpoint: Option<Endpoint>,
}

impl Deref for Settings {
    type Target = Values;

    fn deref(&self) -> &Values {
        &self.values
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        Self::load_with_flags(home, &[])
    }

    pub fn load_with_flags(home: &Home, flags: &[Flag]) -> Result<Self> {
        let file = file::path(home);
        let text = read_text(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let sources = Sources::new(&file, &text, environment(&keys())?, flags, &keys())?;
        let settings = Self::from_sources(&sources)?;
        if settings.timezone.is_none() {
            check_zone_variable()?;
        }
        Ok(settings)
    }

    fn from_sources(sources: &Sources) -> Result<Self> {
        let values = Values::read(sources)?;
        if values.tls_cert.is_some() != values.tls_key.is_some() {
            bail!("tls_cert and tls_key go together; set both");
        }
        if values.refine_model.is_some() && values.keep_audio_days == 0 {
            bail!(
                "{}: the second pass needs kept audio; set keep_audio_days to 1 or more, or refine_model to \"off\"",
                sources.describe("refine_model")
            );
        }
        let summary_endpoint = summary_endpoint(&values).with_context(|| sources.describe("summary_url"))?;
        Ok(Self { values, summary_endpoint })
    }

    pub fn clock(&self) -> SystemClock {
        SystemClock { chosen_zone: self.timezone.clone() }
    }

    pub fn microphone(&self) -> Choice {
        match &self.device {
            Some(only_device) => Choice::Microphone(vec![only_device.clone()]),
            None => Choice::Microphone(self.preferred_devices.clone().unwrap_or_default()),
        }
    }

    pub fn integrations(&self, home: &Home) -> Integrations {
        Integrations {
            import_folders: self.import_folders.clone().unwrap_or_default(),
            notes_folder: self.notes_folder.clone(),
            calendars: self
                .calendars
                .iter()
                .flatten()
                .map(|each| each.for_daemon(home, self.offline))
                .collect(),
            pause_words: self.calendar_pause_words.clone().unwrap_or_default(),
            ..Integrations::default()
        }
    }

    pub fn tls_files(&self) -> Option<(&Path, &Path)> {
        self.tls_cert.as_deref().zip(self.tls_key.as_deref())
    }

    pub fn policy(&self) -> Policy {
        Policy {
            gap: Millis::from(self.gap_seconds) * SECOND,
            backlog_cap: Millis::from(self.backlog_minutes) * MINUTE,
            reserve_bytes: u64::from(self.min_free_mb) * BYTES_PER_MEGABYTE,
            quiet_hours: self.quiet_hours.clone().unwrap_or_default(),
            retention: self.retention_days.map(|days| Millis::from(days) * DAY),
            keep_audio: Millis::from(self.keep_audio_days) * DAY,
        }
    }
}

fn summary_endpoint(values: &Values) -> Result<Option<Endpoint>> {
    let Some(url) = &values.summary_url else { return Ok(None) };
    let model = values.summary_model.clone().unwrap_or_default();
    let timeout = Duration::from_secs(values.summary_timeout_seconds.into());
    Ok(Some(
        Endpoint::new(url, model, values.summary_key.clone(), timeout)?
            .with_context_tokens(values.summary_context_tokens.map(|tokens| tokens as usize)),
    ))
}

/// A `TZ` that names no zone would silently put every time in UTC.
fn check_zone_variable() -> Result<()> {
    let name = std::env::var("TZ").unwrap_or_default();
    if !name.is_empty() && system_zone().is_none() {
        bail!("TZ is {name:?}: there is no such zone; use a name such as Asia/Shanghai");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::list::SECTIONS;
    use crate::settings::parse::SpeechModel;
    use crate::settings::template;

    fn load(file: &str, environment: &[(&str, &str)], flags: &[Flag]) -> Result<Settings> {
        let variables = environment.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let environment = config::Environment::default().source(Some(variables));
        let path = Path::new("/earmark/config.toml");
        Settings::from_sources(&Sources::new(path, file, environment, flags, &keys())?)
    }

    fn error_of(file: &str, environment: &[(&str, &str)]) -> String {
        format!("{:#}", load(file, environment, &[]).err().unwrap())
    }

    #[test]
    fn the_template_sets_nothing_and_the_defaults_are_the_released_ones() {
        let settings = load(&template::render(SECTIONS), &[], &[]).unwrap();
        let policy = settings.policy();
        assert_eq!((policy.gap, policy.backlog_cap), (180 * SECOND, 480 * MINUTE));
        assert_eq!((policy.reserve_bytes, policy.retention), (200_000_000, None));
        assert_eq!(settings.asr_model, SpeechModel::Auto);
        assert_eq!(settings.models, Path::new("/earmark/models"));
        assert_eq!(settings.microphone(), Choice::Microphone(Vec::new()));
        assert!(
            settings.language.is_empty() && settings.summary_endpoint.is_none() && !settings.system_audio
        );
    }

    #[test]
    fn the_template_shows_every_setting_with_a_value_that_can_be_used() {
        let template = template::render(SECTIONS);
        let mut shown = String::new();
        for key in keys() {
            let line = template.lines().find(|line| line.starts_with(&format!("# {key} = "))).unwrap();
            let must_name_a_real_file = matches!(key, "onnxruntime" | "voiceprint_model");
            if !must_name_a_real_file {
                shown += &format!("{}\n", line.trim_start_matches("# "));
            }
        }
        let settings = load(&shown, &[], &[]).unwrap();
        assert_eq!(settings.policy().retention, Some(90 * DAY));
        assert!(settings.summary_endpoint.is_some());
    }

    #[test]
    fn a_flag_wins_over_the_environment_and_that_over_the_file() {
        let model = |variable, flag| {
            let flags = [Flag { key: "asr_model", value: flag }];
            load("asr_model = 'medium'", &[("EARMARK_ASR_MODEL", variable)], &flags)
                .unwrap()
                .asr_model
                .clone()
        };
        assert_eq!(model("base", Some("turbo")), SpeechModel::Size("large-v3-turbo"));
        assert_eq!(model("base", None), SpeechModel::Size("base"));
        assert_eq!(model("", None), SpeechModel::Size("medium"));
    }

    #[test]
    fn an_item_of_an_array_keeps_its_commas_and_a_text_is_split_at_them() {
        let file = "preferred_devices = ['USB Audio, Headset', ' ']\nvocabulary = ['Smith, Jones', '甲、乙']";
        let settings = load(file, &[], &[]).unwrap();
        assert_eq!(settings.microphone(), Choice::Microphone(vec!["USB Audio, Headset".to_owned()]));
        assert_eq!(settings.vocabulary.as_deref().unwrap(), ["Smith, Jones", "甲、乙"]);

        let settings = load("language = ['zh,en']", &[("EARMARK_VOCABULARY", "Kim，Lee, Bo")], &[]).unwrap();
        assert_eq!(settings.vocabulary.as_deref().unwrap(), ["Kim", "Lee", "Bo"]);
        assert_eq!(settings.language, ["zh", "en"]);
    }

    #[test]
    fn a_variable_is_taken_as_it_is_written_and_its_path_starts_from_the_current_folder() {
        let variables = [("EARMARK_SUMMARY_KEY", "0012"), ("EARMARK_MODELS", "mine"), ("EARMARK_HOME", "x")];
        let settings = load("", &variables, &[]).unwrap();
        assert_eq!(settings.summary_key.as_deref(), Some("0012"));
        assert_eq!(settings.models, std::env::current_dir().unwrap().join("mine"));
    }

    #[test]
    fn an_error_says_where_the_value_was_set_and_what_to_write() {
        assert_eq!(
            error_of("gap_seconds = 0", &[]),
            "gap_seconds in /earmark/config.toml is \"0\": use a whole number from 1 to 86400"
        );
        assert!(error_of("", &[("EARMARK_SUMMARY_URL", "ftp://x")]).starts_with("EARMARK_SUMMARY_URL is"));
        assert!(error_of("tls_key = 'k'", &[]).ends_with("set both"));
        assert!(error_of("gap_second = 1", &[]).ends_with("did you mean gap_seconds?"));
        assert!(error_of("zzz = 1", &[]).ends_with(&keys().join(", ")));
    }
}
