//! Reads and makes files for the tests.

use std::io::{Cursor, Read, Seek, Write};

use earmark_core::model::memory::ME;
use earmark_core::model::record::Record;
use earmark_core::time::MINUTE;
use earmark_formats::{Error, Placement, ReadOptions};
use jiff::tz::TimeZone;

pub fn read(file: &[u8]) -> Result<Vec<Record>, String> {
    read_from(Cursor::new(file))
}

pub fn read_from(file: impl Read + Seek) -> Result<Vec<Record>, String> {
    read_with(file, &options())
}

/// Files without a date start at the epoch.
pub fn options() -> ReadOptions<'static> {
    static UTC: TimeZone = TimeZone::UTC;
    let placement = Some(Placement::Starts(0));
    ReadOptions { zone: &UTC, gap: 3 * MINUTE, placement, is_placement_a_guess: false, user_name: None }
}

/// Each line of each memory as its start in seconds, its mark, its person and its text.
pub fn described(records: &[Record]) -> Vec<String> {
    let mut rows = Vec::new();
    for record in records {
        for line in &record.lines {
            let seconds = (line.start - record.started) as f64 / 1000.0;
            let speaker: Vec<&str> = line.label(ME).into_iter().chain(line.person.as_deref()).collect();
            rows.push(format!("{seconds} [{}] {}", speaker.join(", "), line.text));
        }
    }
    rows
}

/// Checks the lines of a file, and that they are the same when it is saved as Windows programs do.
#[track_caller]
pub fn check(file: &str, expected: &[&str]) {
    let records = read(file.as_bytes()).unwrap();
    assert_eq!(described(&records), expected);
    let windows = format!("\u{feff}\r\n{}\r\n\r\n", file.replace('\n', " \r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16, file.replace('\n', "\r").as_bytes()] {
        assert_eq!(read(saved).unwrap(), records);
    }
}

pub fn read_with(file: impl Read + Seek, options: &ReadOptions) -> Result<Vec<Record>, String> {
    let mut records = Vec::new();
    let outcome = earmark_formats::read::<Error>(file, options, |entry| {
        records.push(entry.record);
        Ok(())
    });
    match outcome {
        Ok(_) => Ok(records),
        Err(error) => Err(error.to_string()),
    }
}

/// A file of `tests/files/products`. Their words are model-written, in the layouts of public examples.
pub fn product_file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/files/products/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The talk that most of those files hold.
pub const ROOF: [&str; 4] = [
    "0 [Odile Marsh] The roofer can start on Tuesday.",
    "4 [Tobias Wren] Then we should clear the attic first.",
    "9 [Odile Marsh] Leave the ladder by the side gate.",
    "14 [Ines Calloway] I have the spare key.",
];

/// When the file's first memory began, if its name and `--at` say nothing and the user's zone is this far from UTC.
pub fn own_start(file: &str, hours_from_utc: i8) -> String {
    let zone = TimeZone::fixed(jiff::tz::offset(hours_from_utc));
    let options = ReadOptions { zone: &zone, is_placement_a_guess: true, ..options() };
    earmark_core::time::rfc3339(read_with(Cursor::new(file), &options).unwrap()[0].started, &TimeZone::UTC)
}

/// The mark of each line, if the user is called `name`.
pub fn marks(file: &str, name: &str) -> Vec<String> {
    let records = read_with(Cursor::new(file), &ReadOptions { user_name: Some(name), ..options() }).unwrap();
    records[0].lines.iter().map(|line| line.label(ME).unwrap_or_default().to_owned()).collect()
}

pub fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
