//! Goes through a conversation, and applies the rules of each sentence's language.

use super::promise::Promise;
use super::wording::Wording;
use super::{chinese, english};
use crate::model::memory::{Line, Speaker};
use crate::text::{is_han, plain_form, sentences, word_count};
use crate::time::spoken::{has_time, has_time_to_come};
use crate::time::{MINUTE, Millis, SECOND};

/// A reply comes within this many lines of its request. A question about details may lie between them.
const MAX_LINES_TO_REPLY: usize = 3;
/// It also comes within this time, or else it answers something that was not recorded.
const MAX_TIME_TO_REPLY: Millis = MINUTE;
/// A longer line is no mere filler between a request and its reply.
const MAX_WORDS_OF_FILLER: usize = 3;
/// A sentence goes on in the next line only after a pause that is shorter than this.
const MAX_PAUSE_IN_SENTENCE: Millis = 2 * SECOND;
/// A transcript without punctuation would otherwise be one sentence.
const MAX_LINES_OF_SENTENCE: usize = 4;
/// A sentence such as "Do that tomorrow" has at most this many words, and only adds a date to the one before it.
const MAX_WORDS_OF_ADDED_DATE: usize = 6;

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
        if wording.dated_task.is_match(plain) && has_time_to_come(plain) {
            starts.extend(wording.dated_task.find_iter(plain).map(|found| (found.start(), false)));
        }
        starts.extend(wording.reminder.find(plain).map(|found| (found.start(), true)));
        starts.extend(wording.undertaking.find(plain).map(|found| (found.start(), true)));
        starts.into_iter().any(|(start, is_surely_a_task)| {
            (is_surely_a_task || !wording.figure_of_speech.is_match(&plain[start..]))
                && self.stands_from(start)
        })
    }

    fn is_to_oneself(&self) -> bool {
        self.wording.to_oneself.is_match(&self.plain) && !self.wording.task.is_match(&self.plain)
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

/// The promises in `lines`, which are consecutive lines of one memory. A line makes at most one.
pub fn find(lines: &[Line]) -> Vec<Promise> {
    let groups: Vec<&[Line]> =
        lines.chunk_by(runs_on).flat_map(|run| run.chunks(MAX_LINES_OF_SENTENCE)).collect();
    let lines: Vec<Line> = groups.iter().map(|group| as_one_line(group)).collect();
    let spoken: Vec<Vec<Sentence>> = lines.iter().map(|line| Sentence::all_of(&line.text)).collect();
    let mut promises = Vec::new();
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
        let is_withdrawn =
            spoken.get(index + 1).and_then(|next| next.first()).is_some_and(Sentence::withdraws);
        if let Some(text) = words.filter(|_| !is_withdrawn) {
            let is_to_oneself = request.is_none() && sentences.iter().any(Sentence::is_to_oneself);
            let line = Line { text: text.clone(), ..line_with_start(groups[index], &text).clone() };
            promises.push(Promise { line, request, is_to_oneself });
        }
        if sentences.iter().any(Sentence::is_request) {
            open_request = Some(index);
        }
    }
    promises
}

/// Whether the sentence at the end of `line` goes on in `next`.
fn runs_on(line: &Line, next: &Line) -> bool {
    let text = line.text.trim_end();
    let is_unfinished = text.ends_with([',', '，'])
        || text.ends_with(is_han)
        || (text.ends_with(char::is_alphanumeric) && next.text.starts_with(char::is_lowercase));
    is_unfinished
        && (line.speaker(), &line.person) == (next.speaker(), &next.person)
        && next.start - line.end < MAX_PAUSE_IN_SENTENCE
}

fn as_one_line(group: &[Line]) -> Line {
    let mut whole = group[0].clone();
    for line in &group[1..] {
        let space = if line.text.starts_with(is_han) { "" } else { " " };
        whole.text += &format!("{space}{}", line.text);
        whole.end = line.end;
    }
    whole
}

/// The line of `group` in which `words` begin.
fn line_with_start<'a>(group: &'a [Line], words: &str) -> &'a Line {
    let first_sentence = sentences(words).first().copied().unwrap_or(words);
    let last = (1..group.len()).rfind(|&first| as_one_line(&group[first..]).text.contains(first_sentence));
    &group[last.unwrap_or(0)]
}

/// The sentences that promise something, unless the speaker goes on to take them back.
fn promised_words(sentences: &[Sentence]) -> Option<String> {
    let standing =
        sentences.iter().rposition(Sentence::withdraws).map_or(sentences, |last| &sentences[last..]);
    let mut promised: Vec<&Sentence> = Vec::new();
    let mut lacks_date = false;
    for sentence in standing {
        let adds_date =
            lacks_date && word_count(sentence.text) <= MAX_WORDS_OF_ADDED_DATE && has_time(sentence.text);
        let is_promise = sentence.is_promise();
        if is_promise || (adds_date && !sentence.asks()) {
            promised.push(sentence);
        }
        lacks_date = is_promise && !has_time(sentence.text);
    }
    joined(promised.into_iter())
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
        || word_count(&line.text) > MAX_WORDS_OF_FILLER
}
