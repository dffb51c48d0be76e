//! A note that both Earmark and the user write in.
//!
//! Its last row is a comment with the length and a checksum of each row that Earmark wrote. That shows that the file
//! is Earmark's, and which rows are the user's, with no copy of any speech.

use std::collections::{BTreeSet, HashMap};

use earmark_core::model::commitment::State;
use earmark_core::text::hex;
use sha2::{Digest, Sha256};

use crate::obsidian::{BOXES, ID_LABEL};

const SEAL_START: &str = "<!-- earmark 1: keep this row, or this note is no longer updated.";
const SEAL_END: &str = "-->";
/// The Tasks plugin adds one of these and the date when a box is ticked or cancelled.
const SETTLED_SIGNS: [char; 2] = ['✅', '❌'];

/// The sum of one of Earmark's rows, and how many rows like it come before it.
type Anchor = (String, usize);

/// The id of a commitment whose box the user has changed, and its new state.
pub type Tick = (String, State);

/// What the user has done to a note.
#[derive(Debug, Default)]
pub struct UsersEdits {
    /// Earmark's rows in order, each with the user's rows that follow it. The first has those before any of them.
    blocks: Vec<(Option<Anchor>, Vec<String>)>,
    pub ticks: Vec<Tick>,
}

impl UsersEdits {
    /// Returns `None` if `file` is not one of Earmark's notes.
    pub fn of(file: &str) -> Option<Self> {
        let mut rows: Vec<&str> = file.trim_start_matches('\u{feff}').lines().collect();
        let seal = rows.remove(rows.iter().rposition(|row| row.starts_with(SEAL_START))?);
        let (sums, after_seal) = seal[SEAL_START.len()..].split_once(SEAL_END)?;
        rows.push(after_seal);
        let mut unseen: Vec<&str> = sums.split_whitespace().collect();
        let lengths: BTreeSet<usize> =
            unseen.iter().filter_map(|sum| sum.split_once('.')?.0.parse().ok()).collect();

        let (mut edits, mut anchors) =
            (Self { blocks: vec![(None, Vec::new())], ..Self::default() }, Anchors::default());
        for row in rows {
            let mut users_part = Some(row);
            if let Some(written) = as_written(row, &lengths, &mut unseen) {
                edits.blocks.push((Some(anchors.next(&written)), Vec::new()));
                if state_of(row) != state_of(&written) {
                    edits.ticks.extend(commitment_in(&written).zip(state_of(row)));
                }
                users_part =
                    Some(without_settled_date(&row[written.len()..])).filter(|rest| !rest.is_empty());
            }
            edits.blocks.last_mut()?.1.extend(users_part.map(str::to_owned));
        }
        for (_, rows) in &mut edits.blocks {
            rows.truncate(rows.iter().rposition(|row| !row.trim().is_empty()).map_or(0, |last| last + 1));
        }
        Some(edits)
    }

    pub fn has_text(&self) -> bool {
        self.blocks.iter().any(|(_, rows)| !rows.is_empty())
    }

    /// `note` with the user's rows and the seal. Rows whose place has gone follow the nearest earlier place.
    pub fn applied_to(&self, note: &str) -> String {
        let mut anchors = Anchors::default();
        let rows: Vec<(&str, Option<Anchor>)> = note
            .lines()
            .map(|row| (row, if row.trim().is_empty() { None } else { Some(anchors.next(row)) }))
            .collect();
        // Text that stood below the front matter must not end up in it.
        let body_start = rows.iter().position(|(row, _)| row.starts_with('#')).unwrap_or(0);
        let (mut place, mut is_in_body) = (None, false);
        let mut additions: HashMap<Option<usize>, String> = HashMap::new();
        for (anchor, users_rows) in &self.blocks {
            place = rows.iter().position(|(_, own)| own.is_some() && own == anchor).or(place);
            is_in_body |= place >= Some(body_start);
            let place = if is_in_body { place.max(Some(body_start)) } else { place };
            additions.entry(place).or_default().extend(users_rows.iter().map(|row| format!("{row}\n")));
        }
        let (mut file, mut seal) = (additions.remove(&None).unwrap_or_default(), SEAL_START.to_owned());
        for (index, (row, _)) in rows.iter().enumerate() {
            file += &format!("{row}\n{}", additions.remove(&Some(index)).unwrap_or_default());
            if !row.trim().is_empty() {
                seal += &format!(" {}", sum_of(row));
            }
        }
        format!("{file}\n{seal} {SEAL_END}\n")
    }
}

#[derive(Default)]
struct Anchors(HashMap<String, usize>);

impl Anchors {
    /// A task is known by its commitment, so that the user's rows stay under it when its words or its box change.
    fn next(&mut self, row: &str) -> Anchor {
        let name = commitment_in(row).unwrap_or_else(|| sum_of(row));
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        (name, *count)
    }
}

fn sum_of(row: &str) -> String {
    format!("{}.{}", row.len(), hex(&Sha256::digest(row)[..3]))
}

/// The row of Earmark's with which `row` begins, if the seal has one. The user may have changed its box.
fn as_written(row: &str, lengths: &BTreeSet<usize>, unseen: &mut Vec<&str>) -> Option<String> {
    for start in lengths.range(..=row.len()).rev().filter_map(|&length| row.get(..length)) {
        let rest = &row[start.len()..];
        // A short row such as `---` may begin one of the user's by chance.
        if !rest.is_empty() && !rest.starts_with(' ') && start.len() < 20 {
            continue;
        }
        let mut versions = vec![start.to_owned()];
        if let Some(after_box) = start.get("- [x]".len()..).filter(|_| state_of(start).is_some()) {
            versions.extend(BOXES.iter().map(|(mark, _)| format!("- [{mark}]{after_box}")));
        }
        for version in versions {
            let sum = sum_of(&version);
            if let Some(index) = unseen.iter().position(|each| *each == sum) {
                unseen.swap_remove(index);
                return Some(version);
            }
        }
    }
    None
}

fn state_of(row: &str) -> Option<State> {
    let mark = row.strip_prefix("- [")?.chars().next()?.to_ascii_lowercase();
    BOXES.iter().find(|(each, _)| *each == mark).map(|&(_, state)| state)
}

/// Speech may hold the label too, but Earmark's own comes last.
fn commitment_in(row: &str) -> Option<String> {
    state_of(row)?;
    Some(row.rsplit_once(ID_LABEL)?.1.split_once(')')?.0.to_owned())
}

fn without_settled_date(rest: &str) -> &str {
    match rest.rsplit_once(SETTLED_SIGNS) {
        Some((before, date)) if date.trim().parse::<jiff::civil::Date>().is_ok() => before.trim(),
        _ => rest.trim(),
    }
}
