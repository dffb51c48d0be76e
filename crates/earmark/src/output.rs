//! How a command gives its result: as text for people, or as JSON.

use anyhow::Result;
use serde::Serialize;

use crate::cli::Names;
use crate::errors;
use crate::terminal::{self, Row};

pub struct Output {
    as_json: bool,
    names: Names,
}

impl Output {
    pub fn new(as_json: bool, names: Names) -> Self {
        Self { as_json, names }
    }

    /// For the steps of `earmark setup`, which is a dialogue and never prints JSON.
    pub fn for_people() -> Self {
        Self::new(false, Names::default())
    }

    pub fn is_json(&self) -> bool {
        self.as_json
    }

    /// Prints `data` as JSON if that was asked for, and otherwise `rows`.
    pub fn print(&self, data: &impl Serialize, rows: impl IntoIterator<Item = impl Into<Row>>) -> Result<()> {
        if self.as_json {
            terminal::write_json(&serde_json::to_string(data)?)?;
        } else {
            terminal::write_rows(rows)?;
        }
        Ok(())
    }

    /// Prints a tool's reply. A terminal gets `rows`, and a pipe gets the `text` that an assistant would get.
    pub fn print_tool_reply(&self, reply: &impl Serialize, text: &str, rows: Vec<Row>) -> Result<()> {
        if terminal::is_interactive() { self.print(reply, rows) } else { self.print(reply, text.split('\n')) }
    }

    /// Shows the daemon's warnings on standard error.
    pub fn warn(&self, warnings: &[String]) {
        for warning in warnings {
            tracing::warn!("{warning}");
        }
    }

    pub fn describe(&self, error: &anyhow::Error) -> String {
        errors::describe(error, &self.names)
    }

    pub fn report(&self, error: &anyhow::Error) {
        terminal::write_error(&format!("earmark: {}", self.describe(error)));
    }
}
