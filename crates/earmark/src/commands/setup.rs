//! `earmark setup`: from nothing to listening. It asks before each step, and can be run again.

mod daily_life;
mod fetching;

use anyhow::{Context, Result, bail};
use earmark_api::{CheckVoiceRequest, GetStatusRequest};
use earmark_core::speech::audio::to_pcm16;
use earmark_core::text::quoted;
use earmark_daemon::Home;
use earmark_mcp::Toolset;
use tokio::task::block_in_place;

use super::checks::check_microphone;
use super::mcp::server_invocation;
use super::microphone::record_with_meter;
use super::setup_options::{choose_kept_audio, choose_language_model};
use super::{enroll, service};
use crate::cli::voices::Enroll;
use crate::daemon::connection::{connect, connect_or_start};
use crate::output::Output;
use crate::settings::{self, Settings};
use crate::system::assistants::Assistant;
use crate::terminal::{self, Row, ask, confirm, say};

const PASSAGE: [&str; 5] = [
    "",
    "  Most mornings I open the window before I do anything else, just to hear what kind of day it is.",
    "  Some days there is only traffic; on others a neighbour is practising the piano, badly and with joy.",
    "  I make a pot of tea, check the list on the fridge, and choose one job that I have been putting off.",
    "",
];
/// About the time that it takes to read the passage aloud.
const ENROL_SECONDS: u16 = 20;
/// A check needs 3 seconds of speech, and the user needs a moment to begin.
const CHECK_SECONDS: u16 = 7;

pub async fn setup(home: &Home) -> Result<()> {
    settings::file::create(home).with_context(|| format!("cannot write in {}", home.path().display()))?;
    // Every step needs the settings, so a mistake in them is reported once, here.
    Settings::load(home)?;
    say(format!("Earmark keeps everything on this computer, in {}.", home.path().display()))?;
    say("Recording other people may need their consent.")?;

    let mut steps = Steps::default();
    steps.run("Models", async { block_in_place(|| fetching::choose_and_fetch_models(home)) }).await?;
    steps.run("Microphone", async { block_in_place(|| choose_microphone(home)) }).await?;
    if steps.failed.is_empty() {
        steps.run("Your voice", enrol_voice(home)).await?;
    } else {
        steps.skip(
            "Your voice",
            "This needs the models and a microphone. `earmark enroll FILE` takes a recording.",
        )?;
    }
    steps.run("Assistants", async { connect_assistants(home) }).await?;
    terminal::write_rows([Row::default(), Row::bold("Starting")])?;
    let is_running = connect(home).await.is_ok();
    let should_start = ask_to_start(is_running)?;
    steps.run("Kept audio", async { choose_kept_audio(home, is_running) }).await?;
    steps.run("Language model", async { choose_language_model(home, is_running) }).await?;
    steps.run("Names", daily_life::choose_names(home)).await?;
    steps.run("Folders and calendars", async { daily_life::choose_folders(home, is_running) }).await?;
    // The service starts last, so that it has all of the new settings.
    if should_start {
        steps.run("Service", async { service::install(home, true, &Output::for_people()) }).await?;
    }
    if (is_running || should_start) && steps.failed.is_empty() {
        steps.run("A first line", daily_life::show_first_line(home)).await?;
    }
    terminal::write_rows(["", "`earmark ui` shows it working, and `earmark doctor` checks all of this."])?;
    if !steps.failed.is_empty() {
        bail!("still to fix: {}; then run `earmark setup` again", steps.failed.join(", "));
    }
    Ok(())
}

/// Runs the steps. One that fails is reported, and does not stop the others.
#[derive(Default)]
struct Steps {
    failed: Vec<String>,
}

impl Steps {
    fn skip(&self, title: &str, reason: &str) -> Result<()> {
        terminal::write_rows([Row::default(), Row::bold(title)])?;
        say(format!("Skipped. {reason}"))
    }

    async fn run(&mut self, title: &str, step: impl Future<Output = Result<()>>) -> Result<()> {
        terminal::write_rows([Row::default(), Row::bold(title)])?;
        if let Err(error) = step.await {
            Output::for_people().report(&error);
            self.failed.push(title.to_lowercase());
        }
        Ok(())
    }
}

fn choose_microphone(home: &Home) -> Result<()> {
    // If the inputs cannot be listed, the check below says why.
    let inputs = earmark_devices::list(&Settings::load(home)?.microphone()).unwrap_or_default();
    if inputs.len() > 1 || inputs.iter().any(|input| !input.is_chosen && !input.is_monitor) {
        for (number, input) in (1..).zip(&inputs) {
            let star = if input.is_chosen { '*' } else { ' ' };
            let caution = if input.is_monitor { " (what this computer plays, not a microphone)" } else { "" };
            say(format!("{star} {number}. {}{caution}", input.name))?;
        }
        let other_answer =
            if inputs.iter().any(|input| input.is_chosen) { "keep the one with a star" } else { "skip" };
        let answer = ask(&format!("Type a number to use only that one, or press Enter to {other_answer}:"))?;
        if !answer.is_empty() {
            let chosen = answer.parse::<usize>().ok().and_then(|number| inputs.get(number.checked_sub(1)?));
            let chosen = chosen.with_context(|| format!("no input has the number {}", quoted(&answer)))?;
            settings::file::set(home, "device", chosen.id.as_str())?;
        }
    }
    let check = check_microphone(Settings::load(home)?.microphone());
    terminal::write_rows(check.rows())?;
    if check.has_failed() {
        bail!("the microphone does not work yet");
    }
    Ok(())
}

async fn enrol_voice(home: &Home) -> Result<()> {
    let status = connect_or_start(home).await?.client.get_status(GetStatusRequest {}).await?.into_inner();
    if status.enrolled {
        return say("Your voice is enrolled. `earmark enroll` adds another microphone or language.");
    }
    say("Earmark marks your lines Me by your voice. Read this aloud, or talk in any language:")?;
    terminal::write_rows(PASSAGE)?;
    if !confirm(&format!("Record for {ENROL_SECONDS} s now?"))? {
        return say("No line will be marked until you run `earmark enroll`.");
    }
    let options = Enroll {
        files: Vec::new(),
        name: None,
        replace: false,
        device: None,
        seconds: ENROL_SECONDS,
        yes: false,
    };
    enroll::enroll(home, options, &Output::for_people()).await?;
    if confirm(&format!("To check it, say something else for {CHECK_SECONDS} s. Record now?"))? {
        check_voice(home).await?;
    }
    Ok(())
}

async fn check_voice(home: &Home) -> Result<()> {
    let microphone = Settings::load(home)?.microphone();
    let audio = block_in_place(|| record_with_meter(microphone, CHECK_SECONDS))?;
    let request = CheckVoiceRequest { audio: to_pcm16(&audio) };
    let reply = connect_or_start(home).await?.client.check_voice(request).await?.into_inner();
    if reply.speaker() != "me" {
        bail!("that would not be marked Me; run `earmark enroll --replace` in a quieter place");
    }
    say("That would be marked Me.")
}

fn connect_assistants(home: &Home) -> Result<()> {
    let present: Vec<Assistant> = Assistant::all().filter(|assistant| assistant.is_present()).collect();
    if present.is_empty() {
        return say("None was found. `earmark mcp install cursor --print` shows what any MCP client needs.");
    }
    for assistant in present {
        let title = assistant.title();
        if assistant.earmark_program().is_some_and(|program| program.exists()) {
            say(format!("{title} is connected."))?;
        } else if let Some(toolset) = ask_for_tools(title)? {
            if assistant.must_be_quit_first() {
                say(format!(
                    "If {title} is running, quit it first and run `earmark setup` again, or it will undo this."
                ))?;
            }
            assistant.connect(&server_invocation(home, toolset)?)?;
            say(format!("Done. Restart {title}."))?;
        }
    }
    Ok(())
}

fn ask_for_tools(title: &str) -> Result<Option<Toolset>> {
    say(format!(
        "What {title} reads goes to its model. With all tools, it can also keep track of what you owe."
    ))?;
    Ok(
        match ask(&format!("Let {title} read your memories? Type y, or all. [y/N]"))?.to_lowercase().as_str()
        {
            "y" | "yes" => Some(Toolset::Default),
            "all" => Some(Toolset::All),
            _ => None,
        },
    )
}

fn ask_to_start(is_running: bool) -> Result<bool> {
    if is_running {
        say("Earmark is running.")?;
        return Ok(false);
    }
    let should_start = confirm("Start listening now, and at each login?")?;
    if !should_start {
        say("`earmark run` starts it.")?;
    }
    Ok(should_start)
}
