//! The user's desktop, through the programs that come with it.

use std::process::{Command, Stdio};

use earmark_core::ports::Notifier;

pub struct Desktop;

impl Notifier for Desktop {
    /// The texts go as arguments, never as part of a script.
    fn notify(&self, title: &str, text: &str) {
        let mut command = if cfg!(target_os = "macos") {
            let mut command = Command::new("osascript");
            let script = [
                "on run argv",
                "display notification (item 2 of argv) with title (item 1 of argv)",
                "end run",
            ];
            command.args(script.into_iter().flat_map(|line| ["-e", line])).args([title, text]);
            command
        } else {
            // Notification servers read markup in the body.
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "\\\\");
            let mut command = Command::new("notify-send");
            command.args(["--app-name=Earmark", "--", title, &text]);
            command
        };
        if !command.stdin(Stdio::null()).output().is_ok_and(|done| done.status.success()) {
            tracing::warn!("cannot show a notification with {}", command.get_program().display());
        }
    }
}
