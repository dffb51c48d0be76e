//! Forgetting a line, a memory, a note, or the last minutes.

use earmark_api::{Client, ForgetRequest};
use earmark_core::time::{DAY, Millis, SECOND};
use tonic::Code;

use crate::checks::{self, Line};
use crate::model::{Forgetting, Moment, Receipt, Source, Span};
use crate::simulation::Simulation;
use crate::words::Word;

pub fn forget(simulation: &Simulation, choice: usize, only_one_line: bool) {
    let start = simulation.now();
    let Some(mut records) = simulation.reply(start, checks::export(&simulation.daemon)) else { return };
    records.retain(|record| !record.lines.is_empty());
    if records.is_empty() {
        return;
    }
    let record = &records[choice % records.len()];
    let mut request = ForgetRequest { memory_id: record.id.clone(), ..Default::default() };
    let mut lines: Vec<&Line> = record.lines.iter().collect();
    let may_grow = !record.is_finished || matches!(record.source, Source::Item(_));
    let mut last_time = if may_grow { Millis::MAX } else { lines.iter().map(|line| line.end).max().unwrap() };
    if only_one_line && !record.is_note {
        lines = vec![lines[choice / records.len() % lines.len()]];
        (request.line_start, request.line_end) = (Some(lines[0].number), Some(lines[0].number));
        last_time = lines[0].end;
    }

    let named = checks::amounts(lines.iter().copied());
    let stored = checks::amounts_in(&records);
    // Of a word that was cut in two, the other half may be elsewhere.
    let mut whole: Vec<Word> =
        named.keys().copied().filter(|word| stored[word].is_certainly_whole()).collect();
    let spared =
        stored.iter().filter(|(word, amount)| amount.is_certainly_whole() && !named.contains_key(word));
    let source = if record.is_unfinished_import {
        // Its record does not name the file.
        simulation.model.lock().said[lines[0].word.0].source.clone()
    } else {
        record.source.clone()
    };
    let forgetting = Forgetting {
        span: Span::starting(start),
        certain: Vec::new(),
        named: named.keys().copied().collect(),
        spared: spared.map(|(word, _)| *word).collect(),
        source: Some(source),
        dated: lines.iter().map(|line| line.start).min().unwrap()..=last_time,
    };
    let called = call(simulation, request, forgetting);
    if called.has_succeeded {
        let mut model = simulation.model.lock();
        // An import that is still running may rightly store its words again.
        whole.retain(|word| model.said[word.0].span.end_order() < start.order);
        model.forgettings[called.index].certain = whole;
    }
}

pub fn forget_last(simulation: &Simulation, seconds: u32, is_previewed: bool) {
    let (start, length) = (simulation.now(), Millis::from(seconds) * SECOND);
    let mut request = ForgetRequest { last_seconds: Some(seconds), ..Default::default() };
    if is_previewed {
        let dry_run = ForgetRequest { dry_run: true, ..request.clone() };
        let outcome = simulation.daemon.call(async |channel| Client::new(channel).forget(dry_run).await);
        let Some(reply) = simulation.reply(start, outcome) else { return };
        request.preview = reply.into_inner().preview;
    }
    // Until the call has ended, nobody knows what the clock showed when the daemon read it.
    let forgetting = Forgetting {
        span: Span::starting(start),
        certain: Vec::new(),
        named: Vec::new(),
        spared: Vec::new(),
        source: None,
        dated: Millis::MIN..=Millis::MAX,
    };
    let Called { index, end, has_succeeded } = call(simulation, request, forgetting);

    let mut model = simulation.model.lock();
    if start.jumps != end.jumps {
        return;
    }
    // A bridge's clock may be up to a day ahead of the daemon's.
    model.forgettings[index].dated = start.wall - length..=end.wall + DAY;
    if has_succeeded {
        let is_inside = |word: &Word| {
            let said = &model.said[word.0];
            let is_stored_or_to_come =
                said.receipt == Receipt::Acknowledged || matches!(said.source, Source::Bridge(_));
            is_stored_or_to_come
                && said.span.end_order() < start.order
                && *said.dated.start() > end.wall - length
                && *said.dated.end() <= start.wall
        };
        model.forgettings[index].certain = model.words().filter(is_inside).collect();
    }
}

struct Called {
    /// Its place among the model's forgettings.
    index: usize,
    end: Moment,
    has_succeeded: bool,
}

fn call(simulation: &Simulation, request: ForgetRequest, forgetting: Forgetting) -> Called {
    let start = forgetting.span.start;
    let index = {
        let mut model = simulation.model.lock();
        model.forgettings.push(forgetting);
        model.forgettings.len() - 1
    };
    let outcome = simulation.daemon.call(async |channel| Client::new(channel).forget(request).await);
    // Another operation, or retention, may have removed the memory since it was chosen.
    let is_gone =
        outcome.as_ref().is_err_and(|status| matches!(status.code(), Code::NotFound | Code::OutOfRange));
    let has_succeeded = !is_gone && simulation.reply(start, outcome).is_some();
    let end = simulation.now();
    simulation.model.lock().forgettings[index].span.end = Some(end);
    Called { index, end, has_succeeded }
}
