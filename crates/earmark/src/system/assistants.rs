//! The assistants whose settings Earmark knows how to change.

use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::file_contents::read_text;
use super::program::Invocation;
use super::whole_file::WholeFile;

const SERVER_NAME: &str = "earmark";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Assistant {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Codex,
    #[value(name = "vscode", alias = "vs-code")]
    VsCode,
}

impl Assistant {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::VsCode => "VS Code",
        }
    }

    /// The key under which it lists its MCP servers.
    fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Whether it undoes a change that is made to its settings while it runs.
    pub fn must_be_quit_first(self) -> bool {
        self == Self::ClaudeDesktop
    }

    pub fn settings_file(self) -> Result<PathBuf> {
        let folders = etcetera::base_strategy::choose_native_strategy()?;
        let applications = if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() };
        let named_by =
            |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let home = folders.home_dir();
        Ok(match self {
            Self::ClaudeDesktop => applications.join("Claude/claude_desktop_config.json"),
            Self::ClaudeCode => named_by("CLAUDE_CONFIG_DIR").unwrap_or(home.to_owned()).join(".claude.json"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Codex => named_by("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::VsCode => applications.join("Code/User/mcp.json"),
        })
    }

    /// Whether the user has run this assistant, judged by the files that it creates.
    pub fn is_present(self) -> bool {
        let Ok(file) = self.settings_file() else { return false };
        match self {
            Self::ClaudeCode => file.exists(),
            _ => file.with_file_name("").exists(),
        }
    }

    /// The program that the assistant starts as Earmark, if it is connected.
    pub fn earmark_program(self) -> Option<PathBuf> {
        let text = read_text(&self.settings_file().ok()?).ok()?;
        if self == Self::Codex {
            let settings: DocumentMut = text.parse().ok()?;
            return Some(
                settings.get(self.servers_key())?.get(SERVER_NAME)?.get("command")?.as_str()?.into(),
            );
        }
        let root = CstRootNode::parse(&text, &ParseOptions::default()).ok()?;
        let server = root.object_value()?.object_value(self.servers_key())?.object_value(SERVER_NAME)?;
        let program = server.get("command")?.value()?.as_string_lit()?.decoded_value().ok()?;
        Some(program.into())
    }

    /// What the user would type or paste to connect the assistant by hand.
    pub fn manual_instructions(self, server: &Invocation) -> String {
        if self == Self::ClaudeCode {
            return claude_code_add(server).for_shell();
        }
        self.with_server("", server).unwrap_or_default()
    }

    /// Makes the assistant start `server` as Earmark.
    pub fn connect(self, server: &Invocation) -> Result<()> {
        if self == Self::ClaudeCode {
            // Claude Code rewrites its file while it runs, so only its own command can change that safely.
            if self.earmark_program().is_some() {
                Invocation::new("claude", &["mcp", "remove", "--scope", "user", SERVER_NAME]).run()?;
            }
            return claude_code_add(server).run();
        }
        let file = self.settings_file()?;
        let unchanged = || format!("{} is left as it was", file.display());
        let old_text = read_text(&file).with_context(unchanged)?;
        let new_text = self.with_server(&old_text, server).with_context(unchanged)?;
        WholeFile::save_keeping_a_copy(&file, &new_text).with_context(unchanged)
    }

    /// Edits the settings as text, so that their order, layout, numbers and comments stay as they are.
    fn with_server(self, settings: &str, server: &Invocation) -> Result<String> {
        let key = self.servers_key();
        if self == Self::Codex {
            return with_server_in_toml(settings, key, server);
        }
        let root = CstRootNode::parse(settings, &ParseOptions::default()).context("it is not JSON")?;
        let entry = root
            .object_value_or_create()
            .and_then(|settings| settings.object_value_or_create(key))
            .with_context(|| format!("it is not an object with an object as {key}"))?
            .object_value_or_set(SERVER_NAME);
        if self == Self::VsCode {
            set_property(&entry, "type", CstInputValue::String("stdio".to_owned()));
        }
        let arguments = server.arguments.iter().cloned().map(CstInputValue::String).collect();
        set_property(&entry, "command", CstInputValue::String(server.program.clone()));
        set_property(&entry, "args", CstInputValue::Array(arguments));
        Ok(root.to_string())
    }
}

fn claude_code_add(server: &Invocation) -> Invocation {
    Invocation::new("claude", &["mcp", "add", "--scope", "user", SERVER_NAME, "--"])
        .with_arguments(&server.words())
}

fn with_server_in_toml(settings: &str, key: &str, server: &Invocation) -> Result<String> {
    let mut settings: DocumentMut = settings.parse().context("it is not TOML")?;
    let mut table: &mut dyn TableLike = settings.as_table_mut();
    for name in [key, SERVER_NAME] {
        let mut new = Table::new();
        new.set_implicit(true);
        let item = table.entry(name).or_insert(Item::Table(new));
        table = item.as_table_like_mut().with_context(|| format!("its {name} is not a table"))?;
    }
    table.insert("command", toml_edit::value(&server.program));
    table.insert("args", toml_edit::value(toml_edit::Array::from_iter(&server.arguments)));
    Ok(settings.to_string())
}

fn set_property(object: &CstObject, name: &str, value: CstInputValue) {
    if let Some(property) = object.get(name) {
        property.set_value(value);
    } else {
        object.append(name, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_earmark_keeps_the_other_settings_as_they_were_written() {
        let server = Invocation::new("/bin/earmark", &["mcp"]);
        let with_server = |settings: &str, server| Assistant::Cursor.with_server(settings, server);
        let theirs = "{\n  // mine\n  \"scale\": 1.10";
        let edited = with_server(&format!("{theirs}\n}}\n"), &server).unwrap();
        assert!(edited.starts_with(theirs) && edited.contains("\"command\": \"/bin/earmark\""), "{edited}");
        assert_eq!(with_server(&edited, &server).unwrap(), edited);
        assert!(with_server("[]", &server).is_err());
    }

    #[test]
    fn codex_and_vs_code_get_their_own_layouts() {
        let server = Invocation::new("/bin/earmark", &["mcp"]);
        let theirs = "# mine\nmodel = 'o3'\n\n[mcp_servers.other]\ncommand = 'x'\n";
        let edited = Assistant::Codex.with_server(theirs, &server).unwrap();
        assert_eq!(
            edited,
            format!("{theirs}\n[mcp_servers.earmark]\ncommand = \"/bin/earmark\"\nargs = [\"mcp\"]\n")
        );
        assert_eq!(Assistant::Codex.with_server(&edited, &server).unwrap(), edited);
        assert!(Assistant::Codex.with_server("mcp_servers = 1", &server).is_err());

        let settings: serde_json::Value =
            serde_json::from_str(&Assistant::VsCode.manual_instructions(&server)).unwrap();
        assert_eq!(settings["servers"]["earmark"]["type"], "stdio");
    }
}
