//! Carries the operations out, as the daemon's clients would, and writes down for the model what happened.

mod backups;
mod bridges;
mod corrections;
mod forgetting;
mod imports;
mod microphone;
mod pauses;
mod settling;

use std::time::Duration;

use earmark_api::{Client, EndRequest};
use earmark_core::time::{DAY, MINUTE};

use crate::daemon::CLOCK_CHECK_DELAY;
use crate::operations::{Correction, Operation};
use crate::simulation::Simulation;

/// Runs one of a seed's operations, and then the checks that need not wait for the daemon.
pub fn step(simulation: &Simulation, operation: &Operation) {
    simulation.daemon.add_to_log(&format!("({operation:?})"));
    run(simulation, operation);
    pauses::resume_if_unconfirmed(simulation);
    let is_forgetting =
        |part: &&Operation| matches!(part, Operation::Forget { .. } | Operation::ForgetLast { .. });
    if operation.flatten().iter().any(is_forgetting) {
        settling::assert_nothing_unwanted(simulation);
    }
}

fn run(simulation: &Simulation, operation: &Operation) {
    let run_each = |operations: &[Operation]| {
        for operation in operations {
            run(simulation, operation);
        }
    };
    match *operation {
        Operation::Speak { utterances } => microphone::speak(simulation, utterances),
        Operation::Bridge { device, utterances, link } => {
            bridges::hear_and_send(simulation, device, utterances, link)
        }
        Operation::Import { format, replaces, is_abandoned } => {
            imports::import(simulation, format, replaces, is_abandoned)
        }
        Operation::SaveNote => imports::save_note(simulation),
        Operation::End => {
            let start = simulation.now();
            let outcome =
                simulation.daemon.call(async |channel| Client::new(channel).end(EndRequest {}).await);
            simulation.reply(start, outcome);
        }
        Operation::Forget { choice, only_one_line } => forgetting::forget(simulation, choice, only_one_line),
        Operation::ForgetLast { seconds, is_previewed } => {
            forgetting::forget_last(simulation, seconds, is_previewed)
        }
        Operation::Correct { choice, correction: Correction::NameVoices } => {
            // The first conversation is too short to teach a voice, so its marks rest on the other two.
            run_each(&[Operation::Speak { utterances: 2 }, Operation::Wait(15 * MINUTE)]);
            for _ in 0..2 {
                run_each(&[Operation::Speak { utterances: 6 }, Operation::End]);
            }
            corrections::correct(simulation, choice, Correction::NameVoices);
            if choice.is_multiple_of(2) {
                forgetting::forget_last(simulation, 600, false);
                settling::assert_nothing_unwanted(simulation);
            }
        }
        Operation::Correct { choice, correction } => corrections::correct(simulation, choice, correction),
        Operation::Backup => backups::back_up_and_restore(simulation),
        Operation::Wait(length) => {
            // The daemon remembers a stream only for some days, and no real bridge resends after that long.
            if length > DAY {
                bridges::empty_outboxes(simulation);
            }
            simulation.pass_time(length);
        }
        Operation::SetClock(distance) => simulation.set_clock(distance),
        Operation::Crash { delay_ms, is_reboot } => {
            std::thread::sleep(Duration::from_millis(delay_ms));
            simulation.crash(is_reboot);
        }
        Operation::Paused { seconds, ref during } => pauses::paused(simulation, seconds, || run_each(during)),
        Operation::DiskFull { file_limit, ref during } => {
            simulation.limit_file_size(Some(file_limit));
            run_each(during);
            simulation.limit_file_size(None);
        }
        Operation::WrongClock { error, ref during } => {
            simulation.set_clock_error(error);
            run_each(during);
            std::thread::sleep(CLOCK_CHECK_DELAY);
            simulation.set_clock_error(0);
            // Days may pass in the next step, and a real daemon would look at the right clock many times in those.
            std::thread::sleep(CLOCK_CHECK_DELAY);
        }
        Operation::Together(ref operations) => std::thread::scope(|scope| {
            let threads: Vec<_> =
                operations.iter().map(|each| scope.spawn(|| run(simulation, each))).collect();
            for thread in threads {
                // Passing a thread's panic on keeps its message for the report.
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        }),
        Operation::Check => settling::settle_and_check(simulation),
    }
}
