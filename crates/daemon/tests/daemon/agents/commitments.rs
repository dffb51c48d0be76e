//! Commitments through each of their routes, and the day's note. It is Thursday, 2026-03-05, 14:00.

use earmark_api::*;
use serde_json::json;
use tonic::{Code, Status};

use super::{merged, talk};
use crate::harness::*;

fn week() -> Earmark {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("old", "2026-02-20 09:00", &["Me: I'll paint the fence."]),
        talk(
            "cat",
            "2026-03-02 09:00",
            &[
                "Kim: Can you feed the cat on Friday?",
                "Me: Sure, leave it with me.",
                "Kim: I'll bring the key tomorrow.",
            ],
        ),
        talk(
            "report",
            "2026-03-04 09:00",
            &["?: I'll send the report tonight.", "Lee: You'll have the figures by noon."],
        ),
    ]);
    earmark
}

impl Earmark {
    fn try_commitments(&self, request: ListCommitmentsRequest) -> Result<ListCommitmentsResponse, Status> {
        self.call(async |client| client.list_commitments(request).await)
    }

    fn commitments(&self) -> Vec<String> {
        in_brief(&self.try_commitments(ListCommitmentsRequest::default()).unwrap().commitments)
    }

    fn day(&self, date: &str) -> Result<String, Status> {
        let request = GetDayRequest { date: date.to_owned() };
        let replies = self.replies(async |client| client.get_day(request).await)?;
        Ok(String::from_utf8(replies.into_iter().flat_map(|reply| reply.data).collect()).unwrap())
    }
}

fn in_brief(commitments: &[Commitment]) -> Vec<String> {
    let brief = |each: &Commitment| {
        let [by, to, due] = [&each.by, &each.to, &each.due].map(|field| field.as_deref().unwrap_or("-"));
        format!("{}#{} {by} {to} {due}", each.memory_id, each.line)
    };
    commitments.iter().map(brief).collect()
}

const REPORT: &str = "report#1 - - 2026-03-04";
const CAT: &str = "cat#2 me Kim 2026-03-06";
const KEY: &str = "cat#3 others Me 2026-03-03";
const FENCE: &str = "old#1 me - -";

#[test]
fn each_has_its_line_its_mark_its_listener_and_the_date_that_was_meant() {
    let earmark = week();
    assert_eq!(earmark.commitments(), [REPORT, CAT, KEY, FENCE]);
    let with_kim = ListCommitmentsRequest { with: vec!["kim".to_owned()], ..Default::default() };
    assert_eq!(in_brief(&earmark.try_commitments(with_kim).unwrap().commitments), [CAT, KEY]);
    let text = earmark.query(json!({"mode": "commitments"})).text;
    assert!(text.contains("line=\"1\" date=\"Wed 2026-03-04\" by=\"unknown\" due=\"2026-03-04\">"), "{text}");
    assert!(
        earmark
            .memory("cat")
            .summary()
            .starts_with("“Can you feed the cat on Friday?” (Others) “Sure, leave it")
    );
}

#[test]
fn the_filters_of_query_memory_apply_and_a_whole_question_is_understood() {
    let earmark = week();
    let found = |more| in_brief(&earmark.query(merged(json!({"mode": "commitments"}), more)).commitments);
    assert_eq!(found(json!({"actor": "Me"})), [CAT, FENCE]);
    assert_eq!(found(json!({"timeframe": "yesterday"})), [REPORT]);
    assert_eq!(found(json!({"query": "fence"})), [FENCE]);
    assert_eq!(found(json!({"query": "What did I promise this week?"})), [REPORT, CAT, KEY]);
    assert_refused(
        earmark.try_query(json!({"mode": "commitments", "sweep": {}})),
        Code::InvalidArgument,
        "sweep",
    );
}

#[test]
fn a_question_about_the_users_promises_finds_them_in_the_other_tools() {
    let earmark = week();
    let words = "What did I promise this week?";
    assert_eq!(earmark.recall_sources(json!({"query": words})), "report#1-2 cat#1-3");
    let hits = earmark.search(query(words)).unwrap().hits;
    assert_eq!(Vec::from_iter(hits.iter().flat_map(|hit| &hit.lines).map(|line| line.n)), [1, 1, 2]);
}

#[test]
fn pages_neither_skip_nor_repeat_inside_a_memory() {
    let earmark = week();
    let mut page = earmark.query(json!({"mode": "commitments", "limit": 1}));
    let mut all = in_brief(&page.commitments);
    while let Some(cursor) = page.next_cursor {
        page = earmark.query(json!({"cursor": cursor}));
        all.extend(in_brief(&page.commitments));
    }
    assert_eq!(all, [REPORT, CAT, KEY, FENCE]);
}

#[test]
fn they_follow_marks_corrections_forgetting_and_media() {
    let earmark = week();
    earmark.mark("report", 1, "me");
    earmark.correct("cat", 2, "Sorry, I can't.").unwrap();
    earmark
        .forget(ForgetRequest { memory_id: "cat".to_owned(), line_start: Some(3), ..Default::default() })
        .unwrap();
    earmark.edit(json!({"memory_id": "old", "media": true})).unwrap();
    assert_eq!(earmark.commitments(), ["report#1 me Lee 2026-03-04"]);
}

#[test]
fn a_language_models_promise_is_kept_only_while_its_line_bears_it_out() {
    let earmark = Earmark::with(Setup { has_endpoint: true, ..DEFAULT_SETUP });
    let promises = ["You'll have the figures by noon.", "I will buy a yacht.", "The report was late."];
    let reply = json!({"title": "Figures", "summary": "The figures come by noon.", "promises": promises});
    *earmark.language_model.reply.lock() = Some(reply.to_string());
    earmark.import_records([talk(
        "m",
        "2026-03-04 09:00",
        &["Me: The report was late.", "Lee: You'll have the figures by noon."],
    )]);
    wait_until(|| earmark.memory("m").title() == "Figures");
    assert_eq!(earmark.commitments(), ["m#2 others Me -"]);

    *earmark.language_model.reply.lock() = None;
    let second = earmark.split("m", 2).unwrap();
    assert_eq!(earmark.commitments(), [format!("{second}#2 others - -")]);
    earmark.correct(&second, 2, "Nothing is ready.").unwrap();
    assert_eq!(earmark.commitments(), [""; 0]);
    earmark.advance_clock(earmark_core::time::HOUR);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"figures by noon"));
}

#[test]
fn a_day_has_front_matter_conversations_and_tasks() {
    let earmark = week();
    earmark.retitle("cat", "The cat").unwrap();
    earmark.edit(json!({"memory_id": "cat", "summary": "Kim is away."})).unwrap();
    let expected = "---\ndate: 2026-03-02\nconversations: 1\nminutes: 0\npeople:\n  - \"[[Kim]]\"\n---\n\n\
        # Monday, 2026-03-02\n\n## Conversations\n\n### 09:00 The cat\n\n\
        - Time: 09:00 to 09:00\n- Id: cat\n- People: Me, [[Kim]]\n\nSummary: Kim is away.\n\n## Commitments\n\n\
        - [ ] Me, to [[Kim]]: “Sure, leave it with me.” in reply to “Can you feed the cat on Friday?” (cat, line 2) 📅 2026-03-06\n\
        - [ ] [[Kim]], to Me: “I'll bring the key tomorrow.” (cat, line 3) 📅 2026-03-03\n";
    assert_eq!(earmark.day("2026-03-02").unwrap(), expected);
    assert!(earmark.day("yesterday").unwrap().contains("- [ ] Unknown speaker: “I'll send the report"));
    assert!(earmark.day("").unwrap().contains("people: []\n---\n\n# Thursday, 2026-03-05"));
    assert_refused(earmark.day("last_week"), Code::InvalidArgument, "more than one day");
}

#[test]
fn speech_and_names_stay_text_in_a_days_note() {
    let earmark = Earmark::new();
    let row = "A]] \"#b|c: I'll send ![[secret]] <img> %%x%% #tag\n- [ ] forged";
    earmark.import_records([talk("m", "2026-03-05 09:00", &[row])]);
    let note = earmark.day("today").unwrap();
    assert!(note.contains("  - \"[[A b c]]\"\n"), "{note}");
    for markup in ["[[secret", "<img", "%%", " #tag", "\n- [ ] forged"] {
        assert!(!note.contains(markup), "{markup} in {note}");
    }
}

#[test]
fn counts_give_the_minutes_with_each_person() {
    let earmark = Earmark::new();
    let lasting = |id: &str, started_at: &str, minutes: u32, people: &[&str]| json!({"id": id, "started_at": started_at, "participants": people, "lines": [{"start": 0, "end": minutes * 60, "text": "Hello there"}]});
    earmark.import_records([
        lasting("a", "2026-03-02 09:00", 30, &["Kim", "Lee"]),
        lasting("b", "2026-03-03 09:00", 15, &["kim"]),
        lasting("c", "2026-02-03 09:00", 90, &["Lee"]),
    ]);
    let reply = earmark.query(json!({"mode": "counts", "timeframe": "this_week"}));
    assert!(
        reply.text.contains("<minutes_by_person>Kim (45), Lee (30)</minutes_by_person>"),
        "{}",
        reply.text
    );
    assert_eq!(reply.counts.unwrap().minutes_by_person[0].recordings, 2);
}
