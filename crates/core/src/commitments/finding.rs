//! Goes through a conversation, and applies the rules of each sentence's language.

use super::commitment::{Commitment, Quote};
use super::wording::Wording;
use super::{chinese, english};
use crate::model::memory::{Line, Speaker};
use crate::text::{is_han, plain_form, sentences, skeleton, word_count};
use crate::time::spoken::has_time;
use crate::time::{MINUTE, Millis};

/// A reply comes within this many lines of its request. A question about details may lie between them.
const MAX_LINES_TO_REPLY: usize = 3;
/// It also comes within this time, or else it answers something that was not recorded.
const MAX_TIME_TO_REPLY: Millis = MINUTE;
/// A shorter quotation is in too many lines to point at one.
const MIN_QUOTED_WORDS: usize = 3;

/// One sentence, with the rules of its language.
struct Sentence<'a> {
    text: &'a str,
    plain: String,
    wording: &'static Wording,
}

impl<'a> Sentence<'a> {
    fn all_of(text: &'a str) -> Vec<Self> {
        let of = |text: &'a str| {
            let wording: &Wording = if text.contains(is_han) { &chinese::WORDING } else { &english::WORDING };
            Self { text, plain: plain_form(text), wording }
        };
        sentences(text).into_iter().map(of).collect()
    }

    fn is_promise(&self) -> bool {
        let Self { plain, wording, .. } = self;
        let mut starts = Vec::new();
        for found in wording.promise.captures_iter(plain) {
            starts.push((found.get_match().start(), found.name("task").is_some()));
        }
        if wording.plan.is_match(plain) && (wording.task.is_match(plain) || has_time(plain)) {
            starts.extend(wording.plan.find_iter(plain).map(|found| (found.start(), false)));
        }
        starts.extend(wording.undertaking.find(plain).map(|found| (found.start(), true)));
        starts.into_iter().any(|(start, is_surely_a_task)| {
            (is_surely_a_task || !wording.figure_of_speech.is_match(&plain[start..]))
                && self.stands_from(start)
        })
    }

    /// A far looser test than [`Self::is_promise`], for a sentence that a language model takes for a promise.
    fn may_be_promise(&self) -> bool {
        let Self { plain, wording, .. } = self;
        wording.intention.find(plain).is_some_and(|intention| {
            self.stands_from(intention.start())
                && !wording.figure_of_speech.is_match(&plain[intention.start()..])
                && !wording.refusal.is_match(plain)
        })
    }

    /// Whether what is said from the byte `start` on is the speaker's own word, and holds without a condition.
    fn stands_from(&self, start: usize) -> bool {
        let (before, rest) = self.plain.split_at(start);
        // "I'll call you tonight, okay?" is still a promise, so only the promise's own clause must not ask.
        let own_clause = rest.split_inclusive([',', '，']).next().unwrap_or(rest);
        !self.wording.question.is_match(own_clause)
            && !self.wording.report.is_match(before)
            && !self.wording.has_doubt(&self.plain)
    }

    fn is_request(&self) -> bool {
        let Self { plain, wording, .. } = self;
        wording.request.find(plain).is_some_and(|request| !wording.report.is_match(&plain[..request.start()]))
            && !wording.request_for_now.is_match(plain)
    }

    fn asks(&self) -> bool {
        self.wording.question.is_match(&self.plain)
    }

    fn holds_back(&self) -> bool {
        self.wording.refusal.is_match(&self.plain) || self.wording.has_doubt(&self.plain)
    }

    fn withdraws(&self) -> bool {
        self.wording.withdrawal.is_match(&self.plain)
    }
}

/// The commitments in `lines`, which are consecutive lines of one memory. A line makes at most one.
///
/// `quotes` are the promises that a language model has found, and that [`locate_quote`] has checked.
pub fn find(lines: &[Line], quotes: &[Quote]) -> Vec<Commitment> {
    let spoken: Vec<Vec<Sentence>> = lines.iter().map(|line| Sentence::all_of(&line.text)).collect();
    let mut commitments = Vec::new();
    // The index of the latest line whose request has had no answer yet.
    let mut open_request: Option<usize> = None;
    for (index, (line, sentences)) in lines.iter().zip(&spoken).enumerate() {
        let asked = open_request
            .filter(|&asked| index - asked <= MAX_LINES_TO_REPLY && may_reply(line, &lines[asked]));
        let mut words = promised_words(sentences);
        let mut request = None;
        if let Some(asked) = asked {
            // After a question about details, "yes" answers that question and not the request.
            let follows_a_question =
                index - 1 > asked && spoken[index - 1].last().is_some_and(Sentence::asks);
            if words.is_some() || (accepts(sentences) && !follows_a_question) {
                words = words.or_else(|| joined(sentences.iter().take(2)));
                request = joined(spoken[asked].iter().filter(|sentence| sentence.is_request()))
                    .map(|text| Line { text, ..lines[asked].clone() });
            }
            if words.is_some()
                || !sentences.last().is_some_and(Sentence::asks) && is_other_voice(line, &lines[asked])
            {
                open_request = None;
            }
        }
        let quoted =
            quotes.iter().find(|quote| quote.line == line.number && line.text.contains(&quote.words));
        let is_withdrawn =
            spoken.get(index + 1).and_then(|next| next.first()).is_some_and(Sentence::withdraws);
        if let Some(text) = words.or(quoted.map(|quote| quote.words.clone()))
            && !is_withdrawn
        {
            commitments.push(Commitment { promise: Line { text, ..line.clone() }, request });
        }
        if sentences.iter().any(Sentence::is_request) {
            open_request = Some(index);
        }
    }
    commitments
}

/// The sentences that promise something, unless the speaker goes on to take them back.
fn promised_words(sentences: &[Sentence]) -> Option<String> {
    let standing =
        sentences.iter().rposition(Sentence::withdraws).map_or(sentences, |last| &sentences[last..]);
    joined(standing.iter().filter(|sentence| sentence.is_promise()))
}

fn joined<'a>(sentences: impl Iterator<Item = &'a Sentence<'a>>) -> Option<String> {
    let texts: Vec<&str> = sentences.map(|sentence| sentence.text).collect();
    if texts.is_empty() { None } else { Some(texts.join(" ")) }
}

fn accepts(reply: &[Sentence]) -> bool {
    reply.first().is_some_and(|first| first.wording.acceptance.is_match(&first.plain))
        && !reply.iter().any(Sentence::holds_back)
}

/// Whether the marks allow `line` to be someone's reply to `request`.
fn may_reply(line: &Line, request: &Line) -> bool {
    let is_same_person = match (line.speaker(), request.speaker()) {
        (Some(Speaker::Me), Some(Speaker::Me)) => true,
        _ => line.person.is_some() && line.person == request.person,
    };
    !is_same_person && line.start - request.end <= MAX_TIME_TO_REPLY
}

/// Whether the marks show that two lines are by different people. Without that, `line` may go on with the request.
fn is_other_voice(line: &Line, request: &Line) -> bool {
    line.speaker() != request.speaker()
        || line.person != request.person
        || word_count(&line.text) > MIN_QUOTED_WORDS
}

/// Finds the sentence of `lines` that has the words of a language model's `quotation`.
///
/// `None` if no line has them, or if that sentence cannot be a promise: it asks, doubts, reports, or has no sign of
/// something that the speaker is still to do.
pub fn locate_quote(quotation: &str, lines: &[Line]) -> Option<Quote> {
    let wanted = sentences(quotation).into_iter().max_by_key(|sentence| sentence.len())?;
    if word_count(wanted) < MIN_QUOTED_WORDS {
        return None;
    }
    let wanted = skeleton(wanted);
    for line in lines.iter().filter(|line| skeleton(&line.text).contains(&wanted)) {
        for sentence in Sentence::all_of(&line.text) {
            if skeleton(sentence.text).contains(&wanted) && sentence.may_be_promise() {
                return Some(Quote { line: line.number, words: sentence.text.to_owned() });
            }
        }
    }
    None
}

/// The quote after its line, which read `old_text`, has become `line`. `None` if the promise is no longer there.
pub fn moved_quote(quote: &Quote, old_text: &str, line: &Line) -> Option<Quote> {
    if line.text.contains(&quote.words) {
        return Some(quote.clone());
    }
    let position = sentences(old_text).iter().position(|sentence| *sentence == quote.words)?;
    locate_quote(sentences(&line.text).get(position)?, std::slice::from_ref(line))
}
