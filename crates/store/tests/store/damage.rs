//! Damaged files: a backup is refused, the store says what to do, and a queue replaces itself.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::slice::from_ref;

use earmark_core::speech::timeline::Packet;
use earmark_store::{Addition, Outbox, Spool, Store, Stream, StreamProgress, StreamState};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::files::{RELEASES, unpack};

const CLIP_SAMPLES: usize = 4000;

/// Overwrites the pages that `condition` picks from SQLite's `dbstat` table.
fn overwrite_pages(path: &Path, condition: &str) {
    let connection = Connection::open(path).unwrap();
    connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut query =
        connection.prepare(&format!("SELECT pgoffset, pgsize FROM dbstat WHERE {condition}")).unwrap();
    let pages = query.query_map([], |row| <(u32, u32)>::try_from(row)).unwrap();
    let pages: Vec<_> = pages.map(Result::unwrap).collect();
    assert!(!pages.is_empty(), "{condition}");
    let file = File::options().write(true).open(path).unwrap();
    for (offset, bytes) in pages {
        file.write_all_at(&vec![0xAB; bytes as usize], offset.into()).unwrap();
    }
}

fn cut_to(path: &Path, length: impl FnOnce(u64) -> u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(length(file.metadata().unwrap().len())).unwrap();
}

#[test]
fn a_backup_that_is_not_whole_is_refused() {
    let check = |spoil: &dyn Fn(&Path), expected: &str| {
        let folder = unpack(RELEASES[0]);
        let path = folder.path().join("backup.db");
        spoil(&path);
        let message = Store::open_backup(&path).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    };
    for (change, expected) in [
        ("DROP TABLE voices", "it lacks voices"),
        ("DROP TABLE words", "it lacks words"),
        ("DROP INDEX tags_by_name", "it lacks tags_by_name"),
        ("DROP TRIGGER shelve", "it lacks shelve"),
        ("ALTER TABLE lines DROP COLUMN speaker", "it lacks the column lines.speaker"),
        ("PRAGMA user_version = 2", "it lacks clock_readings"),
        ("PRAGMA user_version = 999", "upgrade Earmark"),
        ("PRAGMA foreign_keys = OFF; DELETE FROM memories WHERE id = 'rent'", "refer to missing rows"),
        ("DELETE FROM words_content", "it is damaged"),
        ("DELETE FROM revision_counter", "it lacks its counters"),
    ] {
        check(&|path| Connection::open(path).unwrap().execute_batch(change).unwrap(), expected);
    }
    check(&|path| overwrite_pages(path, "name = 'tags_by_name'"), "it is damaged");
    check(&|path| cut_to(path, |length| length / 2), "it is damaged");
    check(&|path| cut_to(path, |length| length - 1), "it is damaged");
    check(&|path| cut_to(path, |_| 0), "it holds no memories");
    check(&|path| fs::copy(path.with_file_name("home/spool.db"), path).map(drop).unwrap(), "it lacks");
}

/// In a store that has just been made or upgraded, the last pages hold the schema, whose loss SQLite notices itself.
fn create_with_data_at_end(path: &Path) {
    drop(Store::open(path).unwrap());
    let connection = rusqlite::Connection::open(path).unwrap();
    connection.execute_batch("CREATE TABLE padding AS SELECT zeroblob(1000000)").unwrap();
}

#[test]
fn a_store_that_is_missing_empty_or_cut_short_is_an_error_and_is_left_as_it_is() {
    let check = |spoil: &dyn Fn(&Path), expected: &str| {
        let folder = unpack(RELEASES[0]);
        let path = folder.path().join("home/earmark.db");
        create_with_data_at_end(&path);
        spoil(&path);
        let before = fs::read(&path).ok();
        let message = Store::open_existing(&path).err().unwrap().to_string();
        assert!(message.contains(expected) && message.contains("earmark restore"), "{message}");
        assert!(fs::read(&path).ok() == before);
    };
    check(&|path| fs::remove_file(path).unwrap(), "earmark.db is missing or empty");
    check(&|path| cut_to(path, |_| 0), "earmark.db is missing or empty");
    check(&|path| cut_to(path, |_| 1), "earmark.db is missing or empty");
    check(&|path| cut_to(path, |_| 16_384), "earmark.db: it is damaged");
    check(&|path| cut_to(path, |length| length - 100), "the file was cut short");
}

#[test]
fn a_store_that_is_cut_short_after_a_crash_is_noticed_despite_its_log() {
    let [running, crashed] = [(); 2].map(|()| TempDir::new().unwrap());
    let path = running.path().join("earmark.db");
    create_with_data_at_end(&path);
    let store = Store::open(&path).unwrap();
    store.write(|store| store.add_cut("local", 0)).unwrap();
    for name in ["earmark.db", "earmark.db-wal"] {
        fs::copy(running.path().join(name), crashed.path().join(name)).unwrap();
    }
    let path = crashed.path().join("earmark.db");
    cut_to(&path, |length| length - 16_384);
    assert!(Store::open_existing(&path).err().unwrap().to_string().contains("the file was cut short"));
}

/// Adds a stream with one clip, whose samples all have a value that follows from `number`.
fn add_clip(spool: &Spool, number: u8) {
    let samples = [f32::from(number) / 256.0; CLIP_SAMPLES];
    let stream = Stream::new("pendant", number.into(), false).unwrap();
    let next_sample = CLIP_SAMPLES as u64;
    let progress = StreamProgress {
        stream,
        name: number.to_string(),
        next_sample,
        arrived: 0,
        state: StreamState::Ended,
    };
    let clip = 0..next_sample;
    let addition = Addition {
        audio: vec![(0, &samples)],
        closed: from_ref(&clip),
        open: None,
        progress: Some((&progress, &[])),
    };
    spool.append(&progress.stream, addition).unwrap();
}

/// Returns the numbers of the clips that wait, and checks that each has its own audio.
fn waiting_clips(spool: &Spool) -> Vec<i64> {
    // The first pass meets any damage that there is.
    for clip in spool.ready_late(0, 999).unwrap() {
        spool.audio(&clip).unwrap();
    }
    let clips = spool.ready_late(0, 999).unwrap();
    for clip in &clips {
        assert_eq!(spool.audio(clip).unwrap(), [clip.start() as f32 / 256.0; CLIP_SAMPLES]);
    }
    clips.iter().map(|clip| clip.start()).collect()
}

#[test]
fn a_damaged_spool_is_replaced_and_keeps_what_can_be_read() {
    // Each case has the pages to damage, and how many of the 20 clips and of the 20 positions are left.
    let cases = [
        ("name = 'chunks' AND path = '/'", 0, 20),
        ("name = 'chunks' AND path IN ('/003/', '/010/')", 18, 20),
        ("name = 'sqlite_autoindex_chunks_1'", 20, 20),
        ("name = 'clips_by_device'", 20, 20),
        ("name = 'clips'", 0, 20),
        ("name = 'bookmarks'", 20, 0),
    ];
    for (pages, clips_left, positions_left) in cases {
        for is_running in [false, true] {
            let folder = TempDir::new().unwrap();
            let path = folder.path().join("spool.db");
            let mut spool = Spool::open(&path).unwrap();
            for number in 1..=20 {
                add_clip(&spool, number);
            }
            overwrite_pages(&path, pages);
            if !is_running {
                drop(spool);
                spool = Spool::open(&path).unwrap();
                assert!(folder.path().join("spool.damaged").exists());
            }
            add_clip(&spool, 21);
            let clips = waiting_clips(&spool);
            let positions = spool.arrived_since(0).unwrap();
            assert!(folder.path().join("spool.damaged").exists(), "{pages}");
            assert_eq!((clips.len() - 1, positions.len() - 1), (clips_left, positions_left), "{pages}");
            assert_eq!(clips.last(), Some(&21));
        }
    }
}

#[test]
fn a_spool_that_is_cut_short_or_lacks_a_table_or_is_no_database_is_replaced() {
    let clips_left_after = |spoil: &dyn Fn(&Path)| {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("spool.db");
        let spool = Spool::open(&path).unwrap();
        for number in 1..=20 {
            add_clip(&spool, number);
        }
        drop(spool);
        spoil(&path);
        let spool = Spool::open(&path).unwrap();
        assert!(folder.path().join("spool.damaged").exists());
        add_clip(&spool, 21);
        waiting_clips(&spool).len() - 1
    };
    assert_eq!(clips_left_after(&|path| cut_to(path, |length| length - 4096)), 19);
    assert_eq!(
        clips_left_after(&|path| Connection::open(path)
            .unwrap()
            .execute_batch("DROP TABLE bookmarks")
            .unwrap()),
        20
    );
    assert_eq!(clips_left_after(&|path| fs::write(path, [7; 9000]).unwrap()), 0);
}

#[test]
fn a_damaged_outbox_is_replaced_and_keeps_what_can_be_read() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("lapel.db");
    let outbox = Outbox::open(&path).unwrap();
    for number in 0..20 {
        let packet = Packet {
            first_sample: number * CLIP_SAMPLES as u64,
            captured: 0,
            samples: vec![0.5; CLIP_SAMPLES],
        };
        outbox.add("walk", None, &packet).unwrap();
    }
    overwrite_pages(&path, "name = 'packets' AND path = '/003/'");
    assert_eq!(outbox.packets("walk", 99).unwrap().len(), 19);
    assert!(folder.path().join("lapel.damaged").exists());
}
