//! Makes a backup, restores it into another home, and checks that home.

use earmark_api::{BackupRequest, Client};
use tokio_stream::StreamExt;

use crate::checks;
use crate::daemon::DaemonProcess;
use crate::model::Expectation;
use crate::simulation::Simulation;
use crate::words::Word;

pub fn back_up_and_restore(simulation: &Simulation) {
    let start = simulation.now();
    let expected_before: Vec<Expectation> = {
        let model = simulation.model.lock();
        model.words().map(|word| model.expect(word)).collect()
    };
    let Some(records_before) = simulation.reply(start, checks::export(&simulation.daemon)) else { return };
    let outcome = simulation.daemon.call(async |channel| {
        Client::new(channel).backup(BackupRequest {}).await?.into_inner().collect::<Result<Vec<_>, _>>().await
    });
    let Some(parts) = simulation.reply(start, outcome) else { return };
    let backup: Vec<u8> = parts.into_iter().flat_map(|part| part.data).collect();

    let restored = DaemonProcess::start(simulation.time(), 0, Some(&backup));
    let records = checks::export(&restored).unwrap();

    let model = simulation.model.lock();
    // The copy was taken at some moment of the call, so only what held both before and after is sure.
    let expect = |word: Word| match expected_before.get(word.0) {
        Some(&before)
            if before == model.expect(word) && model.said[word.0].span.start.order < start.order =>
        {
            before
        }
        _ => Expectation::Unknown,
    };
    checks::assert_no_traces("a backup", &backup, &model, expect);
    checks::assert_nothing_extra(&records, &model, expect);
    // Speech that still awaited recognition is in no backup, and neither is an import that had not returned.
    let amounts = checks::amounts_in(&records_before);
    let stored_before =
        amounts.into_iter().filter(|(_, amount)| amount.is_certainly_whole()).map(|(word, _)| word);
    let stored_before = stored_before.filter(|word| expected_before.get(word.0) == Some(&Expectation::Kept));
    if let Err(loss) = checks::find_all_kept(&records, &model, stored_before) {
        panic!("in a restored backup, {loss}");
    }
}
