//! What a reader is given: some lines of a memory, and what was known before them.

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::model::{Prompt, object_schema};
use crate::commitments::Tracked;
use crate::model::caption::Digest;
use crate::model::memory::{Line, ME};
use crate::model::statement::Statement;
use crate::render::{escape, escape_name, fields::shortened};
use crate::text::Script;
use crate::time::{Millis, zoned};

/// It is the same for every memory, so that a local server can keep its tokens from one request to the next.
///
/// The order of the fields matters to a small model. If it writes the line numbers before the sentence, it cuts the
/// talk into even pieces. If it writes the summary first, it sums up the known statements. It copies any example.
const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// A small model heeds most what it has read last.
const REMINDER: &str = "Write only what this conversation says. Do not copy a known statement.";

/// A line is cut to this many characters, so that any line fits in a request.
const MAX_ROW_CHARS: usize = 900;
/// What a row takes beside its words.
const ROW_OVERHEAD_BYTES: usize = 14;
/// The most items of each kind in one reply. It ends a small model that would never stop.
pub(super) const MAX_ITEMS: usize = 40;

/// How many bytes of each kind a request may have.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub lines: usize,
    pub statements: usize,
    pub commitments: usize,
}

impl Sizes {
    /// With the instructions, this fits in one result of a tool.
    pub const FOR_ASSISTANT: Self = Self { lines: 7000, statements: 9000, commitments: 4000 };

    /// A token is at least three bytes in English and in Chinese. So a request takes at most half of the context,
    /// besides the instructions. The rest is for the reply.
    pub fn for_context(tokens: usize) -> Self {
        let Self { lines, statements, commitments } = Self::FOR_ASSISTANT;
        Self {
            lines: lines.min(tokens * 2 / 3),
            statements: statements.min(tokens / 2),
            commitments: commitments.min(tokens / 4),
        }
    }

    /// How many of `lines`, from the first on, make one part. It is at least one.
    pub fn lines_in_part(self, lines: &[Line]) -> usize {
        count_fitting(lines, self.lines, |line| row(line).len().max(ROW_OVERHEAD_BYTES))
            .max(1)
            .min(lines.len())
    }
}

/// A statement from an earlier reading.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownStatement {
    pub statement: Statement,
    pub spoken: Millis,
}

/// One part of one memory, ready to be read.
#[derive(Debug, Clone)]
pub struct Task {
    /// There is at least one.
    pub lines: Vec<Line>,
    /// The title and the summary that the earlier parts have got.
    pub so_far: Option<Digest>,
    /// The names of the people who were there, with their other names.
    pub people: Vec<String>,
    /// The scripts in which the user talks.
    pub scripts: Vec<Script>,
    /// The statements that stand, and the commitments that are open, nearest first.
    pub statements: Vec<KnownStatement>,
    pub commitments: Vec<Tracked>,
    /// The lines in which the rules have found a promise.
    pub possible_promises: Vec<u32>,
    pub zone: TimeZone,
}

impl Task {
    /// Leaves out the statements and the commitments that do not fit, except those whose id is `wanted`.
    pub fn fit(&mut self, sizes: Sizes, wanted: &[String]) {
        let count =
            count_fitting(&self.statements, sizes.statements, |known| self.statement_row(known).len());
        let surplus = self.statements.split_off(count);
        self.statements.extend(surplus.into_iter().filter(|known| wanted.contains(&known.statement.id)));
        let count =
            count_fitting(&self.commitments, sizes.commitments, |open| self.commitment_row(open).len());
        let surplus = self.commitments.split_off(count);
        self.commitments.extend(surplus.into_iter().filter(|open| wanted.contains(&open.stored.id)));
    }

    pub fn prompt(&self) -> Prompt {
        let section = |tag: &str, rows: String| {
            if rows.is_empty() { rows } else { format!("<{tag}>\n{rows}</{tag}>\n") }
        };
        let mut known: Vec<&KnownStatement> = self.statements.iter().collect();
        known.sort_by_key(|each| each.spoken);
        let so_far = self
            .so_far
            .iter()
            .map(|digest| escape(&format!("{}. {}", digest.title.text, digest.summary.text)) + "\n");
        let languages: Vec<&str> = self.scripts.iter().map(|script| language_name(*script)).collect();
        let promises: Vec<String> = self.possible_promises.iter().map(u32::to_string).collect();
        let date = zoned(self.lines[0].start, &self.zone).strftime("%A %Y-%m-%d %H:%M");
        let text = [
            format!("<languages>{}</languages>\n", languages.join(", ")),
            section("known_statements", known.into_iter().map(|each| self.statement_row(each)).collect()),
            section(
                "open_commitments",
                self.commitments.iter().map(|each| self.commitment_row(each)).collect(),
            ),
            section("so_far", so_far.collect()),
            format!(
                "<conversation date=\"{date}\">\n{}</conversation>\n",
                String::from_iter(self.lines.iter().map(row))
            ),
            format!("<possible_promises>{}</possible_promises>\n{REMINDER}", promises.join(", ")),
        ];
        Prompt { instructions: INSTRUCTIONS, text: text.concat(), schema: self.schema() }
    }

    fn statement_row(&self, KnownStatement { statement, spoken }: &KnownStatement) -> String {
        let date = zoned(*spoken, &self.zone).strftime("%m-%d");
        escape(&format!("{} ({date}) {}: {}", statement.id, statement.matter, statement.text)) + "\n"
    }

    fn commitment_row(&self, open: &Tracked) -> String {
        let stored = &open.stored;
        let date = zoned(open.made_in.line.start, &self.zone).strftime("%m-%d");
        let to = stored.to.as_ref().map(|name| format!(" to {name}")).unwrap_or_default();
        let due = open.due.map(|due| format!(", due {}", due.strftime("%m-%d"))).unwrap_or_default();
        let request = stored.request.as_ref().map_or("", |quote| quote.words.as_str());
        let task = stored
            .task
            .clone()
            .unwrap_or_else(|| shortened(format!("{request} {}", stored.words).trim(), MAX_ROW_CHARS / 3));
        escape(&format!("{} ({date}) {}{to}{due}: {task}", stored.id, open.maker())) + "\n"
    }

    /// A server that follows the schema cannot name an id that it was not given.
    fn schema(&self) -> Value {
        let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
        let list = |items: Value, most: usize| json!({"type": "array", "items": items, "maxItems": most.min(MAX_ITEMS)});
        let id_of = |ids: Vec<&String>| json!({"type": "string", "enum": Vec::from_iter([""].into_iter().chain(ids.into_iter().map(String::as_str)))});
        let statement = object_schema(json!({
            "matter": text,
            "text": text,
            "lines": list(number.clone(), 6),
            "translations": list(text.clone(), self.scripts.len().saturating_sub(1)),
            "replaces": id_of(self.statements.iter().map(|known| &known.statement.id).collect()),
        }));
        let commitment =
            object_schema(json!({"line": number, "task": text, "by": text, "to": text, "due": text}));
        let update = object_schema(json!({
            "id": id_of(self.commitments.iter().map(|open| &open.stored.id).collect()),
            "line": number,
            "state": {"type": "string", "enum": ["open", "done", "cancelled"]},
            "due": text,
        }));
        let name = object_schema(json!({"person": text, "name": text, "line": number}));
        let line_count = self.lines.len();
        object_schema(json!({
            "statements": list(statement, line_count / 2 + 2),
            "commitments": list(commitment, line_count / 4 + 2),
            "not_commitments": list(number, self.possible_promises.len()),
            "updates": list(update, self.commitments.len().min(line_count / 4 + 2)),
            "names": list(name, 3),
            "title": text,
            "summary": text,
        }))
    }
}

/// Earmark starts each row with its number and its speaker, and speech holds no line break, so it can forge neither.
fn row(line: &Line) -> String {
    format!("[{}] {}: {}\n", line.number, speaker_of(line), escape(&shortened(&line.text, MAX_ROW_CHARS)))
}

/// Who spoke `line`, as a row of a prompt says it.
pub(super) fn speaker_of(line: &Line) -> String {
    escape_name(line.other_person().or(line.label(ME)).unwrap_or("Unknown"))
}

fn language_name(script: Script) -> &'static str {
    match script {
        Script::Spaced => "English",
        Script::Chinese => "Chinese",
        Script::Japanese => "Japanese",
        Script::Korean => "Korean",
    }
}

fn count_fitting<T>(items: &[T], budget: usize, size: impl Fn(&T) -> usize) -> usize {
    let mut used = 0;
    let fits = |item: &&T| {
        used += size(item);
        used <= budget
    };
    items.iter().take_while(fits).count()
}
