//! The last steps of `earmark setup`: names, folders and calendars, and a first line.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use earmark_api::{Client, FetchTranscriptRequest, GetStatusRequest, Line, ListMemoryRequest};
use earmark_daemon::Home;

use crate::cli::voices::Enroll;
use crate::commands::enroll::enroll;
use crate::daemon::connection::{connect, connect_or_start};
use crate::output::Output;
use crate::settings::{self, COMMAS, Settings};
use crate::system::home::resolve;
use crate::terminal::{self, ask, confirm, say};

/// A new service must load its models first.
const FIRST_LINE_TIMEOUT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(super) async fn choose_names(home: &Home) -> Result<()> {
    let mut names = Settings::load(home)?.vocabulary.clone().unwrap_or_default();
    say("Earmark spells a name better if it knows it.")?;
    let own = ask("Type your own name, or press Enter to skip:")?;
    let others = ask("Type the names that you often say, with commas between them:")?;
    let known = names.len();
    for name in [own.as_str()].into_iter().chain(others.split(COMMAS)).map(str::trim) {
        if !name.is_empty() {
            earmark_core::text::add_name(&mut names, name.to_owned());
        }
    }
    if names.len() > known {
        settings::file::set(home, "vocabulary", names)?;
    }
    if !connect_or_start(home).await?.client.get_status(GetStatusRequest {}).await?.into_inner().enrolled {
        let file = ask("To learn your voice from a recording of you alone, type its path:")?;
        if !file.is_empty() {
            let files = vec![typed_path(&file)?.into()];
            let options = Enroll { files, name: None, replace: false, device: None, seconds: 0, yes: false };
            enroll(home, options, &Output::for_people()).await?;
        }
    }
    say("If someone does not want to be recorded, `earmark people ignore NAME` leaves out their voice.")
}

pub(super) fn choose_folders(home: &Home, is_running: bool) -> Result<()> {
    let settings = Settings::load(home)?;
    let mut has_changed = false;
    let mut offer = |key: &str,
                     is_set: bool,
                     question: &str,
                     value: &dyn Fn(&str) -> Result<toml::Value>|
     -> Result<()> {
        let answer = if is_set { String::new() } else { ask(question)? };
        if !answer.is_empty() {
            settings::file::set(home, key, value(&answer)?)?;
            has_changed = true;
        }
        Ok(())
    };
    say("Press Enter to skip any of these.")?;
    let question = "A folder whose new recordings are to be imported:";
    offer("import_folders", settings.import_folders.is_some(), question, &|path| {
        Ok(vec![typed_path(path)?].into())
    })?;
    let question = "A folder for daily and weekly notes, such as one in an Obsidian vault:";
    offer("notes_folder", settings.notes_folder.is_some(), question, &|path| Ok(typed_path(path)?.into()))?;
    let question = "An .ics file or the address of a calendar, whose events are to name your talks:";
    offer("calendars", settings.calendars.is_some(), question, &|calendar| {
        Ok(vec![if calendar.contains("://") { calendar.to_owned() } else { typed_path(calendar)? }].into())
    })?;
    let settings = Settings::load(home)?;
    let is_needless = settings.calendars.is_none() || settings.calendar_pause_words.is_some();
    let question = "A word in an event's title that is to pause listening, such as private:";
    offer("calendar_pause_words", is_needless, question, &|word| Ok(vec![word].into()))?;
    if has_changed && is_running {
        say("Restart the daemon to begin.")?;
    }
    Ok(terminal::write_rows([
        "An assistant that cannot start a program connects through `earmark mcp --http`.",
        "To move to another computer, use `earmark backup --all` and `earmark restore`.",
    ])?)
}

/// A terminal puts a path in quotes when a file is dragged into it.
fn typed_path(answer: &str) -> Result<String> {
    Ok(resolve(answer.trim_matches(['\'', '"']), &std::env::current_dir()?)?.to_string_lossy().into_owned())
}

pub(super) async fn show_first_line(home: &Home) -> Result<()> {
    if !confirm("Do you want to see a first line now?")? {
        return Ok(());
    }
    let deadline = Instant::now() + FIRST_LINE_TIMEOUT;
    let mut before = None;
    while Instant::now() < deadline {
        if let Ok(mut client) = connect(home).await {
            let latest = latest_line(&mut client).await?;
            match (&before, latest) {
                (None, latest) => {
                    say("Say a sentence.")?;
                    before = Some(latest.map(|line| line.started_at));
                }
                (Some(old), Some(line)) if old.as_ref() != Some(&line.started_at) => {
                    let speaker = if line.speaker() == "me" { "you say" } else { "someone say" };
                    return say(format!("Earmark heard {speaker}: {}", line.text));
                }
                _ => {}
            }
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    bail!("no line came; `earmark status` says why")
}

async fn latest_line(client: &mut Client) -> Result<Option<Line>> {
    let list = client.list_memory(ListMemoryRequest::default()).await?.into_inner();
    let Some(memory) = list.memories.into_iter().next().filter(|memory| memory.status == "ongoing") else {
        return Ok(None);
    };
    let request = FetchTranscriptRequest {
        memory_id: memory.id,
        line_start: memory.total.try_into().ok(),
        ..Default::default()
    };
    Ok(client.fetch_transcript(request).await.context("cannot read the line")?.into_inner().lines.pop())
}
