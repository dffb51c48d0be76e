//! The daily and weekly notes in a folder. It is Thursday, 2026-03-05, 14:00.

use std::fs;
use std::path::{Path, PathBuf};

use earmark_daemon::Integrations;

use crate::harness::*;

const WITH_VAULT: Setup = Setup { integrations: Some(with_vault), ..NO_MICROPHONE };
const DAY: &str = "2026-03-02.md";
const WEEK: &str = "2026-W10.md";

fn with_vault(home: &Path) -> Integrations {
    Integrations { notes_folder: Some(home.join("vault")), ..Integrations::default() }
}

fn path(earmark: &Earmark, name: &str) -> PathBuf {
    Path::new(&earmark.status().home).join("vault").join(name)
}

fn note(earmark: &Earmark, name: &str) -> String {
    fs::read_to_string(path(earmark, name)).unwrap_or_default()
}

/// An editor saves a file whole.
fn save(earmark: &Earmark, name: &str, text: &str) {
    fs::write(path(earmark, "saving"), text).unwrap();
    fs::rename(path(earmark, "saving"), path(earmark, name)).unwrap();
}

fn with_a_promise() -> Earmark {
    let earmark = Earmark::with(WITH_VAULT);
    earmark.import_records([record(
        "m",
        "2026-03-02 09:00",
        &["I'll book Zanzibar on Friday.", "The tap drips."],
    )]);
    wait_until(|| {
        [DAY, WEEK].iter().all(|name| note(&earmark, name).contains("- [ ] Unknown speaker: “I'll book"))
    });
    earmark
}

#[test]
fn what_the_user_wrote_outlasts_corrections_and_forgetting_which_reaches_the_note_at_once() {
    let earmark = with_a_promise();
    let edited = note(&earmark, DAY)
        .replace("minutes:", "tags: [mine]\nminutes:")
        .replace("📅 2026-03-06\n", "📅 2026-03-06 ask about visas\n    - and a hotel\n")
        .replace('\n', "\r\n");
    save(&earmark, DAY, &format!("{edited}\r\nMy evening.\r\n\r\n---\r\n"));
    let has_users_text = |text: &str| {
        ["conversations: 1\ntags: [mine]\n", "ask about visas\n    - and a hotel\n", "My evening.\n\n---\n"]
            .iter()
            .all(|own| text.matches(own).count() == 1)
    };
    earmark.correct("m", 1, "I'll book Zanzibar and Pemba on Friday.").unwrap();
    wait_until(|| note(&earmark, DAY).contains("Pemba"));
    assert!(has_users_text(&note(&earmark, DAY)), "{}", note(&earmark, DAY));

    earmark.forget(lines_of("m", &[(1, 1)])).unwrap();
    assert!(!contains_bytes(&earmark.home_bytes(), b"zanzibar"), "{}", note(&earmark, DAY));
    assert!(has_users_text(&note(&earmark, DAY)), "{}", note(&earmark, DAY));
    earmark.forget(lines_of("m", &[])).unwrap();
    assert!(note(&earmark, DAY).contains("My evening.") && !path(&earmark, WEEK).exists());
}

#[test]
fn a_box_that_is_ticked_or_cleared_sets_the_commitment_and_the_other_notes_follow() {
    let earmark = with_a_promise();
    let ticked =
        note(&earmark, DAY).replace("- [ ]", "- [x]").replace("📅 2026-03-06", "📅 2026-03-06 ✅ 2026-03-05");
    save(&earmark, DAY, &ticked);
    wait_until(|| note(&earmark, WEEK).contains("- [x]") && !note(&earmark, DAY).contains('✅'));
    assert_eq!((earmark.commitments_in("done").len(), note(&earmark, DAY).matches("- [x]").count()), (1, 1));

    save(&earmark, WEEK, &note(&earmark, WEEK).replace("- [x]", "- [ ]"));
    wait_until(|| note(&earmark, DAY).contains("- [ ]"));
    assert_eq!(earmark.commitments_in("open").len(), 1);
}

#[test]
fn a_file_of_the_users_stays_and_forgetting_reaches_a_folder_that_is_no_longer_set() {
    let earmark = with_a_promise();
    save(&earmark, "2026-03-03.md", "My own day.");
    earmark.import_records([record("next", "2026-03-03 09:00", &["I'll feed Okonkwo's cat."])]);
    wait_until(|| note(&earmark, "2026-03-03 Earmark.md").contains("Okonkwo"));

    let earmark = earmark.restart(NO_MICROPHONE);
    earmark.forget(lines_of("next", &[])).unwrap();
    assert!(!contains_bytes(&earmark.home_bytes(), b"okonkwo"));
    assert_eq!(note(&earmark, "2026-03-03.md"), "My own day.");
}
