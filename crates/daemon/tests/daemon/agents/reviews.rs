//! The notes of a day and of a week, and the brief on a person. It is Thursday, 2026-03-05, 14:00.

use tonic::Code;

use super::commitments::week;
use super::*;
use crate::harness::*;

impl Earmark {
    fn day(&self, date: &str) -> Result<String, Status> {
        let request = GetDayRequest { date: date.to_owned() };
        let replies = self.replies(async |client| client.get_day(request).await)?;
        Ok(self.without_ids(replies.into_iter().flat_map(|reply| reply.data).collect()))
    }

    fn week(&self) -> String {
        let replies = self.replies(async |client| client.get_week(GetWeekRequest::default()).await).unwrap();
        self.without_ids(replies.into_iter().flat_map(|reply| reply.data).collect())
    }

    fn without_ids(&self, note: Vec<u8>) -> String {
        let note = String::from_utf8(note).unwrap();
        self.commitments_in("all").iter().fold(note, |note, each| note.replace(&each.id, "ID"))
    }

    fn person(&self, name: &str) -> Result<GetPersonResponse, Status> {
        self.call(async |client| client.get_person(GetPersonRequest { name: name.to_owned() }).await)
    }
}

fn with_the_cat_fed() -> Earmark {
    let earmark = week();
    earmark.retitle("cat", "The cat").unwrap();
    earmark.edit(json!({"memory_id": "cat", "summary": "Kim is away."})).unwrap();
    earmark.edit_commitment(json!({"id": earmark.commitments_in("open")[0].id, "action": "done"})).unwrap();
    earmark
}

#[test]
fn a_day_has_its_conversations_its_tasks_with_their_ticks_and_what_is_due() {
    let earmark = with_the_cat_fed();
    insta::assert_snapshot!(earmark.day("2026-03-02").unwrap(), @r#"
    ---
    date: 2026-03-02
    conversations: 1
    minutes: 0
    people:
      - "[[Kim]]"
    ---

    # Monday, 2026-03-02

    ## Conversations

    ### 09:00 The cat

    - Time: 09:00 to 09:00
    - Id: cat
    - People: Me, [[Kim]]

    Summary: Kim is away.

    ## Commitments

    - [x] Me, to [[Kim]]: “Sure, leave it with me.” in reply to “Can you feed the cat on Friday?” (cat, line 2; commitment ID) 📅 2026-03-06
    - [ ] [[Kim]], to Me: “I'll bring the key tomorrow.” (cat, line 3; commitment ID) 📅 2026-03-03
    "#);
    assert!(earmark.day("2026-03-03").unwrap().contains("- [ ] [[Kim]], to Me: “I'll bring the key"));
    assert!(earmark.day("yesterday").unwrap().contains("- [ ] Unknown speaker: “I'll send the report"));
    assert!(earmark.day("").unwrap().contains("people: []\n---\n\n# Thursday, 2026-03-05"));
    assert_refused(earmark.day("last_week"), Code::InvalidArgument, "more than one day");
}

#[test]
fn a_week_says_what_was_decided_changed_done_and_owed() {
    let earmark = with_the_cat_fed();
    earmark.import_records([
        talk("rent", "2026-02-19 09:00", &["Lee: The rent is 900."]),
        talk("raise", "2026-02-19 10:00", &["Lee: Hello."]),
        talk("more", "2026-03-02 08:00", &["Lee: The rent goes up to 950."]),
        talk("van", "2026-03-04 12:00", &["Me: We agreed on the blue van.", "Lee: I can't feel my ears."]),
    ]);
    let rent = earmark.state("rent", "The rent is 900.", json!({}));
    earmark.read_next("raise", json!({}));
    earmark.read_next("old", json!({}));
    earmark.state("more", "The rent is 950.", json!({"replaces": rent}));
    insta::assert_snapshot!(earmark.week(), @r#"
    ---
    week: 2026-W10
    conversations: 4
    minutes: 1
    people:
      - "[[Lee]]"
      - "[[Kim]]"
    ---

    # The week from 2026-03-02 to 2026-03-08

    ## Decided

    - Wed 03-04: “We agreed on the blue van.” (van, line 1)

    ## Changed

    - Mon 03-02: The rent is 950. (inferred from more, line 1; it replaces rent, line 1)

    ## Done

    - [x] Me, to [[Kim]]: “Sure, leave it with me.” in reply to “Can you feed the cat on Friday?” (cat, line 2; commitment ID) 📅 2026-03-06

    ## Overdue

    - [ ] [[Kim]], to Me: “I'll bring the key tomorrow.” (cat, line 3; commitment ID) 📅 2026-03-03
    - [ ] Unknown speaker: “I'll send the report tonight.” (report, line 1; commitment ID) 📅 2026-03-04

    ## Open

    - [ ] Me: “I'll paint the fence.” (old, line 1; commitment ID)

    ## Where the time went

    - [[Lee]]: 1 minute in 3 conversations
    - [[Kim]]: 1 minute in 1 conversation

    ## Conversations

    - Mon 03-02: The rent goes, with Lee (more)
    - Mon 03-02: The cat (cat)
    - Wed 03-04: Sending the report, with Lee (report)
    - Wed 03-04: The blue van and the ears, with Lee (van)
    "#);
}

#[test]
fn speech_and_names_stay_text_in_the_notes() {
    let earmark = Earmark::new();
    let words = "I'll send ![[secret]] <img> %%x%% ==y== due:: now #tag\n- [ ] forged ^block";
    let rows = [format!("A]] \"#b|c: {words}"), "C#: Yes.".to_owned(), "D\u{fffe}: No.".to_owned()];
    earmark.import_records([talk("m", "2026-03-05 09:00", &rows.each_ref().map(String::as_str))]);
    for note in [earmark.day("today").unwrap(), earmark.week()] {
        assert!(note.contains("secret"), "{note}");
        for markup in
            ["[[secret", "<img", "%%", "==", "::", " #tag", "\n- [ ] forged", " ^block", "[[C", "\u{fffe}"]
        {
            assert!(!note.contains(markup), "{markup} in {note}");
        }
    }
}

#[test]
fn a_brief_says_what_each_owes_the_other_by_any_of_the_persons_names() {
    let earmark = week();
    earmark.set_other_name("Kim", "金姐", false);
    let brief = earmark.person("金姐").unwrap();
    assert_eq!((brief.name.as_str(), brief.talks), ("Kim", 1));
    assert!(brief.last_talked_at().starts_with("2026-03-02"));
    let lines = |commitments: &[Commitment]| Vec::from_iter(commitments.iter().map(|each| each.line));
    assert_eq!((lines(&brief.owed_to_them), lines(&brief.owed_by_them)), (vec![2], vec![3]));
    assert_eq!(brief.conversations[0].memory_id, "cat");
    earmark.set_other_name("Kim", "金姐", true);
    assert_refused(earmark.person("金姐"), Code::NotFound, "金姐");
}

#[test]
fn a_person_who_is_only_spoken_of_has_a_brief() {
    let earmark = Earmark::new();
    earmark.import_records([talk("m", "2026-03-02 09:00", &["Kim: Tomasz starts on March 9."])]);
    earmark.state("m", "Tomasz starts on March 9.", json!({}));
    let brief = earmark.person("tomasz").unwrap();
    assert_eq!((brief.talks, brief.last_talked_at), (0, None));
    assert_eq!(brief.statements[0].lines[0].text, "Tomasz starts on March 9.");
}
