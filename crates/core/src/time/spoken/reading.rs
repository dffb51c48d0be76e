//! Decides which phrase of time in a sentence is the one that counts, and what for.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use regex::Regex;

use super::meaning::{Direction, Meaning, Week};
use super::phrases::{self, Phrase};
use super::{chinese, english};
use crate::text::{pattern, plain_form, shows_the_past};
use crate::time::units::Millis;

/// After one of these, a time is when something is to happen, and not when it was talked about.
static BEFORE_A_PLANNED_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\b(?:for|by|until|till|about|before|after|to|due|every)|关于|到|定在) ?$"));
/// These words only tie a time to its sentence, so they are taken out together with it.
static PREPOSITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:on|in|at|over|during|from|since) $"));

/// The time that a request asks about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RequestedTime {
    /// The words as the request has them.
    pub words: String,
    /// What they mean. "Last Wednesday", said on a Thursday, may mean either of two days.
    pub periods: Vec<Range<Millis>>,
    /// Whether they mean "just now", so that the newest lines matter most.
    pub is_just_now: bool,
    /// The request without those words.
    pub rest: String,
}

pub(super) fn phrases_in(plain: &str) -> Vec<Phrase> {
    let chinese_rules = if plain.is_ascii() { &[] } else { chinese::RULES.as_slice() };
    phrases::find(english::RULES.iter().chain(chinese_rules), plain)
}

/// Finds the words of `request` that say when something was talked about.
pub fn requested_time(request: &str, now: Millis, zone: &TimeZone) -> Option<RequestedTime> {
    let plain = plain_form(request);
    let mut phrases = phrases_in(&plain);
    // In "what did I promise on Monday to do today?" the time that can only be past is the one that counts.
    phrases.sort_by_key(|phrase| phrase.meaning.period(Direction::Future, now, zone).is_some());
    for Phrase { bytes, meaning } in phrases {
        let before = &plain[..bytes.start];
        if BEFORE_A_PLANNED_TIME.is_match(before) || (may_lie_ahead(meaning) && !shows_the_past(request)) {
            continue;
        }
        let Some(mut period) = meaning.period(Direction::Past, now, zone) else { continue };
        let mut words_start = bytes.start;
        if before.ends_with("since ") {
            words_start -= "since ".len();
            period.end = now + 1;
        }
        let cut = PREPOSITION.find(before).map_or(bytes.start, |word| word.start());
        let mut periods = vec![period];
        if let Meaning::Weekday(day, Week::Latest, hours) = meaning
            && !before.ends_with("since ")
        {
            periods.extend(Meaning::Weekday(day, Week::Calendar(-1), hours).period(
                Direction::Past,
                now,
                zone,
            ));
            periods.dedup();
        }
        return Some(RequestedTime {
            words: request[words_start..bytes.end].to_owned(),
            periods,
            is_just_now: meaning == Meaning::JustNow,
            rest: format!("{} {}", request[..cut].trim_end(), request[bytes.end..].trim_start()),
        });
    }
    None
}

/// Whether the same words could name a time to come, as "Friday" does in "dinner on Friday".
fn may_lie_ahead(meaning: Meaning) -> bool {
    matches!(
        meaning,
        Meaning::Weekday(_, Week::Nearest, _)
            | Meaning::Weekend(Week::Nearest | Week::Calendar(0))
            | Meaning::Date { year: None, .. }
            | Meaning::Month { year: None, .. }
    )
}

/// The period that `text` names, if it is one phrase of time and nothing else.
pub(crate) fn period_called(text: &str, now: Millis, zone: &TimeZone) -> Option<Range<Millis>> {
    let whole = phrases_in(&plain_form(text)).into_iter().find(|phrase| phrase.bytes == (0..text.len()))?;
    whole.meaning.period(Direction::Past, now, zone).or(whole.meaning.period(Direction::Future, now, zone))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::time::display::date_and_minute;
    use crate::time::parsing::parse_time;
    use crate::time::spoken::due_date;

    fn zone() -> TimeZone {
        TimeZone::fixed(jiff::tz::offset(8))
    }

    /// A Thursday.
    fn now() -> Millis {
        parse_time("now", "2026-03-05 14:30", &zone()).unwrap()
    }

    #[test]
    fn a_request_is_read_in_the_users_zone() {
        for (request, words, from, to) in [
            ("What did we just agree on?", "just", "03-05 14:00", "03-05 14:30"),
            ("刚才说了什么", "刚才", "03-05 14:00", "03-05 14:30"),
            ("what did Kim say this morning", "this morning", "03-05 00:00", "03-05 12:00"),
            ("the call last Tuesday", "last Tuesday", "03-03 00:00", "03-04 00:00"),
            ("the call last Thursday", "last Thursday", "02-26 00:00", "02-27 00:00"),
            ("lunch on Tuesday last week", "Tuesday last week", "02-24 00:00", "02-25 00:00"),
            ("What did he say on Monday evening?", "Monday evening", "03-02 18:00", "03-03 00:00"),
            ("who called two days ago", "two days ago", "03-03 00:00", "03-04 00:00"),
            ("what was said last night", "last night", "03-04 18:00", "03-05 06:00"),
            ("what did we do at the weekend", "the weekend", "02-28 00:00", "03-02 00:00"),
            ("what was decided since Monday", "since Monday", "03-02 00:00", "03-05 14:30"),
            ("what did she say on the 27th", "the 27th", "02-27 00:00", "02-28 00:00"),
            ("what did we plan in February", "in February", "02-01 00:00", "03-01 00:00"),
            ("What did I say yesterday about Friday?", "yesterday", "03-04 00:00", "03-05 00:00"),
            ("昨天妈妈说什么了", "昨天", "03-04 00:00", "03-05 00:00"),
            ("上週二下午的會", "上週二下午", "02-24 12:00", "02-24 18:00"),
            ("三天前聊的", "三天前", "03-02 00:00", "03-03 00:00"),
            ("二月十二号说了什么", "二月十二号", "02-12 00:00", "02-13 00:00"),
        ] {
            let read = requested_time(request, now(), &zone()).expect(request);
            let shown =
                [read.periods[0].start, read.periods[0].end].map(|time| date_and_minute(time, &zone()));
            assert_eq!((read.words.as_str(), &shown[0][5..], &shown[1][5..]), (words, from, to), "{request}");
        }
    }

    #[test]
    fn a_time_at_which_something_is_to_happen_is_not_the_time_of_the_talk() {
        for request in [
            "dinner on Friday",
            "What did we plan for Friday?",
            "What is due by the 12th?",
            "What did she say about tomorrow?",
            "the meeting next week",
            "What was the second option?",
            "I just want the address",
            "二号线怎么走",
            "下周的计划",
            "What did we buy on Black Friday?",
        ] {
            assert_eq!(requested_time(request, now(), &zone()), None, "{request}");
        }
    }

    #[test]
    fn last_wednesday_said_on_a_thursday_may_be_either_of_two_days() {
        let read = requested_time("the call last Wednesday", now(), &zone()).unwrap();
        let days: Vec<String> =
            read.periods.iter().map(|period| date_and_minute(period.start, &zone())).collect();
        assert_eq!(days, ["2026-03-04 00:00", "2026-02-25 00:00"]);
    }

    #[test]
    fn the_rest_of_a_request_keeps_its_capitals() {
        let read = requested_time("What did Kim say on Monday about Rome?", now(), &zone()).unwrap();
        assert_eq!(read.rest, "What did Kim say about Rome?");
    }

    #[test]
    fn a_deadline_is_the_day_that_was_meant_when_it_was_spoken() {
        for (sentence, due) in [
            ("I'll send it by Friday.", Some("2026-03-06")),
            ("I'll send it on Thursday.", Some("2026-03-12")),
            ("I'll send it next Tuesday.", Some("2026-03-10")),
            ("I'll send Monday's slides by tomorrow.", Some("2026-03-06")),
            ("I'll ring you tomorrow night.", Some("2026-03-06")),
            ("I'll do it tonight.", Some("2026-03-05")),
            ("I'll do it this weekend.", Some("2026-03-08")),
            ("I'll do it by the end of the week.", Some("2026-03-06")),
            ("I'll pay by the end of the month.", Some("2026-03-31")),
            ("I'll pay in two weeks.", Some("2026-03-19")),
            ("I'll pay by the twenty-first.", Some("2026-03-21")),
            ("I'll pay on the 2nd.", Some("2026-04-02")),
            ("I'll pay on January 9.", Some("2027-01-09")),
            ("我下周三之前给你。", Some("2026-03-11")),
            ("我后天还你。", Some("2026-03-07")),
            ("我下个月5号还你。", Some("2026-04-05")),
            ("I'll send it on Friday March 20th.", Some("2026-03-20")),
            ("I'll send it on Monday the 30th.", Some("2026-03-30")),
            ("I'll send it on Thursday the 30th.", Some("2026-04-30")),
            ("I'll send it on Wednesday the 30th.", None),
            ("I'll pay a week from tomorrow.", Some("2026-03-13")),
            ("I'll pay two weeks from today.", Some("2026-03-19")),
            ("I'll pay a week on Monday.", Some("2026-03-16")),
            ("I'll pay next week, Tuesday latest.", Some("2026-03-10")),
            ("I can't today, but tomorrow.", Some("2026-03-06")),
            ("I'll come on Monday instead of tomorrow.", Some("2026-03-09")),
            ("I won't forget to ring tomorrow.", Some("2026-03-06")),
            ("今天来不及了，下周一给你。", Some("2026-03-09")),
            ("等一下周总，我拿个本子。", None),
            ("我下下个月五号还你。", Some("2026-05-05")),
            ("I'll return what I took yesterday.", None),
            ("I'll take the second one.", None),
            ("I'll pay on February 30.", None),
        ] {
            let found = due_date(sentence, now(), &zone()).map(|date| date.to_string());
            assert_eq!(found.as_deref(), due, "{sentence}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn no_words_make_it_panic(text in "(the |999 |0th |99th |years |ago |in |since |9999-99-99|十|九|号|月|週|天|前|İ|on ){0,8}") {
            requested_time(&format!("what did {text}"), now(), &zone());
            due_date(&text, now(), &zone());
        }
    }
}
