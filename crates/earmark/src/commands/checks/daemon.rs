//! Checks what the daemon says about itself, its data and the user's voice.

use std::path::Path;

use earmark_api::GetStatusResponse;
use earmark_core::text::counted;
use indicatif::HumanBytes;

use super::check::Check;
use super::microphone::UNMUTE;
use crate::views::status::integrations;

/// Unless `is_running`, the status came from a daemon that was started only to answer this.
pub fn check_status(status: &GetStatusResponse, is_running: bool) -> Vec<Check> {
    let mut checks = vec![check_capture(status, is_running)];
    for problem in &status.problems {
        checks.push(Check::failed("data", problem, "remove the cause, and check with `earmark status`"));
    }
    if status.problems.is_empty() {
        let memories = counted(status.finished_memories as usize, "memory", "memories");
        checks.push(Check::ok("data", format!("{memories}, {} free", HumanBytes(status.disk_free_bytes))));
    }
    for (label, value) in integrations(status) {
        checks.push(Check::ok(label, value));
    }
    for folder in status.import_folders.iter().filter(|folder| !Path::new(folder).is_dir()) {
        checks.push(Check::failed(
            "imports from",
            format!("{folder} is no folder"),
            "create it, or correct import_folders",
        ));
    }
    if status.enrolled {
        checks.push(Check::ok("voice", "yours is enrolled"));
    } else {
        checks.push(Check::warning(
            "voice",
            "yours is not enrolled, so no line reads Me",
            "run `earmark enroll`",
        ));
    }
    checks
}

fn check_capture(status: &GetStatusResponse, is_running: bool) -> Check {
    if !is_running {
        return Check::warning(
            "daemon",
            "it is not running",
            "run `earmark run`, or `earmark service install`",
        );
    }
    let finding = format!("{}: {}", status.capture, status.capture_detail);
    match status.capture.as_str() {
        "silent" => Check::failed("daemon", finding, UNMUTE),
        "unavailable" => {
            Check::failed("daemon", finding, "see the checks of the microphone and the data below")
        }
        "off" => {
            Check::warning("daemon", "it is running, but without a microphone", "run it without --no-mic")
        }
        "paused" => Check::warning("daemon", finding, "run `earmark resume`"),
        _ => Check::ok("daemon", finding),
    }
}
