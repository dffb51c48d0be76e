//! The rows of a transcript, without its markup and without the notices that products add.

use std::sync::LazyLock;

use earmark_core::time::Millis;
use regex::Regex;

use crate::names::{are_initials_of, may_be_name, reads_like_name};
use crate::subtitles::parse_time;
use crate::text::{self, pattern};

/// The second row of Fathom's header begins with this.
pub(super) const FATHOM_LINK: &str = "VIEW RECORDING";
const MEET_DISCLAIMER: &str = "This editable transcript was computer generated";
/// Nobody said these parts of a row.
const NOTICES: [&str; 6] = [
    // Otter.
    r"^Transcribed by https://otter\.ai$",
    // Google Meet.
    r"^This editable transcript was computer generated.*",
    // Teams.
    r"^AI-generated content may be incorrect\.?$",
    // Fathom puts these in the middle of a turn, and the speech goes on in the same row.
    r"^[A-Z][A-Z ]+: .* - WATCH: https?://\S+",
    r"^内容由 ?AI ?生成，仅供参考$",
    // A rule across the page, or an empty heading.
    r"^([-=_]{3,}|#+|&nbsp;)$",
];

static NOTICE: LazyLock<Regex> = LazyLock::new(|| pattern(&NOTICES.join("|")));
/// Teams' notices begin with a name.
static TEAMS_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<name>.+?)\s+(?:(?<transcription>(?:started|stopped) transcription)|(?:joined|left) the meeting)$",
    )
});
pub(super) static MEET_TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*[-–—]\s+Transcript$"));
static MEET_ENDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:Meeting|Transcription) ended after ([0-9:]+)"));
static SIGN_OF_MARKDOWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(#+ |!\[|\*\*|\[[^\]]*\]\(http)|\*\*$"));
/// Headings with their anchors, emphasis, pictures, links, and the backslash before punctuation.
static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^#+ | \{#.*\}$|^\*+|\*\*|!\[[^\]]*\]\([^)]*\)|\[(@?[0-9:]+)\]\([^)]*\)|\\([[:punct:]])")
});

pub(super) struct Row {
    pub number: usize,
    pub text: String,
}

pub(super) struct Page {
    pub rows: Vec<Row>,
    /// How long the meeting took, if its last row says so.
    pub length: Option<Millis>,
    pub has_signs_of_meet: bool,
    pub has_signs_of_teams: bool,
}

impl Page {
    pub fn of(text: &str) -> Self {
        let is_markdown =
            text::rows(text).any(|(_, row)| SIGN_OF_MARKDOWN.is_match(row) || is_sign_of_meet(row));
        let mut page =
            Self { rows: Vec::new(), length: None, has_signs_of_meet: false, has_signs_of_teams: false };
        for (number, row) in text::rows(text) {
            let row = if is_markdown { MARKDOWN.replace_all(row, "$1$2") } else { row.into() };
            let row = row.trim();
            page.has_signs_of_meet |= is_sign_of_meet(row);
            page.length = meet_length(row);
            if page.length.is_some() {
                break;
            }
            if let Some(name) = name_in_teams_notice(row) {
                page.rows.pop_if(|above| are_initials_of(&above.text, name));
                page.has_signs_of_teams = true;
                continue;
            }
            let text = NOTICE.replace(row, "").trim().to_owned();
            if !text.is_empty() {
                page.rows.push(Row { number, text });
            }
        }
        let has_row = |text: &str| page.rows.iter().any(|row| row.text == text);
        page.has_signs_of_meet |= has_row("Attendees") && has_row("Transcript");
        page
    }
}

fn is_sign_of_meet(row: &str) -> bool {
    MEET_TITLE.is_match(row) || MEET_ENDING.is_match(row) || row.starts_with(MEET_DISCLAIMER)
}

fn meet_length(row: &str) -> Option<Millis> {
    parse_time(&MEET_ENDING.captures(row)?[1])
}

fn name_in_teams_notice(row: &str) -> Option<&str> {
    if !row.ends_with("transcription") && !row.ends_with("meeting") {
        return None;
    }
    let found = TEAMS_NOTICE.captures(row)?;
    let name = found.name("name")?.as_str();
    let is_pronoun = ["I", "We", "You", "He", "She", "They"].contains(&name);
    let is_one_word = may_be_name(name) && !name.contains(' ');
    let is_name = reads_like_name(name) || (is_one_word && found.name("transcription").is_some());
    if is_name && !is_pronoun { Some(name) } else { None }
}
