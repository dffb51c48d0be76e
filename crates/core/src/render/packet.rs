//! The text of `recall_context`. It is never longer than the budget that the caller gives.

use jiff::tz::TimeZone;

use super::card::media_attribute;
use super::caveats::Caveats;
use super::markup::{CUT, attributes, clip, escape, named_row, note};
use super::size::{
    RESULT_BYTES, RESULT_LIMIT, fits_in_result, most_bytes_per_char, take_fitting, weight, width,
};
use super::statement;
use crate::model::memory::Line;
use crate::model::note::text_of;
use crate::search::excerpt::{Excerpt, source};
use crate::search::picking::{self, Order};
use crate::time;

/// An excerpt that is cut to fewer code points than this says nothing, and is left out.
const MIN_WORDS_WIDTH: usize = 12;
/// No budget is larger than a result. So a text that is cut at this limit could not have fitted whole either.
const WHOLE_WORDS: usize = RESULT_LIMIT;

/// The rest of a result is kept for its notes.
const BYTES_OF_EXCERPTS: usize = RESULT_BYTES - 2000;

/// The excerpts that fit in the budget, and their text.
#[derive(Debug, Default)]
pub struct Packet {
    pub excerpts: Vec<Excerpt>,
    pub text: String,
    pub caveats: Caveats,
}

impl Packet {
    /// Fills the budget with up to `limit` of the `ranked` excerpts. If the best does not fit, it is cut to fit.
    ///
    /// The `caveats` stand first. They take at most half of the budget, and never the room of the best excerpt.
    pub fn of_best(
        ranked: &[Excerpt],
        order: Order,
        mut caveats: Caveats,
        limit: usize,
        budget: usize,
        zone: &TimeZone,
    ) -> Self {
        // A budget in code points reaches the limit on bytes only if it is large, and the text is not Latin.
        let size = |text: &str| width(text).max(weight(text) * budget / RESULT_LIMIT + 1);
        let best_size = ranked.first().map_or(0, |best| size(&whole_block(best, zone)));
        let notes_budget =
            if best_size <= budget { (budget / 2).min(budget - best_size) } else { budget / 2 };
        caveats.has_only_weak = !ranked.is_empty() && ranked.iter().all(|excerpt| excerpt.is_weak);
        let notes = take_fitting(caveats.notes().iter().map(|text| note(text)), 0, notes_budget).concat();
        let budget_left = budget.saturating_sub(size(&notes) * usize::from(!notes.is_empty()));

        let mut packet = match ranked.first() {
            Some(best) if best_size > budget_left => Self::of_start(best, budget_left, zone),
            _ => {
                let mut excerpts = picking::within_budget(ranked, limit, budget_left, |excerpt| {
                    size(&whole_block(excerpt, zone))
                });
                order.sort(&mut excerpts);
                let text = excerpts.iter().map(|excerpt| whole_block(excerpt, zone)).collect();
                Self { excerpts, text, ..Self::default() }
            }
        };
        packet.text.insert_str(0, &notes);
        let is_left_out = |excerpt: &Excerpt| {
            !excerpt.is_weak && !packet.excerpts.iter().any(|shown| shown.touches(excerpt))
        };
        if ranked.is_empty() {
            packet.try_append(&note("Nothing is remembered about this."), budget);
        } else if ranked.iter().any(is_left_out) {
            packet.try_append(&note("More was found; raise max_chars or limit."), budget);
        }
        Self { caveats, ..packet }
    }

    /// Takes the last of `views` that fits. If even the first does not fit, the packet holds its start.
    ///
    /// The first view is the one excerpt that was asked for. Each later view adds some of what surrounds it.
    pub fn of_widest(views: Vec<Vec<Excerpt>>, budget: usize, zone: &TimeZone) -> Self {
        let mut widest = None;
        for excerpts in views {
            let text: String = excerpts.iter().map(|excerpt| whole_block(excerpt, zone)).collect();
            if fits(&text, budget) {
                widest = Some(Self { excerpts, text, ..Self::default() });
            } else if let (None, Some(asked)) = (&widest, excerpts.first()) {
                return Self::of_start_with_note(asked, budget, zone);
            } else {
                break;
            }
        }
        widest.unwrap_or_default()
    }

    /// The start of an excerpt that does not fit, and a note that says how to get the rest.
    fn of_start_with_note(excerpt: &Excerpt, budget: usize, zone: &TimeZone) -> Self {
        let last = *excerpt.numbers().end();
        let goes_on_at =
            |next| note(&format!("It goes on at source={}", source(&excerpt.memory, next..=last)));
        let is_cut = if budget == RESULT_LIMIT && !excerpt.memory.is_note() {
            note("It is cut; fetch_transcript has it whole.")
        } else {
            note("It is cut; raise max_chars.")
        };
        // The first note is longest when it names a range, which has a hyphen and a second number.
        let note_width = (width(&goes_on_at(last)) + 1 + last.to_string().len()).max(width(&is_cut));
        let mut packet = Self::of_start(excerpt, budget.saturating_sub(note_width), zone);
        let last_note = match packet.excerpts.first().map(|shown| *shown.numbers().end()) {
            Some(last_shown) if last_shown < last => goes_on_at(last_shown + 1),
            _ => is_cut,
        };
        packet.try_append(&last_note, budget);
        packet
    }

    /// As many of an excerpt's lines as fit, or else as much of its first line as fits.
    fn of_start(excerpt: &Excerpt, budget: usize, zone: &TimeZone) -> Self {
        let lines = &excerpt.lines;
        let starts: Vec<&[Line]> = (1..=lines.len()).map(|count| &lines[..count]).collect();
        let fitting = starts.partition_point(|start| fits(&block(excerpt, start, WHOLE_WORDS, zone), budget));
        let shown = &lines[..fitting.max(1)];
        let mut words_limit = WHOLE_WORDS;
        if fitting == 0 {
            let markup_width = width(&block(excerpt, shown, 0, zone)).saturating_sub(width(CUT));
            let bytes_per_char = most_bytes_per_char(&shown[0].text);
            words_limit = budget.min(BYTES_OF_EXCERPTS / bytes_per_char).saturating_sub(markup_width);
            if words_limit < width(CUT) + MIN_WORDS_WIDTH {
                return Self::default();
            }
        }
        let text = block(excerpt, shown, words_limit, zone);
        if width(&text) > budget {
            return Self::default();
        }
        Self { excerpts: vec![Excerpt { lines: shown.to_vec(), ..excerpt.clone() }], text, ..Self::default() }
    }

    fn try_append(&mut self, text: &str, budget: usize) {
        let longer = format!("{}{text}", self.text);
        if width(&longer) <= budget && fits_in_result(&longer) {
            self.text = longer;
        }
    }
}

fn fits(excerpts: &str, budget: usize) -> bool {
    excerpts.len() <= BYTES_OF_EXCERPTS && width(excerpts) <= budget
}

pub(super) fn whole_block(excerpt: &Excerpt, zone: &TimeZone) -> String {
    block(excerpt, &excerpt.lines, WHOLE_WORDS, zone)
}

/// Renders one or more `lines` of an excerpt. The words of each row, or the text of a note, take at most `words_limit`.
fn block(excerpt: &Excerpt, lines: &[Line], words_limit: usize, zone: &TimeZone) -> String {
    let memory = &excerpt.memory;
    let (first, last) = (&lines[0], &lines[lines.len() - 1]);
    let note = memory.note.as_ref();
    // A recording's rows have their own times, but a note's time must be in its tag.
    let date_format = if memory.is_note() { "%a %Y-%m-%d %H:%M" } else { "%a %Y-%m-%d" };
    let date = time::zoned(first.start, zone).strftime(date_format).to_string();
    let tag = attributes([
        ("source", Some(source(memory, first.number..=last.number).as_str())),
        ("date", Some(date.as_str())),
        ("match", if excerpt.is_weak { Some("weak") } else { None }),
        ("later_than", excerpt.replaced_memory()),
        ("shared_by", memory.sharer().as_deref()),
        media_attribute(memory),
        ("note", note.map(|note| note.kind.name())),
        ("role", note.and_then(|note| note.role).map(|role| role.name())),
        ("actor", note.and_then(|note| note.actor.as_deref())),
        ("scope", note.and_then(|note| note.scope.as_deref())),
    ]);
    let body = if memory.is_note() {
        format!("text: {}\n", clip(&text_of(lines, memory.total), words_limit, escape))
    } else {
        let runs = lines.chunk_by(|a, b| a.number + 1 == b.number);
        let rows = runs
            .map(|run| String::from_iter(run.iter().map(|line| named_row(line, words_limit, memory, zone))));
        Vec::from_iter(rows).join("(…)\n") + &statement::tags(&excerpt.statements, zone)
    };
    format!("<excerpt{tag}>\n{body}</excerpt>\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};

    fn excerpt(texts: &[&str]) -> Excerpt {
        Excerpt::new(&recording("Title"), lines(texts), 1.0).unwrap()
    }

    #[test]
    fn no_budget_is_exceeded() {
        let long = "a < b ".repeat(30);
        for budget in 1..500 {
            let mut excerpts = vec![excerpt(&[&long, "Next."]), excerpt(&["Short."])];
            excerpts[1].memory.key.0 += 1;
            let best =
                Packet::of_best(&excerpts, Order::AsSpoken, Caveats::default(), 5, budget, &TimeZone::UTC);
            let widest = Packet::of_widest(vec![excerpts[..1].to_vec(), excerpts], budget, &TimeZone::UTC);
            assert!(width(&best.text) <= budget && width(&widest.text) <= budget, "{budget}");
            assert!(
                budget < 150 || (best.text.contains("a &lt; b") && widest.text.contains("a &lt; b")),
                "{budget}"
            );
        }
    }

    #[test]
    fn a_source_that_does_not_fit_says_how_to_get_the_rest() {
        let long = "x".repeat(2 * RESULT_LIMIT);
        let opened = |texts: &[&str], budget| {
            Packet::of_widest(vec![vec![excerpt(texts)]], budget, &TimeZone::UTC).text
        };
        assert!(opened(&["Short.", &long, "Last."], 500).ends_with("source=m1#2-3</note>\n"));
        assert!(opened(&[&long], 500).ends_with("raise max_chars.</note>\n"));
        assert!(opened(&[&long], RESULT_LIMIT).ends_with("fetch_transcript has it whole.</note>\n"));
    }
}
