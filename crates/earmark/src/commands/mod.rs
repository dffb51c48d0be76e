//! What each command does.

mod agents;
mod backup;
mod checks;
mod commitments;
mod corrections;
mod devices;
mod doctor;
mod enroll;
mod export;
mod import;
mod kept_audio;
mod line_ranges;
mod mcp;
mod memories;
mod microphone;
mod models;
mod notes;
mod outbox;
mod people;
mod privacy;
mod reading;
mod run;
mod send;
mod service;
mod setup;
mod setup_options;
mod status;
mod tokens;
mod tools;
mod voices;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::output::Output;
use crate::{system, terminal};

pub async fn execute(cli: Cli, output: &Output) -> Result<()> {
    let home = &system::home::find(cli.home.as_deref())?;
    match cli.command {
        Command::Setup => setup::setup(home).await,
        Command::Run(options) => run::run(home, options).await,
        Command::Ui { revoke: true, .. } => status::close_page(home, output).await,
        Command::Ui { no_open, .. } => status::open_page(home, no_open, output).await,
        Command::Watch => status::watch(home, output).await,
        Command::Doctor => doctor::doctor(home, output).await,
        Command::Status => status::status(home, output).await,
        Command::Enroll(options) => enroll::enroll(home, options, output).await,
        Command::Profiles { action } => voices::profiles(home, action, output).await,
        Command::Mark(options) => voices::mark(home, options, output).await,
        Command::People { action } => people::people(home, action, output).await,
        Command::Play(options) => kept_audio::play(home, options, output).await,
        Command::Refine(options) => kept_audio::refine(home, options, output).await,
        Command::Correct(options) => corrections::correct(home, options, output).await,
        Command::Spellings { action } => corrections::spellings(home, action, output).await,
        Command::Split(options) => corrections::split(home, options, output).await,
        Command::Undo => corrections::undo(home, output).await,
        Command::Retitle(options) => memories::retitle(home, options, output).await,
        Command::Import(options) => import::import(home, options, output).await,
        Command::Export(options) => export::export(home, options).await,
        Command::Share(options) => export::share(home, options, output).await,
        Command::Context => tools::context(home, output).await,
        Command::List(options) => tools::list(home, options, output).await,
        Command::Search(options) => tools::search(home, options, output).await,
        Command::Transcript(options) => tools::transcript(home, options, output).await,
        Command::Commitments(options) => commitments::commitments(home, options, output).await,
        Command::Ask { question } => reading::ask(home, question.join(" "), output).await,
        Command::Read(options) => reading::read(home, options, output).await,
        Command::Statements(options) => reading::statements(home, options, output).await,
        Command::Day { date } => notes::day(home, date, output).await,
        Command::Week { date } => notes::week(home, date, output).await,
        Command::Note(options) => agents::note(home, options, output).await,
        Command::Query(options) => agents::query(home, *options, output).await,
        Command::Recall(options) => agents::recall(home, options, output).await,
        Command::Place(options) => memories::place(home, options, output).await,
        Command::Edit(options) => memories::edit(home, options, output).await,
        Command::End => memories::end(home, output).await,
        Command::Pause(options) => privacy::pause(home, options, output).await,
        Command::Resume => privacy::resume(home, output).await,
        Command::Forget(options) => privacy::forget(home, options, output).await,
        Command::Backup(options) => backup::backup(home, options, output).await,
        Command::Restore(options) => backup::restore(home, options, output).await,
        Command::Devices => devices::devices(home, output),
        Command::Send(options) => send::send(home, options, output).await,
        Command::Outbox { action } => outbox::outbox(home, action, output),
        Command::Tokens { action } => tokens::tokens(home, action, output).await,
        Command::Mcp(options) => mcp::mcp(home, options, output).await,
        Command::Models { action } => models::models(home, action, output),
        Command::Service(action) => service::service(home, action, output),
        Command::Completions { shell } => completions(shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "earmark", &mut script);
    Ok(terminal::write_rows(String::from_utf8(script)?.lines())?)
}
