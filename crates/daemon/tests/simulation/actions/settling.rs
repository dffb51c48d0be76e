//! The checks of the daemon's own home.

use std::collections::BTreeMap;

use earmark_api::{Client, GetStatusRequest};
use earmark_core::time::{MINUTE, Millis};

use super::{bridges, microphone};
use crate::checks::{self, Record};
use crate::daemon::wait_until_ok;
use crate::model::Expectation;
use crate::simulation::Simulation;
use crate::words;

/// Longer than the gap that ends a memory.
const SILENCE: Millis = 5 * MINUTE;

/// Asserts that nothing is doubled, that no mark is lost, and that what must be gone is in no answer and in no file.
pub fn assert_nothing_unwanted(simulation: &Simulation) {
    let records = checks::export(&simulation.daemon).unwrap();
    let model = simulation.model.lock();
    checks::assert_nothing_extra(&records, &model, |word| model.expect(word));
    checks::assert_marks_stay(&records, &model);
    for (path, bytes) in simulation.daemon.files() {
        checks::assert_no_traces(&path.display().to_string(), &bytes, &model, |word| model.expect(word));
    }
}

/// Lets time pass with nothing wrong. Then every memory must finish, with all that was acknowledged.
pub fn settle_and_check(simulation: &Simulation) {
    bridges::send_the_rest(simulation);
    microphone::wait_for_microphone(simulation);
    // After the clock was set back, a conversation may be dated later than now.
    let now = simulation.now();
    simulation.pass_time(now.latest_wall - now.steady_wall);
    wait_until_ok(|| {
        simulation.pass_time(SILENCE);
        let records = finished_records(simulation)?;
        let model = simulation.model.lock();
        checks::find_all_kept(&records, &model, model.words())
    });
    assert_nothing_unwanted(simulation);
    assert_kept_words_are_on_disk(simulation);
    assert_no_audio_is_orphaned(simulation);

    let records = checks::export(&simulation.daemon).unwrap();
    let model = simulation.model.lock();
    checks::assert_replacements_are_atomic(&records, &model);
    for line in records.iter().flat_map(|record| &record.lines) {
        assert!(
            line.is_corrected || !model.corrected.contains(&line.word),
            "the correction of {} is lost",
            line.word
        );
    }
    let mut counts = BTreeMap::new();
    for word in model.words() {
        *counts.entry(model.expect(word)).or_default() += 1;
    }
    *simulation.checked.lock() = counts;
}

/// Everything that is stored, once no speech waits and no memory is open.
fn finished_records(simulation: &Simulation) -> Result<Vec<Record>, String> {
    let status =
        simulation.daemon.call(async |channel| Client::new(channel).get_status(GetStatusRequest {}).await);
    let status = status.unwrap().into_inner();
    if status.backlog_seconds > 0.0 || !status.ongoing_ids.is_empty() {
        return Err(format!("speech still waits, or a memory is still open: {status:?}"));
    }
    let records = checks::export(&simulation.daemon).unwrap();
    match records.iter().find(|record| !record.is_finished && !record.is_unfinished_import) {
        Some(open) => Err(format!("the memory {} is still open", open.id)),
        None => Ok(records),
    }
}

/// The files of kept audio must be exactly those that the daemon counts.
fn assert_no_audio_is_orphaned(simulation: &Simulation) {
    wait_until_ok(|| {
        let status = simulation
            .daemon
            .call(async |channel| Client::new(channel).get_status(GetStatusRequest {}).await);
        let counted = status.unwrap().into_inner().kept_audio_bytes;
        let files = simulation
            .daemon
            .files()
            .into_iter()
            .filter(|(path, _)| path.extension().is_some_and(|ending| ending == "opus"));
        let on_disk: u64 = files.map(|(_, bytes)| bytes.len() as u64).sum();
        if on_disk == counted {
            return Ok(());
        }
        // A write that failed leaves its file until the next cleanup.
        simulation.pass_time(SILENCE);
        Err(format!("{on_disk} bytes of audio are on disk, but {counted} are counted"))
    });
}

/// Shows that the search for traces can see stored text. If it could not, finding none would prove nothing.
fn assert_kept_words_are_on_disk(simulation: &Simulation) {
    wait_until_ok(|| {
        let bytes: Vec<u8> = simulation.daemon.files().into_iter().flat_map(|(_, bytes)| bytes).collect();
        let (on_disk, model) = (words::written_in(&bytes), simulation.model.lock());
        match model.words().find(|word| model.expect(*word) == Expectation::Kept && !on_disk.contains(word)) {
            Some(word) => Err(format!("{word} is in the answers, but cannot be found in any file")),
            None => Ok(()),
        }
    });
}
