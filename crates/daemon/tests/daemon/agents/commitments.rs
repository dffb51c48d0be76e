//! Commitments through each of their routes. It is Thursday, 2026-03-05, 14:00.

use earmark_api::*;
use serde_json::json;
use tonic::{Code, Status};

use super::{merged, talk};
use crate::harness::*;

pub fn week() -> Earmark {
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
    assert_eq!(earmark.commitments(), [CAT, FENCE, KEY, REPORT]);
    let with_kim = ListCommitmentsRequest { with: vec!["kim".to_owned()], ..Default::default() };
    assert_eq!(in_brief(&earmark.try_commitments(with_kim).unwrap().commitments), [CAT, KEY]);
    let text = earmark.query(json!({"mode": "commitments"})).text;
    assert!(text.contains("line=\"1\" date=\"Wed 2026-03-04\" by=\"unknown\" due=\"2026-03-04\" "), "{text}");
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
    assert_eq!(found(json!({"query": "What did I promise this week?"})), [CAT]);
    assert_eq!(found(json!({"query": "What did I promise Kim?"})), [CAT]);
    assert_eq!(found(json!({"query": "What did I promise Lee?"})), [""; 0]);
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
    assert_eq!(earmark.recall_sources(json!({"query": words})), "cat#1-2");
    let hits = earmark.search(query(words)).unwrap().hits;
    assert_eq!(Vec::from_iter(hits.iter().flat_map(|hit| &hit.lines).map(|line| line.n)), [1, 2]);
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
    assert_eq!(all, [CAT, FENCE, KEY, REPORT]);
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
fn the_users_word_outlasts_a_correction_a_reading_a_split_a_restart_and_an_export() {
    let earmark = week();
    let [cat, fence] = [0, 1].map(|index| earmark.commitments_in("open").remove(index).id);
    earmark.edit_commitment(json!({"id": cat, "action": "done"})).unwrap();
    earmark.edit_commitment(json!({"id": fence, "action": "due", "due": "next Monday"})).unwrap();
    let check = |earmark: &Earmark| {
        assert_eq!(Vec::from_iter(earmark.commitments_in("done").into_iter().map(|each| each.id)), [&*cat]);
        let first = earmark.commitments_in("open").remove(0);
        assert_eq!((first.id.as_str(), first.due()), (fence.as_str(), "2026-03-09"));
    };
    earmark.correct("old", 1, "The fence, yes.").unwrap();
    check(&earmark);
    earmark.read_next("old", json!({"not_commitments": [1]}));
    earmark.read_next("cat", json!({"commitments": [{"line": 2, "task": "feed the cat", "to": "Kim"}]}));
    check(&earmark);
    let second = earmark.split("cat", 2).unwrap();
    let earmark = earmark.restart(DEFAULT_SETUP);
    check(&earmark);
    let copy = Earmark::new();
    copy.import_file(earmark.export().as_bytes(), false).unwrap();
    check(&copy);

    earmark.forget(lines_of(&second, &[(2, 2)])).unwrap();
    assert_eq!(earmark.commitments_in("done"), []);
    assert_refused(earmark.edit_commitment(json!({"id": cat, "action": "reopen"})), Code::NotFound, &cat);
}

#[test]
fn the_user_adds_cancels_and_dismisses_and_what_is_overdue_comes_first() {
    let earmark = week();
    let fields = json!({"action": "add", "text": "Return the drill", "due": "2026-03-01", "to": "Lee"});
    let added = earmark.edit_commitment(fields).unwrap();
    assert_eq!(earmark.commitments_in("open")[0], added);
    assert!(added.overdue && added.origin == "user" && (added.by(), added.to()) == ("me", "Lee"));

    let listed = |state| earmark.commitments_in(state).iter().any(|each| each.id == added.id);
    earmark.edit_commitment(json!({"id": added.id, "action": "cancel"})).unwrap();
    assert_eq!(["open", "cancelled", "all"].map(listed), [false, true, true]);
    earmark.edit_commitment(json!({"id": added.id, "action": "dismiss"})).unwrap();
    assert_eq!(["cancelled", "dismissed", "all"].map(listed), [false, true, false]);
    let vague = json!({"id": added.id, "action": "due", "due": "whenever"});
    assert_refused(earmark.edit_commitment(vague), Code::InvalidArgument, "whenever");
}

#[test]
fn a_later_talk_moves_and_settles_a_commitment_until_it_is_forgotten_or_the_user_objects() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk(
            "made",
            "2026-03-02 09:00",
            &["Marta: Two lamp samples would do.", "Me: They are yours by Tuesday."],
        ),
        talk("moved", "2026-03-03 09:00", &["Me: Sorry Marta, I'll send the samples on Friday instead."]),
        talk("kept", "2026-03-04 09:00", &["Marta: The samples came early, thank you."]),
    ]);
    let made = json!({"line": 2, "task": "send Marta two lamp samples", "to": "Marta", "due": "by Tuesday"});
    earmark.read_next("made", json!({"commitments": [made]}));
    let id = earmark.commitments_in("open").remove(0).id;
    earmark
        .read_next("moved", json!({"updates": [{"id": id, "line": 1, "state": "open", "due": "on Friday"}]}));
    assert_eq!(earmark.commitments(), ["made#2 me Marta 2026-03-06"]);

    earmark.read_next("kept", json!({"updates": [{"id": id, "line": 1, "state": "done"}]}));
    let done = earmark.commitments_in("done").remove(0);
    assert_eq!(done.task(), "send Marta two lamp samples");
    assert_eq!(done.settled_in.unwrap().line.unwrap().text, "The samples came early, thank you.");
    assert_eq!(earmark.edit_commitment(json!({"id": id, "action": "reopen"})).unwrap().settled_in, None);

    earmark.forget(lines_of("moved", &[])).unwrap();
    assert_eq!(earmark.commitments(), ["made#2 me Marta 2026-03-03"]);
}

#[test]
fn no_reader_makes_an_unmarked_line_or_a_sharers_the_users_or_invents_a_date() {
    let earmark = Earmark::new();
    let shared =
        merged(talk("given", "2026-03-01 09:00", &["Me: I'll pay the rent."]), json!({"shared_by": "Kim"}));
    earmark.import_records([
        shared,
        talk("m", "2026-03-04 09:00", &["Me: Well?", "?: The figures are coming."]),
    ]);
    let claim = json!({"line": 2, "task": "send the figures", "by": "Me", "due": "tomorrow"});
    earmark.read_next("m", json!({"commitments": [claim]}));
    assert_eq!(earmark.commitments(), ["m#2 - - -"]);
}

#[test]
fn only_a_line_that_speaks_of_a_commitment_can_close_it() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("made", "2026-03-02 09:00", &["Me: I'll send the quotation on Friday."]),
        talk("hello", "2026-03-03 09:00", &["Me: Hi Graham. How is the knee?"]),
        talk("kept", "2026-03-04 09:00", &["Me: 报价单已经发了。"]),
    ]);
    earmark.read_next("made", json!({}));
    let done = json!([{"id": earmark.commitments_in("open")[0].id, "line": 1, "state": "done"}]);
    assert_eq!(earmark.read_next("hello", json!({"updates": done})).len(), 1);
    assert_eq!(earmark.commitments_in("done"), []);
    let statement =
        json!({"lines": [1], "text": "报价单已经发了。", "translations": ["The quotation is sent."]});
    earmark.read_next("kept", json!({"statements": [statement], "updates": done}));
    assert_eq!(earmark.commitments_in("done").len(), 1);
}

#[test]
fn neither_a_new_promise_nor_a_day_in_common_shows_that_a_commitment_is_done() {
    let earmark = Earmark::new();
    earmark.import_records([
        talk("made", "2026-03-02 09:00", &["Me: I'll send the quotation on Friday."]),
        talk("promise", "2026-03-03 09:00", &["Me: I'll send the menu tomorrow."]),
        talk("day", "2026-03-04 09:00", &["Me: Friday was sunny."]),
    ]);
    earmark.read_next("made", json!({}));
    let open = earmark.commitments_in("open");
    let quotation = open.iter().find(|each| each.memory_id == "made").unwrap();
    let done = json!({"updates": [{"id": quotation.id, "line": 1, "state": "done"}]});
    for id in ["promise", "day"] {
        assert_eq!(earmark.read_next(id, done.clone()).len(), 1);
    }
    assert_eq!(earmark.commitments_in("done"), []);
}

#[test]
fn a_readers_date_may_join_a_month_and_a_day_that_stand_apart() {
    let earmark = Earmark::new();
    let rows = [
        "Me: In the April break, the seventeenth. I'll take you.",
        "Me: And I'll work on the twenty-eighth.",
    ];
    earmark.import_records([talk("m", "2026-03-04 09:00", &rows)]);
    let claim = |line, task, due| json!({"line": line, "task": task, "due": due});
    let claims =
        [claim(1, "take her in the break", "April seventeenth"), claim(2, "work for her", "twenty-eighth")];
    assert_eq!(earmark.read_next("m", json!({"commitments": claims})), [""; 0]);
    assert_eq!(earmark.commitments(), ["m#2 me - 2026-03-28", "m#1 me - 2026-04-17"]);
}

#[test]
fn a_readers_commitment_is_kept_only_while_its_line_bears_it_out() {
    let earmark = Earmark::new();
    let rows = ["Me: The report was late.", "Lee: The figures are yours by noon."];
    earmark.import_records([talk("m", "2026-03-04 09:00", &rows)]);
    let claims =
        json!([{"line": 2, "task": "send the figures", "to": "Me"}, {"line": 1, "task": "buy a yacht"}]);
    earmark.read_next("m", json!({"commitments": claims}));
    assert_eq!(earmark.commitments(), ["m#2 others Me -"]);

    let second = earmark.split("m", 2).unwrap();
    assert_eq!(earmark.commitments(), [format!("{second}#2 others Me -")]);
    earmark.correct(&second, 2, "Nothing is ready.").unwrap();
    assert_eq!(earmark.commitments(), [""; 0]);
    earmark.advance_clock(earmark_core::time::HOUR);
    wait_until(|| !contains_bytes(&earmark.home_bytes(), b"figures"));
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
