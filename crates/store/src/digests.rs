//! Titles and summaries, and the lines that they rest on.

use earmark_core::argument::{choose, name_of};
use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::sources::Sources;
use earmark_core::search::CARD;
use rusqlite::{Row, params};

use crate::database::Sql;
use crate::encoding::{from_json, to_json};
use crate::error::Result;
use crate::transaction::{Reader, Writer};

const ORIGINS: [(&str, Origin); 5] = [
    ("lines", Origin::Lines),
    ("endpoint", Origin::Endpoint),
    ("user", Origin::User),
    ("import", Origin::Import),
    ("calendar", Origin::Calendar),
];

pub(crate) fn digest_from(row: &Row) -> rusqlite::Result<Option<Digest>> {
    let title = caption_from(row, "title", "title_origin")?;
    let summary = caption_from(row, "summary", "summary_origin")?;
    Ok(title.zip(summary).map(|(title, summary)| Digest { title, summary }))
}

fn caption_from(row: &Row, text_column: &str, origin_column: &str) -> rusqlite::Result<Option<Caption>> {
    let Some(text) = row.get(text_column)? else { return Ok(None) };
    let origin_name = row.get_ref(origin_column)?.as_str_or_null()?.unwrap_or_default();
    Ok(choose(origin_column, origin_name, &ORIGINS).ok().map(|origin| Caption { text, origin }))
}

impl Reader<'_> {
    pub fn caption_sources(&self, key: MemoryKey) -> Result<Sources> {
        let query = "SELECT sources FROM caption_sources WHERE memory = ?";
        Ok(self.sql().first(query, [key.0], |row| from_json(row, 0))?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn set_digest(&self, key: MemoryKey, Digest { title, summary }: &Digest) -> Result<()> {
        self.delete_passages(key, CARD..=CARD)?;
        let update =
            "UPDATE memories SET title = ?, title_origin = ?, summary = ?, summary_origin = ? WHERE key = ?";
        let [title_origin, summary_origin] =
            [title, summary].map(|caption| name_of(caption.origin, &ORIGINS));
        self.change_card(key, || {
            self.sql().run(update, params![title.text, title_origin, summary.text, summary_origin, key.0])?;
            Ok(())
        })
    }

    pub fn set_caption_sources(&self, key: MemoryKey, sources: &Sources) -> Result<()> {
        self.sql().run("DELETE FROM caption_sources WHERE memory = ?", [key.0])?;
        if *sources != Sources::default() {
            let insert = "INSERT INTO caption_sources (memory, sources) VALUES (?, ?)";
            self.sql().run(insert, params![key.0, to_json(sources)?])?;
        }
        Ok(())
    }
}
