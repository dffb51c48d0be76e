//! Finds the value that wins for each setting: a flag's, the environment's or the file's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use config::{Config, Environment, File, FileFormat, Map, Source, Value, ValueKind};

const VARIABLE_PREFIX: &str = "EARMARK";
/// An unknown key that is this similar to a known one (Jaro-Winkler, 0 to 1) is probably a typo of it.
const TYPO_SIMILARITY: f64 = 0.8;

/// A flag that stands for the setting `key`. It has no value if the user did not give it.
pub struct Flag<'a> {
    pub key: &'static str,
    pub value: Option<&'a str>,
}

pub fn variable_name(key: &str) -> String {
    format!("{VARIABLE_PREFIX}_{}", key.to_uppercase())
}

/// The variables of the settings. Others, such as `EARMARK_HOME`, may hold a path that is not text.
pub(super) fn environment(keys: &[&str]) -> Result<Environment> {
    let mut variables = Map::new();
    for name in keys.iter().map(|key| variable_name(key)) {
        if let Some(value) = std::env::var_os(&name) {
            let text = value.into_string().map_err(|_| anyhow!("{name} is not UTF-8 text"))?;
            variables.insert(name, text);
        }
    }
    Ok(Environment::default().source(Some(variables)))
}

/// One setting's value as the user gave it, before it is parsed.
pub(super) struct Given {
    /// The value as it would be written in the environment, so that each setting needs only one parser.
    pub text: String,
    /// The items, if the value was a TOML array. Unlike `text`, they keep the commas inside them.
    pub items: Option<Vec<String>>,
    /// The folder that a relative path starts from.
    pub base: PathBuf,
}

pub(super) struct Sources {
    file: PathBuf,
    /// A value from the file has no origin, and one from a flag has that flag.
    values: Map<String, Value>,
}

impl Sources {
    /// `text` is the contents of `file`, which may set only the `keys`. An empty variable counts as not set.
    pub fn new(
        file: &Path,
        text: &str,
        environment: Environment,
        flags: &[Flag],
        keys: &[&str],
    ) -> Result<Self> {
        let from_file = File::from_str(text, FileFormat::Toml);
        for key in from_file.collect().with_context(|| format!("cannot read {}", file.display()))?.keys() {
            if !keys.contains(&key.as_str()) {
                bail!("{} has no setting called {key}; {}", file.display(), advice_on_unknown(key, keys));
            }
        }
        let environment = environment.prefix(VARIABLE_PREFIX).ignore_empty(true);
        let mut layers = Config::builder().add_source(from_file).add_source(environment);
        for Flag { key, value } in flags {
            let flag = format!("--{}", key.replace('_', "-"));
            layers = layers.set_override_option(key, value.map(|value| Value::new(Some(&flag), value)))?;
        }
        Ok(Self { file: file.to_owned(), values: layers.build()?.collect()? })
    }

    /// Parses the setting, if the user gave it. An error says where it was set, and to what.
    pub fn read<T>(&self, key: &str, parse: impl FnOnce(&Given) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = self.values.get(key) else { return Ok(None) };
        Ok(Some(parse(&self.given(value)).with_context(|| self.describe(key))?))
    }

    /// Like `read`, but a setting that was not given is parsed as if the file had `default_toml` for it.
    pub fn read_or_default<T>(
        &self,
        key: &str,
        default_toml: &str,
        parse: impl Fn(&Given) -> Result<T>,
    ) -> Result<T> {
        match self.read(key, &parse)? {
            Some(value) => Ok(value),
            None => parse(&self.given(&default_toml.parse::<toml::Value>()?.try_into()?)),
        }
    }

    /// Where a setting was set and to what, for the start of an error.
    pub fn describe(&self, key: &str) -> String {
        let Some(value) = self.values.get(key) else { return format!("{key} is not set") };
        let origin = match value.origin() {
            None => format!("{key} in {}", self.file.display()),
            Some(flag) if flag.starts_with("--") => flag.to_owned(),
            Some(_) => variable_name(key),
        };
        format!("{origin} is {:?}", as_text(value))
    }

    fn given(&self, value: &Value) -> Given {
        Given {
            text: as_text(value),
            items: value.clone().into_array().ok().map(|items| items.iter().map(as_text).collect()),
            base: if value.origin().is_none() { self.file.with_file_name("") } else { PathBuf::from(".") },
        }
    }
}

fn as_text(value: &Value) -> String {
    match &value.kind {
        ValueKind::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn advice_on_unknown(unknown: &str, keys: &[&str]) -> String {
    let similarity = |key: &str| strsim::jaro_winkler(key, &unknown.to_lowercase());
    match keys.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
        Some(nearest) if similarity(nearest) >= TYPO_SIMILARITY => format!("did you mean {nearest}?"),
        _ => format!("the settings are {}", keys.join(", ")),
    }
}
