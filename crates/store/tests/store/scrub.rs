//! After a scrub, no byte of what was deleted is left, and nothing else has been harmed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Collection, Line, Status};
use earmark_core::model::record::Record;
use earmark_core::search::passages::Span;
use earmark_core::search::vector::TextVector;
use earmark_store::{Error, Spool, Store};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::files::run;

/// No stemmer changes a word of these letters.
const CONSONANTS: &[u8; 10] = b"bcfhjkmpvw";
/// Each line has a word of its own, which ends in this and a code of five consonants.
const MARKER: &str = "qzq";

fn spelled(number: u32) -> String {
    format!("{number:05}").bytes().map(|digit| char::from(CONSONANTS[usize::from(digit - b'0')])).collect()
}

/// The index stores only the end of a word that starts like the one before it, so the code is at the end.
fn word_with(code: u32) -> String {
    format!("{}{MARKER}{}", spelled(code * 7919 % 100_000), spelled(code))
}

/// A store and a spool, with a model of what the store should hold.
struct Home {
    store: Store,
    spool: Spool,
    /// The code of each line, by its number.
    memories: BTreeMap<MemoryKey, BTreeMap<u32, u32>>,
    next_code: u32,
    random: TestRng,
    folder: TempDir,
}

impl Home {
    fn new(seed: u8) -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(&folder.path().join("earmark.db")).unwrap();
        let spool = Spool::open(&folder.path().join("spool.db")).unwrap();
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let home = Self { store, spool, memories: BTreeMap::new(), next_code: 0, random, folder };
        // With tiny pages, a small index is as often in the middle of a merge as a large one is.
        home.connection().execute("INSERT INTO words (words, rank) VALUES ('pgsz', 64)", []).unwrap();
        home
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("earmark.db")
    }

    fn connection(&self) -> Connection {
        Connection::open(self.path()).unwrap()
    }

    fn below(&mut self, limit: usize) -> u32 {
        self.random.next_u32() % limit as u32
    }

    fn new_lines(&mut self, first_number: u32, count: u32) -> Vec<Line> {
        let mut lines = Vec::new();
        for number in first_number..first_number + count {
            self.next_code += 1;
            // A capital puts the word in the list of names. A few lines are too long for one page.
            let padding = if self.below(100) == 0 { 9000 } else { self.below(300) as usize };
            let text =
                format!("so {} {} and so on", "-".repeat(padding), word_with(self.next_code).to_uppercase());
            lines.push(Line { number, end: 1, text, ..Line::default() });
        }
        lines
    }

    fn remember(&mut self, key: MemoryKey, lines: &[Line]) {
        let first_code = self.next_code + 1 - lines.len() as u32;
        self.memories.entry(key).or_default().extend(lines.iter().map(|line| line.number).zip(first_code..));
    }

    fn add_lines(&mut self, key: MemoryKey, count: u32) {
        let total = self.store.read(|store| store.memory(key)).unwrap().unwrap().total;
        let lines = self.new_lines(total + 1, count);
        // The last line also gets a vector whose bytes spell its word.
        let mut vector = [b' '; 384];
        let word = word_with(self.next_code);
        vector[..word.len()].copy_from_slice(word.as_bytes());
        let span = Span { first: total + count, last: total + count, part: 0 };
        let add = |store: &earmark_store::Writer| {
            store.add_lines(key, &lines, None, 0)?;
            store.add_passage(key, span, &TextVector::from_bytes(&vector))
        };
        self.store.write(add).unwrap();
        self.remember(key, &lines);
    }

    fn add_memory(&mut self, line_count: u32) -> MemoryKey {
        let key = self.store.write(|store| store.begin_memory("local", Status::Ongoing, 0)).unwrap().key;
        self.add_lines(key, line_count);
        key
    }

    fn forget_memory(&mut self, key: MemoryKey) {
        self.store.write(|store| store.forget_memory(key)).unwrap();
        self.memories.remove(&key);
    }

    fn do_something(&mut self) {
        let count = 1 + self.below(60);
        if self.memories.len() < 4 {
            self.add_memory(count);
            return;
        }
        let position = self.below(self.memories.len());
        let key = *self.memories.keys().nth(position as usize).unwrap();
        match self.below(20) {
            0..2 => drop(self.add_memory(count)),
            2..15 => self.add_lines(key, count),
            15..18 => {
                let first = 1 + self.below(self.memories[&key].len() + 1);
                let numbers = first..=first + count;
                self.store
                    .write(|store| store.forget_lines(key, &LineSet::new(vec![numbers.clone()])))
                    .unwrap();
                self.memories.get_mut(&key).unwrap().retain(|number, _| !numbers.contains(number));
            }
            18 => self.forget_memory(key),
            _ => {
                let record = Record { lines: self.new_lines(1, count), ..Record::default() };
                self.store
                    .write(|store| store.insert_record(&record, &Digest::of(&[], "Me"), Some(key), 0))
                    .unwrap();
                self.memories.remove(&key);
                self.remember(key, &record.lines);
            }
        }
    }

    fn kept_codes(&self) -> BTreeSet<u32> {
        self.memories.values().flat_map(BTreeMap::values).copied().collect()
    }

    /// Checks that the index finds each kept word in its line, and no deleted word.
    fn check_answers(&self) {
        let mut places = BTreeMap::new();
        for (&key, lines) in &self.memories {
            places.extend(lines.iter().map(|(&number, &code)| (code, (key, number))));
        }
        for code in 1..=self.next_code {
            let found =
                self.store.read(|store| store.occurrences(Collection::Recordings, &word_with(code))).unwrap();
            assert_eq!(found, Vec::from_iter(places.get(&code).copied()), "the word with the code {code}");
        }
    }

    /// Another process reads the files, because closing one of them here would drop SQLite's locks.
    fn check_files(&self) {
        let pattern = format!("{MARKER}[{}]{{5}}", str::from_utf8(CONSONANTS).unwrap());
        let found =
            run(Command::new("grep").env("LC_ALL", "C").args(["-raohiE", &pattern]).arg(self.folder.path()));
        let mut found: BTreeSet<String> =
            String::from_utf8(found).unwrap().lines().map(str::to_lowercase).collect();
        for code in self.kept_codes() {
            assert!(
                found.remove(&format!("{MARKER}{}", spelled(code))),
                "the search for bytes misses {code}"
            );
        }
        assert_eq!(found, BTreeSet::new(), "these are on the disk, and were deleted");
    }

    /// The keys by which the index finds its pages are starts of terms, which a search for bytes could miss.
    fn check_index_keys(&self) {
        let stale_keys = "SELECT count(*) FROM (SELECT CAST(substr(term, 2) AS TEXT) AS start FROM words_idx)
            WHERE start NOT IN (WITH lengths (n) AS (SELECT 0 UNION SELECT n + 1 FROM lengths WHERE n < 13)
                                SELECT substr(term, 1, n) FROM word_counts, lengths)";
        assert_eq!(self.connection().query_row(stale_keys, [], |row| row.get(0)), Ok(0));
    }

    fn check_integrity(&self) {
        let connection = self.connection();
        assert_eq!(connection.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
        connection.execute("INSERT INTO words (words) VALUES ('integrity-check')", []).unwrap();
    }

    /// Scrubs while one thread reads, and another writes to pages all over the file.
    fn scrub_among_others(&self) {
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for (&key, lines) in
                    self.memories.iter().cycle().take_while(|_| !is_done.load(Ordering::SeqCst))
                {
                    assert_eq!(self.store.read(|store| store.all_lines(key)).unwrap().len(), lines.len());
                }
            });
            scope.spawn(|| {
                while !is_done.load(Ordering::SeqCst) {
                    self.rewrite_every_line();
                }
            });
            let outcome = self.store.scrub_if_requested(&self.spool);
            is_done.store(true, Ordering::SeqCst);
            outcome.unwrap();
        });
    }

    /// Moves the times of all lines, which keeps each row's size. So the pages keep their unused space.
    fn rewrite_every_line(&self) {
        let shift_all = |store: &earmark_store::Writer| {
            for &key in self.memories.keys() {
                store.shift_memory(key, 1 << 40)?;
            }
            Ok::<_, Error>(())
        };
        self.store.write(shift_all).unwrap();
    }
}

#[test]
fn random_writes_and_deletions_leave_no_trace_and_a_sound_database() {
    for seed in 0..2 {
        println!("the seed is {seed}");
        let mut home = Home::new(seed);
        for round in 0..6 {
            for _ in 0..25 {
                home.do_something();
            }
            if round == 2 {
                home.check_answers();
            }
            if round % 2 == 0 {
                home.store.scrub_if_requested(&home.spool).unwrap();
            } else {
                home.scrub_among_others();
            }
            // Nothing may come back from a cache.
            home.rewrite_every_line();
            home.check_files();
            home.check_index_keys();
            home.check_integrity();
        }
        home.check_answers();
    }
}

#[test]
fn a_deletion_during_a_scrub_gets_a_scrub_of_its_own() {
    let mut home = Home::new(0);
    let [_, first, second] = [(); 3].map(|()| home.add_memory(40));
    home.forget_memory(first);
    home.memories.remove(&second);
    // A reader of the spool holds the scrub up at its last step, when it has finished with the store.
    let reader = Connection::open(home.folder.path().join("spool.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM clips").unwrap();
    let addition = earmark_store::Addition { audio: vec![(0, &[0.5])], ..Default::default() };
    home.spool.append(&earmark_store::Stream::new("local", 0, true).unwrap(), addition).unwrap();
    std::thread::scope(|scope| {
        let scrub = scope.spawn(|| home.store.scrub_if_requested(&home.spool));
        while home.folder.path().join("earmark.db-wal").metadata().unwrap().len() > 0 && !scrub.is_finished()
        {
            std::thread::yield_now();
        }
        home.store.write(|store| store.forget_memory(second)).unwrap();
        drop(reader);
        scrub.join().unwrap().unwrap();
    });
    home.store.scrub_if_requested(&home.spool).unwrap();
    home.check_files();
}

#[test]
fn a_process_that_is_killed_in_a_scrub_loses_nothing_and_the_next_scrub_completes_it() {
    // The test runs a second copy of itself, which finds the folder in this variable.
    const FOLDER_VARIABLE: &str = "FOLDER_TO_SCRUB";
    if let Some(folder) = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from) {
        let store = Store::open(&folder.join("earmark.db")).unwrap();
        let spool = Spool::open(&folder.join("spool.db")).unwrap();
        std::fs::write(folder.join("started"), "").unwrap();
        loop {
            store.scrub_if_requested(&spool).unwrap();
            store.write(|store| store.request_scrub()).unwrap();
        }
    }

    let mut home = Home::new(9);
    for round in 0..6 {
        for _ in 0..10 {
            home.do_something();
        }
        let key = home.add_memory(200);
        home.forget_memory(key);
        let mut child = Command::new(std::env::current_exe().unwrap())
            .arg("a_process_that_is_killed_in_a_scrub")
            .env(FOLDER_VARIABLE, home.folder.path())
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while std::fs::remove_file(home.folder.path().join("started")).is_err() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(3 << round));
        child.kill().unwrap();
        child.wait().unwrap();

        home.check_integrity();
        home.store.scrub_if_requested(&home.spool).unwrap();
        home.check_files();
    }
    home.check_answers();
}

#[test]
fn a_name_with_a_separate_accent_leaves_no_part_of_itself_in_the_list_of_names() {
    let mut home = Home::new(0);
    home.add_memory(1);
    let key = home.add_memory(1);
    let text = format!("Ask {}\u{302}n.", word_with(99).to_uppercase());
    let line = Line { number: 2, end: 1, text, ..Line::default() };
    home.store.write(|store| store.add_lines(key, &[line], None, 0)).unwrap();
    home.forget_memory(key);
    home.store.scrub_if_requested(&home.spool).unwrap();
    home.check_files();
}
