//! The part of the upgrade to format version 4 that needs Earmark's rules for text.
//!
//! It has its own SQL, because the rest of this crate is written for the newest version.

use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::memory::{Line, TextOrigin};
use earmark_core::model::moved::MovedLines;
use earmark_core::model::sources::Sources;
use earmark_core::text::fold_name;
use rusqlite::{Connection, params};

use crate::database::Sql;
use crate::encoding::to_json;
use crate::error::Result;

pub(crate) fn complete(sql: &Connection) -> Result<()> {
    join_profiles(sql)?;
    record_sources(sql)
}

/// Joins the profiles whose names differ only in case, which format version 1 could hold.
fn join_profiles(sql: &Connection) -> Result<()> {
    let query = "SELECT DISTINCT person FROM enrolments WHERE person IS NOT NULL ORDER BY person";
    let names: Vec<String> = sql.all(query, [], |row| row.get(0))?;
    for (index, name) in names.iter().enumerate() {
        if let Some(first) = names[..index].iter().find(|earlier| fold_name(earlier) == fold_name(name)) {
            sql.run("UPDATE enrolments SET person = ? WHERE person = ?", [first, name])?;
            sql.run("UPDATE lines SET person = ? WHERE person = ?", [first, name])?;
        }
    }
    Ok(())
}

fn record_sources(sql: &Connection) -> Result<()> {
    let query = "SELECT key FROM memories WHERE title_origin IN ('user', 'import') OR summary_origin IN ('user', 'import')";
    for key in sql.all(query, [], |row| row.get::<_, i64>(0))? {
        let digest = Digest { title: caption(sql, key, "title")?, summary: caption(sql, key, "summary")? };
        let query = "SELECT n, text, text_origin IS 'user' FROM lines WHERE memory = ? ORDER BY n";
        let lines = sql.all(query, [key], |row| {
            let text_origin = if row.get(2)? { Some(TextOrigin::User) } else { None };
            Ok(Line { number: row.get(0)?, text: row.get(1)?, text_origin, ..Line::default() })
        })?;
        let query = "SELECT first_line, last_line, to_id FROM moved_lines WHERE memory = ?";
        let moved = sql.all(query, [key], |row| {
            Ok(MovedLines { numbers: row.get(0)?..=row.get(1)?, to: row.get(2)? })
        })?;
        let sources = digest.sources(&lines, &digest.guess_earlier_sources(&lines, &moved));
        if sources != Sources::default() {
            sql.run(
                "INSERT INTO caption_sources (memory, sources) VALUES (?, ?)",
                params![key, to_json(&sources)?],
            )?;
        }
    }
    Ok(())
}

fn caption(sql: &Connection, key: i64, column: &str) -> Result<Caption> {
    let text = sql.value(&format!("SELECT {column} FROM memories WHERE key = ?"), [key])?;
    let origin: String = sql.value(&format!("SELECT {column}_origin FROM memories WHERE key = ?"), [key])?;
    let origin = match origin.as_str() {
        "user" => Origin::User,
        "import" => Origin::Import,
        _ => Origin::Lines,
    };
    Ok(Caption { text, origin })
}
