//! Where a setting's value comes from: a flag, the environment or the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::file;

/// Makes `path` absolute from `base`. A leading `~` is expanded here, as no shell reads a settings file.
pub(super) fn resolve(path: &str, base: &Path) -> Result<PathBuf> {
    let path = match path.strip_prefix("~/") {
        Some(rest) => etcetera::home_dir()?.join(rest),
        None => base.join(path),
    };
    Ok(std::path::absolute(path)?)
}

/// One setting's value as text, with where it was set.
pub(super) struct Given {
    pub text: String,
    origin: String,
    /// What a relative path starts from.
    base: PathBuf,
}

impl Given {
    pub fn text(&self) -> Result<String> {
        Ok(self.text.clone())
    }

    pub fn path(&self) -> Result<PathBuf> {
        resolve(&self.text, &self.base)
    }

    pub fn existing_path(&self) -> Result<PathBuf> {
        Some(self.path()?).filter(|path| path.exists()).context("there is no such file")
    }
}

pub(super) struct Sources(BTreeMap<String, Given>);

impl Sources {
    pub fn gather(file: &Path, flags: &[(&str, Option<&String>)]) -> Result<Self> {
        let mut values = BTreeMap::new();
        for (key, value) in file::read(file)? {
            let origin = format!("{key} in {}", file.display());
            values.insert(key, Given { text: as_text(&value), origin, base: file.with_file_name("") });
        }
        let here = |text: String, origin: String| Given { text, origin, base: PathBuf::from(".") };
        for key in file::keys() {
            let variable = file::variable(key);
            if let Some(text) = std::env::var_os(&variable).filter(|text| !text.is_empty()) {
                let text = text.into_string().map_err(|_| anyhow!("{variable} is not UTF-8 text"))?;
                values.insert(key.to_owned(), here(text, variable));
            }
        }
        for &(key, text) in flags {
            let origin = format!("--{}", key.replace('_', "-"));
            values.extend(text.map(|text| (key.to_owned(), here(text.clone(), origin))));
        }
        Ok(Self(values))
    }

    pub fn read<T>(&self, key: &str, parse: impl FnOnce(&Given) -> Result<T>) -> Result<Option<T>> {
        let parse = |given| parse(given).with_context(|| format!("{} is {:?}", given.origin, given.text));
        self.0.get(key).map(parse).transpose()
    }
}

/// A value as it would be written in the environment, so that each setting has one parser.
fn as_text(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
