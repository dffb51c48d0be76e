//! The databases that each release wrote open with every value that they had.

use std::path::Path;

use earmark_store::{Outbox, Spool, Store};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::files::{RELEASES, read_tables, unpack};

/// Checks that a file of each released home has the same rows after `open` as before. New columns may be added.
fn check_opens_whole(name: &str, open: impl Fn(&Path)) {
    for release in RELEASES {
        check_release(release, name, &open);
    }
}

fn check_release(release: &str, name: &str, open: impl Fn(&Path)) {
    let facts = std::fs::read(format!("{release}/facts.json")).unwrap();
    let row_counts = &serde_json::from_slice::<serde_json::Value>(&facts).unwrap()["row_counts"][name];
    let [untouched, opened] = [(); 2].map(|()| unpack(release));
    open(&opened.path().join("home").join(name));
    let [before, after] =
        [untouched, opened].map(|folder| read_tables(&folder.path().join("home").join(name)));

    assert_eq!(before.len(), row_counts.as_object().unwrap().len());
    for (table, old_rows) in before {
        if table == "promise_quotes" {
            // Format version 5 has made a commitment of each.
            assert_eq!(old_rows.len(), after["commitments"].len());
            continue;
        }
        assert!(row_counts[&table] == old_rows.len() && old_rows.len() == after[&table].len(), "{table}");
        for (old_row, new_row) in old_rows.iter().zip(&after[&table]) {
            let mut new_row = new_row.clone();
            if table == "voices" {
                // Format version 3 has moved the speaker's name from a voice to its line.
                let mut lines = after["lines"].iter();
                let line = lines
                    .find(|line| line["memory"] == old_row["memory"] && line["n"] == old_row["n"])
                    .unwrap();
                let had_name = old_row["person"] != Value::Null;
                new_row
                    .insert("person".to_owned(), if had_name { line["person"].clone() } else { Value::Null });
            }
            assert!(old_row.iter().all(|(column, value)| new_row[column] == *value), "{table}: {new_row:?}");
        }
    }
}

#[test]
fn the_store_keeps_every_value_and_needs_no_new_vectors() {
    check_opens_whole("earmark.db", |path| {
        let store = Store::open(path).unwrap();
        store.write(|store| store.use_text_model("paraphrase-multilingual-MiniLM-L12-v2")).unwrap();
    });
}

#[test]
fn the_spool_keeps_every_value() {
    check_opens_whole("spool.db", |path| drop(Spool::open(path).unwrap()));
}

#[test]
fn the_outbox_keeps_every_value() {
    check_opens_whole("outbox/lapel.db", |path| drop(Outbox::open(path).unwrap()));
}

#[test]
fn another_text_model_has_every_memory_embedded_again_and_changes_no_revision() {
    let folder = unpack(RELEASES[0]);
    let path = folder.path().join("home/earmark.db");
    let before = read_tables(&path);
    Store::open(&path).unwrap().write(|store| store.use_text_model("another")).unwrap();
    let after = read_tables(&path);

    assert!(after["passages"].is_empty() && after["sketches"].is_empty());
    assert_eq!(after["revision_counter"], before["revision_counter"]);
    for (old, new) in before["memories"].iter().zip(&after["memories"]) {
        assert_eq!((&new["revision"], &new["embedded"]), (&old["revision"], &0.into()));
    }
}

#[test]
fn profiles_whose_names_differ_only_in_case_become_one() {
    let folder = unpack(RELEASES[0]);
    let path = folder.path().join("home/earmark.db");
    let copy = "INSERT INTO enrolments (person, model, duration, embedding)
                SELECT 'kim', model, duration, embedding FROM enrolments WHERE person = 'Kim'";
    assert_eq!(Connection::open(&path).unwrap().execute(copy, []).unwrap(), 1);
    assert_eq!(Store::open(&path).unwrap().read(|store| store.enrolled_names()).unwrap(), ["Kim"]);
}
