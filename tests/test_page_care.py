"""The page loses none of the user's work, does no more than was meant, and keeps the keyboard's place."""

import re
import signal

from playwright.sync_api import expect

from page_support import confirm, go_to, press, press_in_row, start_with, talk, visit

KEYS = talk("keys", "2026-03-05 09:00", "Ask Shivon today.", "Shivon has the keys.", "Shivon is late.")


def texts(home):
    return [line["text"] for line in home.lines()]


def hold_calls(page, argument):
    """Holds back the answers to calls that have this argument, until the page's `release()` is called."""
    page.evaluate(
        """(argument) => {
            const [send, gate, answers] = [window.fetch, Promise.withResolvers(), []];
            window.fetch = (url, options) => {
                if (!options.body.includes(argument)) return send(url, options);
                answers.push(gate.promise.then(() => send(url, options)));
                return answers.at(-1);
            };
            window.release = async () => {
                gate.resolve();
                await Promise.allSettled(answers);
                await new Promise((wake) => setTimeout(wake, 200));
            };
        }""",
        argument,
    )


def named_talk(*names):
    record = talk("m", "2026-03-05 09:00", *(f"I will bring ladder {n} tomorrow." for n in range(len(names))))
    for line, name in zip(record["lines"], names, strict=True):
        line.update(speaker="others", person=name)
    return record


def test_a_stray_enter_changes_nothing_more_and_undo_takes_back_only_its_own_change(home, page):
    start_with(home, KEYS)
    visit(page, home, address="memory/keys")
    press_in_row(page, 1, ".edit")
    page.get_by_role("textbox").fill("Ask Siobhan today.")
    page.evaluate("""() => {
        window.seen = [];
        const note = () => seen.push(document.querySelector('[data-line="1"] .words')?.textContent ?? "");
        new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    }""")
    page.keyboard.down("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("2 more lines")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("Enter")
    page.get_by_label("Spell it this way").press("Enter")
    confirm(page, "Only this line")
    expect(page.locator('[data-line="1"] .edit')).to_be_focused()
    assert texts(home) == ["Ask Siobhan today.", "Shivon has the keys.", "Shivon is late."]
    assert not any("Shivon" in text for text in page.evaluate("seen"))

    home.ok("correct", "keys", "3", "Nobody is late.")
    press(page, "Undo")
    expect(page.locator("#notice")).to_contain_text("no longer the latest")
    press_in_row(page, 2, ".who")
    page.get_by_label("Me", exact=True).check()
    confirm(page, "Save")
    expect(page.locator('[data-line="2"] .who')).to_be_focused()
    page.keyboard.press("Control+z")
    expect(page.locator('[data-line="2"] .who')).to_have_text("Unknown")
    assert texts(home) == ["Ask Siobhan today.", "Shivon has the keys.", "Nobody is late."]

    press_in_row(page, 3, ".more")
    confirm(page, "Split here")
    confirm(page, "Split")
    expect(page.locator(".line")).to_have_count(1)
    press(page, "Undo")
    expect(page.locator(".line")).to_have_count(3)
    press(page, "Mark as media")
    expect(page.get_by_role("button", name="Mark as real talk")).to_be_focused()
    press(page, "Undo")
    expect(page.get_by_role("button", name="Mark as media")).to_be_focused()


def test_the_replaced_words_are_found_whatever_stands_around_them(home, page):
    start_with(home, KEYS)
    visit(page, home)
    for before, after, expected in [
        ("Is it Shivon's car?", "Is it Siobhan’s car?", "Shivon>Siobhan"),
        ("Shivon said that we ask Shivon.", "Siobhan said that we ask Siobhan.", "Shivon>Siobhan"),
        ("Thanks Shivon.See you", "Thanks, Siobhan! See you.", "Shivon>Siobhan"),
        ("ask (Shivon) now", "Ask Siobhan now", "Shivon>Siobhan"),
        ("On cube netties, yes", "On Kubernetes, yes", "cube netties>Kubernetes"),
        ("Ask O'Neil.", "Ask O'Neill.", "O'Neil>O'Neill"),
        ("我和李伟说过。", "我和李玮说过。", "李伟>李玮"),
        ("We sail at noon", "We sail, at noon.", None),
        ("we sail at noon today", "we leave at dusk today", None),
    ]:
        found = page.evaluate(
            "async (texts) => (await import('/replacement.js')).replacementIn(...texts)", [before, after]
        )
        assert (found and f"{found['misheard']}>{found['right']}") == expected, before


def test_typed_words_and_ticked_lines_outlast_changes_and_other_views(home, page):
    start_with(home, KEYS)
    visit(page, home, address="memory/keys")
    press_in_row(page, 2, ".edit")
    page.get_by_role("textbox").fill("Half a sen")
    home.ok("mark", "keys", "2", "me")
    expect(page.locator('[data-line="2"] .who')).to_have_text("Me")
    page.keyboard.type("tence")
    page.get_by_role("link", name="People").click()
    expect(page.get_by_text("Nobody has a name yet")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("textbox")).to_have_value("Half a sentence")
    press(page, "Cancel")

    press(page, "Share")
    page.locator(".pick").first.check()
    press(page, "Share")
    expect(page.get_by_text("1 line picked")).to_be_visible()


def test_sharing_waits_for_every_line_and_a_late_dialog_stays_out_of_another_view(home, page):
    start_with(home, talk("long", "2026-03-05 09:00", *["A long remark. " * 40] * 30))
    visit(page, home, "People")
    hold_calls(page, "line_start")
    go_to(page, "memory/long")
    expect(page.get_by_role("button", name="Share")).to_be_disabled()
    page.evaluate("release()")
    expect(page.get_by_role("button", name="Share")).to_be_enabled()

    hold_calls(page, "dry_run")
    press(page, "Forget")
    go_to(page, "days")
    expect(page.locator("article")).to_have_count(1)
    page.evaluate("release()")
    assert page.get_by_role("dialog").count() == 0


def test_a_dialog_can_be_closed_while_the_daemon_hangs_and_does_not_claim_to_cancel(home, page):
    start_with(home, KEYS)
    visit(page, home, address="memory/keys")
    press(page, "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("3 lines")
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        confirm(page, "Forget")
        expect(page.get_by_role("dialog")).to_contain_text(re.compile("goes on if you close.*Close"))
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    expect(page.get_by_text("This memory has been forgotten")).to_be_visible()


def test_the_focus_stays_with_its_person_and_two_people_are_merged_only_on_request(home, page):
    start_with(home, named_talk("Ann", "Kim", "Lee"))
    visit(page, home, "People")

    def button(person, name):
        return page.get_by_role("group", name=person).get_by_role("button", name=name)

    button("Kim", "Rename").click()
    page.get_by_role("textbox").fill("ann")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Make the two one person")).to_be_focused()
    page.get_by_role("textbox").fill("Zoe")
    page.keyboard.press("Enter")
    expect(button("Zoe", "Rename")).to_be_focused()
    button("Lee", "Remove").click()
    confirm(page, "Remove")
    expect(page.get_by_role("heading", name="People", exact=True)).to_be_focused()
    assert [person["name"] for person in home.json("people")["people"]] == ["Ann", "Zoe"]
    assert page.get_by_role("button", name="Hear").count() == 0


def test_a_long_name_is_whole_and_a_time_is_on_one_row_with_large_text(home, page):
    start_with(home, named_talk("Maximiliane Featherstonehaugh"))
    visit(page, home, address="memory/m")
    expect(page.locator(".line")).to_have_count(1)
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 700})
        page.locator(".line time").evaluate("time => { time.style.fontSize = '24px' }")
        assert page.locator(".who").evaluate("who => who.scrollWidth <= who.clientWidth")
        assert page.locator(".line time").bounding_box()["height"] < 48
        assert page.evaluate("document.documentElement.scrollWidth") <= width
