//! The `earmark` command. It reads settings, connects the other crates, and prints.
//!
//! The modules import in one direction, each only from those before it: `terminal`, `system`, `cli`,
//! `settings`, `errors`, `output`, `daemon`, `views`, `commands`.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "only `terminal` makes text safe to print")]

mod cli;
mod commands;
mod daemon;
mod errors;
mod output;
mod settings;
mod system;
mod terminal;
mod views;

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches};
use rustix::fs::Mode;

use cli::{Cli, Names};
use errors::ExitCode;
use output::Output;

/// Models and files are worked on by threads of their own, so these only pass messages.
const ASYNC_THREADS: usize = 2;

fn main() {
    disable_telemetry();
    // Whatever Earmark creates is for its user alone.
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let (cli, names) = match parse_command_line() {
        Ok(parsed) => parsed,
        Err(error) => exit(report_usage(&error)),
    };
    terminal::start_logging(cli.command.is_long_running());
    let output = Output::new(cli.json, names);
    let invalid_argument_is_wrong_usage = cli.command.invalid_argument_is_wrong_usage();
    match execute(cli, &output) {
        Ok(()) => exit(ExitCode::Success),
        Err(error) if errors::is_closed_pipe(&error) => exit(ExitCode::Success),
        Err(error) => {
            output.report(&error);
            exit(ExitCode::of(&error, invalid_argument_is_wrong_usage))
        }
    }
}

/// This overrides the user's environment. It must be the first thing that the program does.
#[expect(unsafe_code, reason = "ONNX Runtime takes this switch only from the environment")]
fn disable_telemetry() {
    // SAFETY: no other thread exists yet, so none can be reading the environment.
    unsafe { std::env::set_var(earmark_models::Runtime::NO_TELEMETRY_VARIABLE, "1") }
}

fn parse_command_line() -> Result<(Cli, Names), clap::Error> {
    let typed: Vec<OsString> = std::env::args_os().collect();
    let mut program = Cli::command();
    let matches = program.try_get_matches_from_mut(&typed)?;
    Ok((Cli::from_arg_matches(&matches)?, Names::new(&program, &matches, &typed)))
}

/// clap returns both mistakes and `--help` as errors. A mistake repeats an argument, which may be a file's name.
fn report_usage(error: &clap::Error) -> ExitCode {
    if error.use_stderr() {
        terminal::write_error(error.to_string().trim_end());
        return ExitCode::WrongUsage;
    }
    error.print().ok();
    ExitCode::Success
}

fn execute(cli: Cli, output: &Output) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(ASYNC_THREADS)
        .enable_all()
        .build()
        .context("cannot start")?;
    let outcome = runtime.block_on(commands::execute(cli, output));
    // Dropping the runtime would wait for its threads, and one may be blocked on standard input.
    runtime.shutdown_background();
    outcome
}

/// Exits without running C++ destructors, which would free a model that a thread may still be loading.
#[expect(unsafe_code, reason = "the standard library has no exit that skips destructors")]
fn exit(code: ExitCode) -> ! {
    terminal::flush();
    // SAFETY: `_exit` has no preconditions, and all that must last is committed or flushed.
    unsafe { libc::_exit(code as i32) }
}
