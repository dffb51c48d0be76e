"""Promises, Ask, a person, the week and statements, on the page."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from page_support import confirm, go_to, press, start_with, talk, visit
from support import SPEECH

PHONE = {"width": 360, "height": 700}


def read_talk(memory_id, started_at, turns, **inferred):
    """A talk with Kim that a reader has read. Each turn is a speaker and their words."""
    record = talk(memory_id, started_at, *(text for _, text in turns), title=memory_id.title())
    for line, (speaker, _) in zip(record["lines"], turns, strict=True):
        line.update({"speaker": "me"} if speaker == "Me" else {"speaker": "others", "person": speaker})
    record["lines"][-1]["end"] = 600
    return {**record, "participants": ["Kim"], "inferred": {"read_through": len(turns), **inferred}}


def launch_statement(statement_id, text):
    return {"id": statement_id, "matter_id": "launch", "matter": "the launch", "text": text, "lines": [1]}


def promise(promise_id, line, task, **fields):
    return {
        "id": promise_id,
        "line": line,
        "words": f"I will {task}.",
        "origin": "reader",
        "task": task,
        **fields,
    }


PLAN = read_talk(
    "plan",
    "2020-03-03 09:00",
    [
        ("Kim", "The launch is on the 12th."),
        ("Me", "I will paint the fence."),
        ("Me", "I will send the draft."),
        ("Kim", "I will book the room."),
        ("Kim", "I will bring the keys."),
    ],
    statements=[launch_statement("s1", "The launch is on 12 March.")],
    commitments=[
        promise("fence", 2, "paint the fence", due="2999-01-01"),
        promise("draft", 3, "send the draft", due="2020-03-06", to="Kim"),
        promise("room", 4, "book the room", to="Me"),
        promise("keys", 5, "bring the keys", to="Me"),
    ],
)
CHANGE = read_talk(
    "change",
    "2020-03-05 14:00",
    [("Kim", "The launch moves to the <b>19th</b>."), ("Me", "Got the keys, thanks.")],
    statements=[launch_statement("s2", "The launch is on 19 March.")],
    updates=[{"commitment": "keys", "line": 2, "state": "done"}],
)


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def stored(home, promise_id):
    listed = home.json("commitments", "--state", "all")["commitments"]
    return next(each for each in listed if each["id"] == promise_id)


def assert_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_promises_are_ticked_moved_and_cancelled_by_keyboard_and_lead_to_their_lines(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, "Promises")
    mine = section(page, "I owe").locator(".promise")
    expect(mine).to_have_text([re.compile("draft.*overdue since 6 Mar 2020"), re.compile("fence.*due 1 Jan")])
    expect(section(page, "Owed to me").locator(".promise")).to_have_text([re.compile("room.*Kim to me")])
    assert_fits_a_phone(page)

    box = page.get_by_role("checkbox", name="send the draft")
    box.press("Space")
    expect(mine.first).to_contain_text("Done")
    expect(box).to_be_focused()
    assert stored(home, "draft")["state"] == "done"
    page.keyboard.press("Control+z")
    expect(mine.first).to_contain_text("overdue")
    expect(box).not_to_be_checked()

    mine.first.get_by_role("button", name="Date").press("Enter")
    page.get_by_label("Due").fill("2999-02-01")
    page.keyboard.press("Enter")
    expect(mine.last).to_contain_text("due 1 Feb 2999")
    expect(mine.last.get_by_role("button", name="Date")).to_be_focused()
    mine.first.get_by_role("button", name="Cancel").press("Enter")
    expect(mine.first).to_contain_text("Cancelled")
    expect(mine.first.get_by_role("checkbox")).to_be_focused()
    assert (stored(home, "fence")["state"], stored(home, "draft")["due"]) == ("cancelled", "2999-02-01")

    press(page, "Add")
    page.get_by_label("What you will do").fill("Renew the permit")
    confirm(page, "Add")
    expect(mine.last).to_contain_text("Renew the permit")
    home.ok("forget", "plan", "--lines", "2", "--yes")
    expect(page.locator("main")).not_to_contain_text("fence")
    mine.first.get_by_role("link", name="said").click()
    expect(page.locator(".target")).to_contain_text("I will send the draft.")
    go_to(page, "promises/done")
    page.get_by_role("link", name="Done, inferred from 5 Mar").click()
    expect(page.locator(".target")).to_contain_text("Got the keys")


def test_a_long_list_of_promises_comes_in_parts(home, page):
    tasks = [f"paint fence {n}" for n in range(450)]
    commitments = [promise(f"p{n}", n + 1, task) for n, task in enumerate(tasks)]
    turns = [("Me", f"I will {task}.") for task in tasks]
    record = read_talk("many", "2020-03-03 09:00", turns, commitments=commitments)
    record["lines"][-1]["end"] = 3000
    start_with(home, record)
    visit(page, home, "Promises")
    press(page, "Show more (430)")
    expect(page.get_by_role("checkbox")).to_have_count(120)
    expect(page.get_by_role("checkbox").nth(20)).to_be_focused()


def test_a_statement_stands_beside_its_line_leads_to_its_history_and_can_be_rejected(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, address="memory/plan")
    statement = page.locator('[data-line="1"] .statement')
    expect(statement).to_contain_text("Inferred · replaced on 5 Mar 2020The launch is on 12 March.")
    assert_fits_a_phone(page)
    statement.get_by_role("link", name="History").click()
    expect(page.locator(".matter > li")).to_have_text(
        [re.compile("12th"), re.compile("^The latest word.*19th")]
    )
    page.go_back()
    page.locator(".later a").click()
    expect(statement).to_contain_text("InferredThe launch is on 19 March.")
    expect(page.locator('[data-line="1"] .who')).to_be_focused()
    for key in ["ArrowRight"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    confirm(page, "Reject")
    expect(statement).to_have_count(0)
    expect(page.locator('[data-line="1"] .who')).to_be_focused()
    go_to(page, "memory/plan")
    expect(statement).to_contain_text("InferredThe launch is on 12 March.")


def ask(page, question):
    page.get_by_role("searchbox").fill(question)
    press(page, "Ask")


def test_without_a_reader_ask_gives_the_lines_and_says_how_to_get_one(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, "Search")
    ask(page, "When is the launch?")
    expect(page.get_by_text("needs a reader")).to_contain_text("earmark setup")
    expect(section(page, "The closest lines")).to_contain_text("Kim The launch moves to the <b>19th</b>.")
    expect(section(page, "History of the launch").locator("li")).to_have_count(2)
    assert_fits_a_phone(page)
    press(page, "Search")
    expect(page.locator("article", has_text="12th")).to_contain_text(
        re.compile("replaced on 5 Mar.*Kim The launch")
    )
    home.ok("forget", "change", "--yes")
    expect(page.locator("main")).not_to_contain_text("5 Mar")


@contextmanager
def reader_that_answers(answer, cited_words):
    """An endpoint that cites the row with those words. Yields its address, and the questions so far."""
    questions = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = self.rfile.read(int(self.headers["Content-Length"])).decode()
            rows = [int(row) for row in re.findall(rf"\[(\d+)\] Kim: {cited_words}", request)]
            if "<question" in request:
                questions.append(request)
            message = {"role": "assistant", "content": json.dumps({"rows": rows, "answer": answer})}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            )

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", questions
        server.shutdown()


def test_a_reader_is_asked_once_and_its_answer_goes_with_its_lines(home, page):
    with reader_that_answers("It is on the 19th.", "The launch moves") as (address, questions):
        home.environment.update(EARMARK_SUMMARY_URL=address, EARMARK_SUMMARY_MODEL="any")
        start_with(home, PLAN, CHANGE)
        visit(page, home, "Search")
        ask(page, "When is the launch?")
        expect(page.locator(".answer")).to_have_text("It is on the 19th.inferred")
        expect(section(page, "History of the launch").locator("li").first).to_contain_text("12th")
        section(page, "The lines that it rests on").locator(".match").click()
        expect(page.locator(".target")).to_contain_text("19th")
        page.go_back()
        expect(page.locator(".answer")).to_be_visible()
        home.ok("forget", "change", "--yes")
        expect(page.get_by_text("The lines behind the answer have changed")).to_be_visible()
        assert "19" not in page.locator("main").inner_text() and len(questions) == 1


def test_a_promise_between_two_others_is_not_owed_to_me_on_the_page_in_the_terminal_or_in_a_brief(home, page):
    turns = [("Kim", "I will lend Bob the van."), ("Kim", "I will book the room.")]
    promises = [promise("van", 1, "lend Bob the van", to="Bob"), promise("room", 2, "book the room")]
    start_with(home, read_talk("move", "2020-03-03 09:00", turns, commitments=promises))
    visit(page, home, "Promises")
    expect(section(page, "Owed to me").locator(".task")).to_contain_text(["book the room"])
    expect(section(page, "Between others").locator(".task")).to_contain_text(["lend Bob the van"])
    assert re.search("Owed to me.*room.*Between others.*van", home.ok("commitments"), re.DOTALL)
    assert [each["id"] for each in home.json("people", "show", "Kim")["owed_by_them"]] == ["room"]


def test_a_memory_shows_who_was_invited_apart_from_who_spoke(home, page):
    start_with(home, {**PLAN, "invited": ["Marta", "Bob"]})
    visit(page, home, "Promises")
    page.locator(".promise").first.get_by_role("link").first.click()
    expect(page.get_by_text("Kim · Invited: Marta, Bob")).to_be_visible()


def test_a_person_has_a_brief_their_talks_and_other_names_and_no_name_in_the_address(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, "People")
    page.get_by_role("link", name="Kim").click()
    expect(page.get_by_text("Last talked on 5 Mar 2020 · 2 conversations")).to_be_visible()
    page.reload()
    expect(section(page, "I owe them").locator(".task")).to_contain_text(["send the draft"])
    expect(section(page, "They owe").locator(".task")).to_contain_text(["book the room"])
    expect(page.locator("article h3")).to_have_text(["Change", "Plan"])
    assert "Kim" not in page.url
    press(page, "Add another name")
    page.get_by_role("textbox").fill("Boss")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_contain_text("Boss")
    assert home.json("people", "show", "Boss")["name"] == "Kim"
    assert_fits_a_phone(page)
    press(page, "Remove the name Boss")
    expect(page.locator(".chip")).to_have_count(0)


def test_a_person_is_left_out_from_now_on_and_what_they_said_is_forgotten_after_a_preview(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, "People")
    page.get_by_role("link", name="Kim").click()
    press(page, "Never record")
    confirm(page, "Never record")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("voice")
    home.ok("enroll", SPEECH / "enrolment.wav", "--name", "Kim")
    confirm(page, "Never record")
    expect(page.get_by_role("button", name="Record again")).to_be_focused()
    assert home.json("status")["ignored_people"] == ["Kim"]
    press(page, "Undo")
    expect(page.get_by_text("Never recorded")).to_have_count(0)

    press(page, "Forget all that they said")
    expect(page.get_by_role("dialog")).to_contain_text("This removes 4 lines")
    expect(page.get_by_role("button", name="Cancel").last).to_be_focused()
    confirm(page, "Forget")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text("launch")
    assert [line["speaker"] for line in home.lines()] == ["me"] * 3


def test_the_week_shows_where_the_time_went_and_what_changed(home, page):
    start_with(home, PLAN, CHANGE)
    visit(page, home, address="day/2020-03-05")
    page.get_by_role("link", name="The week").click()
    expect(page.get_by_text("2 Mar 2020 to 8 Mar 2020 · 2 conversations")).to_be_visible()
    lengths = ["none", "10 min", "none", "10 min", "none", "none", "none", "20 min"]
    expect(page.locator(".chart .soft")).to_have_text(lengths)
    for title, words in {
        "Changed": "19 March",
        "Decided": "12 March",
        "Done": "keys",
        "Overdue": "draft",
    }.items():
        expect(section(page, title)).to_contain_text(words)
    assert_fits_a_phone(page)
    page.get_by_role("link", name="The week before").click()
    expect(page.get_by_text("Nothing was recorded.")).to_be_visible()
