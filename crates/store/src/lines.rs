//! Reading, adding, correcting and marking lines.

use earmark_core::argument::{choose, name_of};
use earmark_core::model::ids::{MemoryKey, Revision, StreamId};
use earmark_core::model::memory::{
    Line, MAX_LINE_NUMBER, Mark, MarkOrigin, OwnerPresence, Speaker, TextOrigin,
};
use earmark_core::text::is_cjk;
use earmark_core::time::Millis;
use rusqlite::{Row, params};

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

pub(crate) const LINE_COLUMNS: &str = "n, start, end, speaker, mark_origin, text, person, text_origin";
pub(crate) const SELECT_LINES: &str =
    "SELECT n, start, end, speaker, mark_origin, text, person, text_origin FROM lines WHERE memory = ?";

const SPEAKERS: [(&str, Speaker); 2] = [("me", Speaker::Me), ("others", Speaker::Others)];
const MARK_ORIGINS: [(&str, MarkOrigin); 3] =
    [("voice", MarkOrigin::Voice), ("user", MarkOrigin::User), ("import", MarkOrigin::Import)];

/// Reads a row that starts with the columns of [`SELECT_LINES`].
pub(crate) fn line_from(row: &Row) -> rusqlite::Result<Line> {
    let speaker = row.get_ref(3)?.as_str_or_null()?.and_then(|name| choose("speaker", name, &SPEAKERS).ok());
    let origin =
        row.get_ref(4)?.as_str_or_null()?.and_then(|name| choose("origin", name, &MARK_ORIGINS).ok());
    let mark = origin.map(|origin| Mark { speaker, origin });
    let text_origin =
        row.get_ref(7)?.as_str_or_null()?.and_then(|name| choose("origin", name, &TextOrigin::NAMES).ok());
    Ok(Line {
        number: row.get(0)?,
        start: row.get(1)?,
        end: row.get(2)?,
        mark,
        person: row.get(6)?,
        text: row.get(5)?,
        text_origin,
    })
}

fn text_origin_column(line: &Line) -> Option<&'static str> {
    Some(name_of(line.text_origin?, &TextOrigin::NAMES))
}

fn speaker_column(mark: Option<Mark>) -> Option<&'static str> {
    Some(name_of(mark?.speaker?, &SPEAKERS))
}

fn mark_origin_column(mark: Option<Mark>) -> Option<&'static str> {
    Some(name_of(mark?.origin, &MARK_ORIGINS))
}

impl Reader<'_> {
    /// Returns up to `limit` lines, from number `first` on.
    pub fn lines_from(&self, memory: MemoryKey, first: u32, limit: usize) -> Result<Vec<Line>> {
        let statement = format!("{SELECT_LINES} AND n >= ? ORDER BY n LIMIT ?");
        self.sql().all(&statement, params![memory.0, first, limit as i64], line_from)
    }

    /// Returns the last `limit` lines up to number `last`, in order.
    pub fn lines_up_to(&self, memory: MemoryKey, last: u32, limit: usize) -> Result<Vec<Line>> {
        let statement = format!("{SELECT_LINES} AND n <= ? ORDER BY n DESC LIMIT ?");
        let mut lines = self.sql().all(&statement, params![memory.0, last, limit as i64], line_from)?;
        lines.reverse();
        Ok(lines)
    }

    pub fn all_lines(&self, memory: MemoryKey) -> Result<Vec<Line>> {
        self.lines_from(memory, 1, MAX_LINE_NUMBER as usize)
    }

    pub fn line(&self, memory: MemoryKey, number: u32) -> Result<Option<Line>> {
        self.sql().first(&format!("{SELECT_LINES} AND n = ?"), params![memory.0, number], line_from)
    }

    /// Returns the numbers of a memory's lines that were spoken by one of these `people`, in order.
    pub fn lines_spoken_by(&self, memory: MemoryKey, people: &[String]) -> Result<Vec<u32>> {
        let query = "SELECT n FROM lines INDEXED BY lines_by_person WHERE person = ? AND memory = ?";
        let mut numbers = Vec::new();
        for person in people {
            numbers.extend(self.sql().all(query, params![person, memory.0], |row| row.get::<_, u32>(0))?);
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Returns the highest number among the lines that a memory had at `revision`, or 0.
    pub fn last_line_saved_by(&self, memory: MemoryKey, revision: Revision) -> Result<u32> {
        self.sql().value(
            "SELECT coalesce(max(n), 0) FROM lines WHERE memory = ? AND saved <= ?",
            [memory.0, revision.0],
        )
    }

    /// Returns each line's number and start, in order.
    pub fn line_starts(&self, memory: MemoryKey) -> Result<Vec<(u32, Millis)>> {
        self.sql()
            .all("SELECT n, start FROM lines WHERE memory = ? ORDER BY n", [memory.0], |row| row.try_into())
    }
}

impl Writer<'_> {
    /// Adds lines, makes them searchable, and brings the memory's totals up to date.
    pub fn add_lines(
        &self,
        memory: MemoryKey,
        lines: &[Line],
        stream: Option<StreamId>,
        now: Millis,
    ) -> Result<()> {
        let Some(last) = lines.last() else { return Ok(()) };
        let saved = self.revision()?.next();
        for line in lines {
            let (speaker, origin) = (speaker_column(line.mark), mark_origin_column(line.mark));
            self.sql().run(
                "INSERT INTO lines (memory, n, start, end, speaker, mark_origin, stream, saved, saved_at, text,
                                    person, text_origin)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    memory.0,
                    line.number,
                    line.start,
                    line.end,
                    speaker,
                    origin,
                    stream.map(|stream| stream.0),
                    saved.0,
                    now,
                    line.text,
                    line.person,
                    text_origin_column(line)
                ],
            )?;
        }
        self.index_lines(memory, lines)?;
        let started = lines.iter().map(|line| line.start).min();
        let ended = lines.iter().map(|line| line.end).max();
        let TextSize { bytes, cjk_bytes } = TextSize::of(lines);
        self.sql().run(
            "UPDATE memories SET total = max(total, ?), started = min(started, ?), ended = max(ended, ?),
                                 owner = max(owner, ?), bytes = bytes + ?, cjk_bytes = cjk_bytes + ?,
                                 line_count = line_count + ?, saved_at = coalesce(saved_at, ?) WHERE key = ?",
            params![
                last.number,
                started,
                ended,
                owner_presence(lines) as u8,
                bytes,
                cjk_bytes,
                lines.len() as i64,
                now,
                memory.0
            ],
        )?;
        self.raise_revision(memory)
    }

    /// Brings a memory's totals up to date after lines have gone or changed. Its highest number and its times stay.
    pub(crate) fn update_totals(&self, memory: MemoryKey) -> Result<()> {
        let lines = self.all_lines(memory)?;
        let TextSize { bytes, cjk_bytes } = TextSize::of(&lines);
        let statement =
            "UPDATE memories SET owner = ?, bytes = ?, cjk_bytes = ?, line_count = ? WHERE key = ?";
        self.sql().run(
            statement,
            params![owner_presence(&lines) as u8, bytes, cjk_bytes, lines.len() as i64, memory.0],
        )?;
        self.raise_revision(memory)
    }

    /// Stores the words of `lines`, which are lines of `memory`.
    pub fn set_texts(&self, memory: MemoryKey, lines: &[Line]) -> Result<()> {
        let changed = self.revision()?.next();
        for line in lines {
            let update = "UPDATE lines SET text = ?, text_origin = ?, changed = ? WHERE memory = ? AND n = ?";
            self.sql().run(
                update,
                params![line.text, text_origin_column(line), changed.0, memory.0, line.number],
            )?;
            self.unindex_line(memory, line.number)?;
        }
        self.index_lines(memory, lines)?;
        self.delete_passages_of(memory, lines)?;
        self.update_totals(memory)
    }

    /// Stores the marks and the speakers' names of `lines`, which are lines of `memory`.
    pub fn set_speakers(&self, memory: MemoryKey, lines: &[Line]) -> Result<()> {
        for Line { number, mark, person, .. } in lines {
            let update =
                "UPDATE lines SET speaker = ?, mark_origin = ?, person = ? WHERE memory = ? AND n = ?";
            self.sql().run(
                update,
                params![speaker_column(*mark), mark_origin_column(*mark), person, memory.0, number],
            )?;
        }
        let owners_lines =
            self.sql().all(&format!("{SELECT_LINES} AND speaker = 'me'"), [memory.0], line_from)?;
        let statement = "UPDATE memories SET owner = ? WHERE key = ?";
        self.sql().run(statement, params![owner_presence(&owners_lines) as u8, memory.0])?;
        self.raise_revision(memory)
    }
}

#[derive(Default)]
struct TextSize {
    bytes: i64,
    /// How many of the bytes are Chinese, Japanese or Korean.
    cjk_bytes: i64,
}

impl TextSize {
    fn of(lines: &[Line]) -> Self {
        let mut size = Self::default();
        for character in lines.iter().flat_map(|line| line.text.chars()) {
            size.bytes += character.len_utf8() as i64;
            if is_cjk(character) {
                size.cjk_bytes += character.len_utf8() as i64;
            }
        }
        size
    }
}

fn owner_presence(lines: &[Line]) -> OwnerPresence {
    let mut presence = OwnerPresence::NoLine;
    for line in lines {
        presence = presence.max(OwnerPresence::shown_by(line));
        if presence == OwnerPresence::TookPart {
            break;
        }
    }
    presence
}
