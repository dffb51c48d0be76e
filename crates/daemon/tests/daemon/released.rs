//! What each release stored still works: its home, its backup, its export and its share.
//!
//! `tests/test_released.py` checks what needs the real models.

use std::path::Path;
use std::process::Command;

use earmark_api::*;
use earmark_core::time::DAY;
use earmark_daemon::{HomeHolder, RestoreOptions, restore};
use serde_json::Value;
use tempfile::TempDir;
use tonic::transport::Channel;
use tonic::{Code, Request};

use crate::harness::*;

const RELEASES: [&str; 2] = ["../../tests/fixtures/release-1", "../../tests/fixtures/release-2"];
const SECOND_RELEASE: &str = RELEASES[1];
/// The scripted speech model cannot read the real speech that waits in the spool.
const AFTER_THE_RELEASE: Setup = Setup {
    now: "2030-01-01T12:00:00+08:00",
    has_speech_model: false,
    keep_audio: 3650 * DAY,
    ..NO_MICROPHONE
};

fn released_text(release: &str, name: &str) -> String {
    std::fs::read_to_string(Path::new(release).join(name)).unwrap()
}

/// Replaces the contents of `folder` with the uncompressed files from a folder of the release.
fn unpack(release: &str, released_folder: &str, folder: &Path) {
    let script = r#"rm -rf "$1"/* && cp -R "$0"/. "$1" && gzip -dr "$1""#;
    let source = Path::new(release).join(released_folder);
    assert!(Command::new("sh").args(["-c", script]).arg(source).arg(folder).status().unwrap().success());
}

fn released_home(release: &str) -> Earmark {
    Earmark::with(AFTER_THE_RELEASE)
        .restart_after(AFTER_THE_RELEASE, |home| unpack(release, "home", home.path()))
}

/// No release exported the sources of titles, or what was inferred.
fn without_new_fields(export: &str) -> String {
    let without = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record.as_object_mut().unwrap().retain(|field, _| field != "sources" && field != "inferred");
        format!("{record}\n")
    };
    export.lines().map(without).collect()
}

/// Checks that each record of the released export is exported again, byte for byte.
#[track_caller]
fn assert_exports_all_released_records(release: &str, earmark: &Earmark) {
    let (released, mut exported) =
        (released_text(release, "export.jsonl"), without_new_fields(&earmark.export()));
    assert!(exported.contains(r#""person":"Kim","text":"Shall we fix the date"#));
    if release != SECOND_RELEASE {
        // That release knew whose voice a line was in, but did not export it.
        exported = exported.replace(r#""person":"Kim","#, "");
    }
    assert_eq!(released.lines().count(), if release == SECOND_RELEASE { 11 } else { 6 });
    for record in released.lines() {
        assert!(exported.lines().any(|line| line == record), "{record}\nis not in\n{exported}");
    }
}

fn sweep(earmark: &Earmark, consumer: &str) -> Vec<String> {
    let request = QueryMemoryRequest {
        sweep: Some(Sweep::default()),
        consumer: consumer.to_owned(),
        ..Default::default()
    };
    let entries = earmark.call(async |client| client.query_memory(request).await).unwrap().entries;
    entries.into_iter().map(|entry| entry.memory.unwrap().id).collect()
}

#[test]
fn the_home_has_all_its_memories_and_finds_them_by_words_and_by_new_vectors() {
    for release in RELEASES {
        let earmark = released_home(release);
        assert_exports_all_released_records(release, &earmark);
        assert_eq!(earmark.search_ids(query("tulips")), ["garden"]);
        assert!(earmark.search_ids(query("房租")).contains(&"rent".to_owned()));
        wait_until(|| earmark.search_ids(query("dog")) == ["garden"]);

        // The second release has a talk about the landlord. The order is settled once both talks have vectors.
        wait_until(|| earmark.status().memories_to_embed == 0);
        let about_rent: &[&str] = if release == SECOND_RELEASE { &["rent", "my2hdbvt"] } else { &["rent"] };
        assert_eq!(earmark.search_ids(query("房租")), about_rent);
        assert!(earmark.status().backlog_seconds > 3.0);
    }
}

#[test]
fn its_lines_are_counted_and_can_be_corrected_and_say_that_they_have_no_audio() {
    for release in RELEASES {
        let earmark = released_home(release);
        assert_eq!(earmark.memory("garden").line_count, 2);
        assert_refused(earmark.play("garden", &[]), Code::NotFound, "there is no audio of that");
        let first = earmark.lines("garden")[0].n;
        earmark.correct("garden", first, "Plant the crocuses.").unwrap();
        assert_eq!(earmark.search_ids(query("crocuses")), ["garden"]);
    }
}

#[test]
fn the_scrub_that_was_cut_short_is_completed() {
    for release in RELEASES {
        let folder = TempDir::new().unwrap();
        unpack(release, "home", folder.path());
        assert!(contains_bytes(&std::fs::read(folder.path().join("earmark.db")).unwrap(), b"quixot"));
        let earmark = released_home(release);
        wait_until(|| !contains_bytes(&earmark.home_bytes(), b"quixot"));
        assert_eq!(earmark.rows("garden").len(), 2);
    }
}

#[test]
fn the_pause_the_profiles_and_the_watermark_still_hold() {
    for release in RELEASES {
        let earmark = released_home(release);
        assert_eq!(earmark.status().capture, "paused");
        let profiles =
            earmark.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles;
        let enrolments =
            Vec::from_iter(profiles.iter().map(|profile| (profile.name.as_deref(), profile.enrolments)));
        assert_eq!(enrolments, [(None, 2), (Some("Kim"), 1)]);

        // Of what the journal has swept, only the garden has changed since.
        let [garden, rent] = ["garden", "rent"].map(String::from);
        assert!(sweep(&earmark, "newcomer").contains(&rent));
        let news = sweep(&earmark, "journal");
        assert!(news.contains(&garden) && !news.contains(&rent), "{news:?}");
    }
}

#[test]
fn the_token_still_reads_and_does_nothing_more() {
    for release in RELEASES {
        fn with_token<T>(release: &str, message: T) -> Request<T> {
            let facts: Value = serde_json::from_str(&released_text(release, "facts.json")).unwrap();
            let mut request = Request::new(message);
            let header = format!("Bearer {}", facts["token"].as_str().unwrap());
            request.metadata_mut().insert("authorization", header.parse().unwrap());
            request
        }
        let earmark = released_home(release);
        earmark.runtime.block_on(async {
            let address = Channel::from_shared(format!("http://{}", earmark.tcp_address)).unwrap();
            let mut client = Client::new(address.connect().await.unwrap());
            assert_eq!(
                client
                    .fetch_transcript(with_token(release, page_of("rent")))
                    .await
                    .unwrap()
                    .get_ref()
                    .lines
                    .len(),
                2
            );
            assert_eq!(
                client.resume(with_token(release, ResumeRequest {})).await.unwrap_err().code(),
                Code::PermissionDenied
            );
        });
    }
}

#[test]
fn the_backup_is_restored() {
    for release in RELEASES {
        let folder = TempDir::new().unwrap();
        unpack(release, ".", folder.path());
        let earmark = Earmark::with(AFTER_THE_RELEASE).restart_after(AFTER_THE_RELEASE, |home| {
            let lock = home.try_lock(HomeHolder::Command).unwrap().unwrap();
            restore(
                &lock,
                &folder.path().join("backup.db"),
                RestoreOptions { replace: true, ..Default::default() },
            )
            .unwrap();
        });
        assert_exports_all_released_records(release, &earmark);
        assert_eq!(earmark.search_ids(query("tulips")), ["garden"]);
    }
}

#[test]
fn what_was_forgotten_in_a_released_home_is_forgotten_again_in_its_backup() {
    let folder = TempDir::new().unwrap();
    unpack(SECOND_RELEASE, ".", folder.path());
    let earmark = released_home(SECOND_RELEASE);
    earmark.forget(lines_of("garden", &[])).unwrap();
    let earmark = earmark.restart_after(AFTER_THE_RELEASE, |home| {
        let lock = home.try_lock(HomeHolder::Command).unwrap().unwrap();
        let options = RestoreOptions { replace: true, ..Default::default() };
        restore(&lock, &folder.path().join("backup.db"), options).unwrap();
    });
    assert!(!contains_bytes(&earmark.home_bytes(), b"tulip"));
    assert_eq!(earmark.rows("rent").len(), 2);
}

#[test]
fn the_export_is_imported_whole() {
    for release in RELEASES {
        let earmark = Earmark::with(AFTER_THE_RELEASE);
        earmark.import_file(released_text(release, "export.jsonl").as_bytes(), false).unwrap();
        let (exported, released) =
            (without_new_fields(&earmark.export()), released_text(release, "export.jsonl"));
        assert_eq!(exported.lines().count(), released.lines().count());
        // An imported memory is always finished.
        for record in released.lines().filter(|record| !record.contains(r#""status":"ongoing""#)) {
            assert!(exported.lines().any(|line| line == record), "{record}\nis not in\n{exported}");
        }
    }
}

#[test]
fn the_share_is_imported() {
    for release in RELEASES {
        let earmark = Earmark::with(AFTER_THE_RELEASE);
        earmark.import_file(released_text(release, "share.json").as_bytes(), false).unwrap();
        assert_eq!(earmark.memory("trip").shared_by.as_deref(), Some("Ana"));
        assert_eq!(earmark.rows("trip"), ["?: The ferry to Jeju leaves at nine."]);
    }
}

#[test]
fn its_kept_audio_its_spelling_and_its_quoted_promise_are_there() {
    let earmark = released_home(SECOND_RELEASE);
    let bytes: u64 = earmark.audio_files().iter().map(|file| file.metadata().unwrap().len()).sum();
    assert_eq!((earmark.audio_files().len(), earmark.status().kept_audio_bytes), (8, bytes));
    let reply = earmark.call(async |client| client.list_commitments(ListCommitmentsRequest::default()).await);
    assert!(reply.unwrap().commitments.iter().any(|commitment| commitment.memory_id == "deposit"));

    let spellings = || {
        earmark.call(async |client| client.list_spellings(ListSpellingsRequest {}).await).unwrap().spellings
    };
    assert_eq!(spellings(), [Spelling { misheard: "Shivon".to_owned(), right: "Siobhan".to_owned() }]);
    earmark.forget(lines_of("flat", &[(2, 2)])).unwrap();
    assert_eq!(spellings(), []);
}

#[test]
fn its_titles_go_with_lines_that_were_split_off_or_corrected_before_the_upgrade() {
    let imported = Earmark::with(AFTER_THE_RELEASE);
    imported.import_file(released_text(SECOND_RELEASE, "export.jsonl").as_bytes(), false).unwrap();
    for earmark in [released_home(SECOND_RELEASE), imported] {
        earmark.forget(lines_of(&earmark.search_ids(query("Okonkwo landlord kind"))[0], &[(3, 3)])).unwrap();
        earmark.forget(lines_of("show", &[(2, 2)])).unwrap();
        let bytes = earmark.home_bytes();
        assert!(!contains_bytes(&bytes, b"okonkwo") && !contains_bytes(&bytes, b"ferdinand"));
    }
}

#[test]
fn a_pause_that_is_only_in_its_journal_is_in_force() {
    let earmark = Earmark::with(AFTER_THE_RELEASE)
        .restart_after(AFTER_THE_RELEASE, |home| unpack(SECOND_RELEASE, "journal", &home.path().join("run")));
    assert_eq!(earmark.status().capture, "paused");
}

#[test]
fn a_promise_that_a_language_model_had_quoted_is_a_commitment() {
    let commitments = released_home(SECOND_RELEASE).commitments_in("open");
    let quoted = commitments.iter().find(|each| each.memory_id == "deposit").unwrap();
    assert_eq!((quoted.line, quoted.origin.as_str(), quoted.due()), (2, "reader", "2026-03-06"));
}

#[test]
fn what_a_remote_endpoint_has_already_summarised_is_sent_again_only_on_request() {
    let earmark = released_home(SECOND_RELEASE).restart(Setup {
        has_endpoint: true,
        is_endpoint_remote: true,
        ..AFTER_THE_RELEASE
    });
    let is_sent = |words: &str| earmark.language_model.texts.lock().concat().contains(words);
    earmark.answer_with(&serde_json::json!({"title": "Talk", "summary": "Some talk."}));
    wait_until(|| {
        earmark.advance_clock(DAY);
        earmark.end();
        earmark.status().memories_to_summarise == Some(0)
    });
    assert!(is_sent("dug up the tulips") && !is_sent("The deposit is due."));

    let plan = earmark.read(ReadRequest { dry_run: true, ..Default::default() }).unwrap();
    assert!(!plan.local && plan.bytes > 0 && plan.memories == earmark.status().unread_memories);
    assert!(!is_sent("The deposit is due."));
    assert_eq!(earmark.read(ReadRequest::default()).unwrap().memories_read, plan.memories);
    assert!(is_sent("The deposit is due."));
}
