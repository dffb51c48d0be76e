//! The daemon's status, as a table of two columns.

use earmark_api::{GetStatusResponse, ModelStatus};
use earmark_core::text::counted;
use indicatif::HumanBytes;

use crate::terminal::Row;

pub fn status(status: &GetStatusResponse) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |label: &str, value: &str| rows.push(Row::from(format!("{label:<12} {value}")));
    add("capture", &format!("{}: {}", status.capture, status.capture_detail));
    if let Some(level) = status.input_level_db {
        add("input level", &format!("{level:.0} dB"));
    }
    if let Some(state) = &status.system_audio {
        let cause =
            if state == "silent" { ": nothing is playing, or recording it is not permitted" } else { "" };
        add("system audio", &format!("{state}{cause}"));
    }
    for name in &status.bridges {
        add("bridge", &format!("{name} is sending"));
    }
    if let Some(place) = &status.place {
        add("place", place);
    }
    add("backlog", &format!("{:.0} s of speech, {} s behind", status.backlog_seconds, status.behind_seconds));
    for model in &status.models {
        add("model", &model_state(model));
    }
    add("marks", marks(status));
    add("search", &search(status));
    add("reader", &reader(status));
    add("kept audio", &kept_audio(status));
    if let Some(state) = &status.second_pass {
        add("second pass", &second_pass(state, status.memories_to_refine));
    }
    for (label, value) in integrations(status) {
        add(label, &value);
    }
    let ongoing =
        if status.ongoing_ids.is_empty() { "none".to_owned() } else { status.ongoing_ids.join(", ") };
    add("memories", &format!("{} finished; ongoing: {ongoing}", status.finished_memories));
    let used = HumanBytes(status.disk_used_bytes);
    add("disk", &format!("{used} used in {}, {} free", status.home, HumanBytes(status.disk_free_bytes)));
    for problem in &status.problems {
        add("problem", problem);
    }
    rows
}

/// What the user has set up of the ignored people, the folders and the calendars, each with its label.
pub fn integrations(status: &GetStatusResponse) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("ignored", status.ignored_people.join(", ")),
        ("imports from", status.import_folders.join(", ")),
        ("notes in", status.notes_folder().to_owned()),
        ("calendars", status.calendars.join(", ")),
    ];
    rows.retain(|(_, value)| !value.is_empty());
    rows
}

fn model_state(model: &ModelStatus) -> String {
    let state = format!("{} ({}) is {}", model.name, model.job.replace('_', " "), model.state);
    match &model.problem {
        Some(problem) => format!("{state}: {problem}"),
        None => state,
    }
}

fn marks(status: &GetStatusResponse) -> &'static str {
    if status.models.iter().any(|model| model.job == "voiceprint" && model.problem.is_some()) {
        "none until the voiceprint model is there. Speech waits for it, and in the end is recorded unmarked"
    } else if status.enrolled {
        "your voice is enrolled"
    } else {
        "none until you run `earmark enroll`"
    }
}

fn search(status: &GetStatusResponse) -> String {
    if !status.models.iter().any(|model| model.job == "text" && model.state == "ready") {
        return "by words only, until the text model is there".to_owned();
    }
    match status.memories_to_embed {
        0 => "by words and meaning".to_owned(),
        count => format!("by words and meaning; {}", memories_awaiting(count, "embedding")),
    }
}

fn reader(status: &GetStatusResponse) -> String {
    let unread = counted(status.unread_memories as usize, "memory is unread", "memories are unread");
    match status.memories_to_summarise {
        _ if status.unread_memories == 0 => "nothing is unread".to_owned(),
        None => format!("{unread}; set summary_url, or ask your assistant to catch up"),
        Some(count) if count == status.unread_memories => format!("{unread}; the endpoint will read them"),
        Some(count) => format!(
            "{unread}; {} of them go to the endpoint only with `earmark read`",
            status.unread_memories - count
        ),
    }
}

fn kept_audio(status: &GetStatusResponse) -> String {
    if status.keep_audio_days == 0 {
        return "none; keep_audio_days is 0".to_owned();
    }
    let days = counted(status.keep_audio_days as usize, "day", "days");
    let minutes = status.kept_audio_seconds / 60.0;
    format!("{minutes:.1} minutes of speech in {}, each for {days}", HumanBytes(status.kept_audio_bytes))
}

fn second_pass(state: &str, waiting: u32) -> String {
    let state = match state {
        "on_battery" => "waiting for mains power",
        "waiting" => "waiting for speech to end",
        other => other,
    };
    format!("{state}; {}", memories_awaiting(waiting, "it"))
}

fn memories_awaiting(count: u32, what: &str) -> String {
    format!("{} {what}", counted(count as usize, "memory awaits", "memories await"))
}
