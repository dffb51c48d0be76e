//! Checks that an assistant is connected, and that the program which it starts still exists.

use super::check::Check;
use crate::system::assistants::Assistant;

const INSTALL: &str = "run `earmark mcp install` with claude-desktop, claude-code, cursor, codex or vscode";

pub fn check_assistants() -> Vec<Check> {
    let mut checks = Vec::new();
    for assistant in Assistant::all() {
        let Some(program) = assistant.earmark_program() else { continue };
        let finding = format!("{} starts {}", assistant.title(), program.display());
        // A relative name is looked up on the assistant's own PATH, which is not known here.
        if program.is_relative() || program.exists() {
            checks.push(Check::ok("assistant", finding));
        } else {
            checks.push(Check::failed("assistant", finding + ", which is gone", INSTALL));
        }
    }
    if checks.is_empty() {
        checks.push(Check::warning("assistant", "none that Earmark knows is connected", INSTALL));
    }
    checks
}
