//! Chooses lines for a request that names no subject: those that settle or promise something.

use super::request::Request;
use crate::commitments;
use crate::digest::cues;
use crate::model::memory::Line;
use crate::text::{has_substance, is_small_talk};

const PROMISE_SCORE: f32 = 1.0;
/// A line with a sign of a decision, a date or an amount starts from this score, and any other from half of it.
const CUE_SCORE: f32 = 0.8;
/// What all kinds of sign together add.
const CUE_WEIGHT: f32 = 0.4;
/// Plans change as people talk, so the last line scores this much more than the first would.
const LATENESS_WEIGHT: f32 = 0.2;
/// A line with a smaller fraction of the best line's score is left out.
const MIN_FRACTION_OF_BEST: f32 = 0.7;

/// The numbers of the weightiest of a memory's `lines` in the request's time, best first.
pub fn key_lines(request: &Request, lines: &[Line]) -> Vec<u32> {
    let promises = commitments::find(lines);
    let periods = request.periods();
    let is_in_time = |line: &&Line| {
        periods.is_empty() || periods.iter().any(|period| period.overlaps(line.start, line.end))
    };
    let lines: Vec<&Line> = lines.iter().filter(is_in_time).collect();
    let says_something = |line: &Line| has_substance(&line.text) && !is_small_talk(&line.text);
    let latest = lines.iter().rposition(|line| says_something(line));
    let mut scored = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_promise = promises.binary_search_by_key(&line.number, |each| each.line.number).is_ok();
        let score = if is_promise || (request.is_just_now() && Some(index) == latest) {
            PROMISE_SCORE
        } else if says_something(line) {
            match cues::weight(&line.text) {
                0.0 => CUE_SCORE / 2.0,
                weight => CUE_SCORE + CUE_WEIGHT * weight,
            }
        } else {
            continue;
        };
        scored.push((line.number, score + LATENESS_WEIGHT * index as f32 / lines.len() as f32));
    }
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let floor = scored.first().map_or(0.0, |best| best.1 * MIN_FRACTION_OF_BEST);
    scored.into_iter().take_while(|&(_, score)| score >= floor).map(|(number, _)| number).collect()
}

/// Of the lines that sound like a decision, the last that settles most.
pub fn main_decision(lines: &[Line]) -> Option<&Line> {
    let telling = lines.iter().filter(|line| has_substance(&line.text) && !line.is_question());
    let decisions = telling.filter(|line| cues::sounds_like_decision(&line.text));
    decisions.max_by(|a, b| cues::weight(&a.text).total_cmp(&cues::weight(&b.text)))
}
