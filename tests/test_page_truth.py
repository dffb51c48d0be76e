"""The page shows nothing that is not so, and keeps the user's place."""

import re
import signal
import subprocess
from contextlib import ExitStack

from playwright.sync_api import expect

from page_support import go_to, press, press_in_row, start_with, talk, visit
from support import SPEECH, eventually, models_without

FERRY = talk(
    "ferry", "2026-03-05 09:00", "We sail at noon.", "The secret is 4711.", "Bring a coat.", title="Ferry"
)


def test_every_view_follows_changes_from_other_clients(home, page):
    start_with(home, FERRY)
    visit(page, home, "Days")
    expect(page.locator("article h3")).to_have_text("Ferry")
    home.ok("retitle", "ferry", "Boat")
    page.locator("article").get_by_role("link", name="Boat").click()
    page.locator('[data-line="2"] .who').focus()
    home.ok("forget", "ferry", "--lines", "2", "--yes")
    expect(page.locator("main")).not_to_contain_text("4711")
    expect(page.locator('[data-line="3"] .who')).to_be_focused()
    expect(page.get_by_text("2 lines")).to_be_visible()
    home.ok("forget", "ferry", "--yes")
    expect(page.locator("main")).to_have_text("This memory has been forgottenGo to Days")


def test_a_frozen_daemon_is_not_shown_as_listening(home, page):
    start_with(home, FERRY)
    visit(page, home)
    expect(page.get_by_role("heading", name="Not listening")).to_be_visible()
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        expect(page.get_by_role("heading", name="Not connected")).to_be_visible()
        page.get_by_role("link", name="Days").click()
        expect(page.get_by_role("heading", name="That did not work")).to_be_visible()
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    expect(page.locator("article")).to_contain_text("Ferry")


def set_hidden(page, is_hidden):
    """Playwright never hides a tab."""
    page.evaluate(
        """(value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        is_hidden,
    )


def test_a_conversation_goes_on_in_seven_tabs_and_after_hiding_and_its_end_loses_no_typing(home, page):
    home.start("--replay", SPEECH / "names.wav", EARMARK_ASR_MODEL="tiny")
    visit(page, home)
    expect(page.locator('[data-line="1"]')).to_be_visible()
    [memory_id] = home.json("status")["ongoing_ids"]
    set_hidden(page, True)
    set_hidden(page, False)
    home.ok("correct", memory_id, "1", "After hiding.")
    expect(page.locator('[data-line="1"]')).to_contain_text("After hiding.")

    others = [page.context.new_page() for _ in range(6)]
    for tab in others:
        tab.goto(page.url)
        expect(tab.locator('[data-line="1"]')).to_contain_text("After hiding.")
    others.pop().close()
    home.ok("correct", memory_id, "1", "In every tab.")
    for tab in [*others, page]:
        expect(tab.locator('[data-line="1"]')).to_contain_text("In every tab.")
    for tab in others:
        tab.close()
    home.ok("correct", memory_id, "1", "In the last tab.")
    expect(page.locator('[data-line="1"]')).to_contain_text("In the last tab.")

    press_in_row(page, 1, ".edit")
    page.get_by_role("textbox").fill("Typed before")
    home.ok("pause")
    expect(page.get_by_role("heading", name="Just ended")).to_be_visible()
    page.keyboard.type(" the end.")
    page.keyboard.press("Enter")
    expect(page.locator(".live")).to_have_count(0)
    assert home.lines()[0]["text"] == "Typed before the end."
    page.evaluate("() => { const later = Date.now() + 3_600_000; Date.now = () => later; }")
    expect(page.get_by_role("heading", name="Just ended")).to_have_count(0)


def test_a_line_that_is_marked_as_mine_takes_its_name_away_and_missing_audio_is_told(home, page):
    record = talk("m", "2026-03-05 09:00", "Okay.", "We sail at noon.", participants=["Kim", "Lee"])
    record["lines"][0].update(speaker="others", person="Kim")
    home.environment["EARMARK_KEEP_AUDIO_DAYS"] = "7"
    start_with(home, record)
    visit(page, home, "People")
    expect(page.locator("article")).to_have_count(2)
    assert page.get_by_role("button", name="Hear").count() == 0
    go_to(page, "memory/m")
    expect(page.get_by_text("This conversation has no audio.")).to_be_visible()
    assert page.locator(".play").count() == 0
    press_in_row(page, 1, ".who")
    page.get_by_label("Me", exact=True).check()
    press(page, "Save")
    expect(page.locator('[data-line="1"] .who')).to_have_text("Me")
    expect(page.locator("main")).not_to_contain_text("Kim")
    expect(page.locator("main")).to_contain_text("Lee")


def test_search_pages_through_every_match_and_back_keeps_the_place(home, page):
    lines = [f"The ferry number {n} is late again." for n in range(30)]
    start_with(
        home,
        *(talk(f"m{n}", f"2026-03-{1 + n // 10:02} 1{n % 10}:00", *lines) for n in range(43)),
        *(talk(f"x{n}", f"2026-01-01 10:{n:02}", "The soup needs salt.") for n in range(60)),
    )
    visit(page, home, "Search")
    page.get_by_role("searchbox").fill("ferry")
    page.keyboard.press("Enter")
    expect(page.get_by_text("43 results")).to_be_visible()
    for count in (40, 43):
        press(page, "Show more")
        expect(page.locator("article")).to_have_count(count)
    assert len({link.get_attribute("href") for link in page.locator("article h3 a").all()}) == 43
    last = page.locator("article").last
    last.locator("summary").click()
    last.locator(".match").last.click()
    expect(page.locator(".target mark")).to_have_text("ferry")
    page.go_back()
    expect(last.locator(".match").last).to_be_in_viewport()
    expect(last.locator(".match").last).to_be_focused()

    last.locator(".match").last.click()
    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_role("searchbox").fill("soup")
    page.keyboard.press("Enter")
    expect(page.locator(".match").first).to_contain_text("Unknown The soup")
    page.go_back()
    expect(page.locator(".target")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("ferry")
    expect(page.locator("article")).to_have_count(43)

    page.get_by_label("From").fill("2026-03-05")
    press(page, "Search")
    expect(page.get_by_text("3 results", exact=True)).to_be_visible()
    page.get_by_role("searchbox").fill("Ingrid")
    press(page, "Search")
    expect(page.get_by_text('Nobody said "Ingrid"')).to_be_visible()


def test_days_are_whole_and_a_talk_across_midnight_is_on_both(home, page):
    late = talk(
        "late", "2026-03-09 23:59:58", "Good night.", "I will call the plumber by Friday.", title="Late"
    )
    late["lines"][1]["speaker"] = "me"
    start_with(
        home,
        late,
        *(talk(f"m{n}", f"2026-03-{1 + n // 30:02} 10:{n % 30:02}", "Hello there.") for n in range(90)),
    )
    visit(page, home, "Days")
    counts = page.locator("section > .spread > .soft")
    expect(counts).to_have_text(["1 conversation", "1 conversation", "30 conversations"])
    expect(page.locator("article").first).to_contain_text("9 Mar 2026 23:59–00:00")
    expect(page.locator("footer")).to_contain_text("Asia/Shanghai")
    press(page, "Show older")
    expect(counts).to_have_count(5)
    page.locator("article a").last.click()
    expect(page.locator(".line")).to_have_count(1)
    page.go_back()
    expect(page.locator("article").last).to_be_in_viewport()

    page.get_by_role("link", name=re.compile("10 March 2026")).click()
    expect(page.locator(".promise")).to_contain_text(re.compile("plumber.*Me · .* 13 Mar"))
    page.get_by_role("link", name="said 10 Mar").click()
    expect(page.locator(".target")).to_contain_text("plumber")
    page.go_back()
    page.get_by_role("link", name="← 9 Mar 2026").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("9 March 2026")
    for address in ("day/2026-02-30", "days/tomorrowish"):
        go_to(page, address)
        expect(page.locator("main")).to_contain_text("The address has no real date")
        go_to(page, "days/%E0")
        expect(page.locator("main")).to_contain_text("This address is damaged")


def test_show_older_always_brings_a_day_however_long_that_is(home, page):
    days = {3: 1, 2: 110, 1: 60}
    start_with(
        home,
        *(
            talk(f"m{day}x{n}", f"2026-03-0{day} {10 + n // 60}:{n % 60:02}", "Hello there.")
            for day, count in days.items()
            for n in range(count)
        ),
    )
    visit(page, home, "Days")
    for count in (1, 111):
        expect(page.locator("article")).to_have_count(count)
        press(page, "Show older")
    expect(page.locator("article")).to_have_count(171)
    expect(page.get_by_role("button", name="Show older")).to_have_count(0)


def test_a_missing_voice_detector_is_not_blamed_on_the_microphone(home, page, scratch):
    (scratch / "no-models").mkdir()
    home.start("--replay", SPEECH / "yes.wav", EARMARK_MODELS=str(scratch / "no-models"))
    visit(page, home)
    expect(page.get_by_text("Earmark begins to listen when its models are ready.")).to_be_visible()
    expect(page.get_by_text("Some models are missing")).to_be_visible()


def test_a_newcomer_without_models_is_told_the_truth_also_when_too_many_watch(home, page, scratch):
    home.start(
        "--no-mic",
        EARMARK_ASR_MODEL="tiny",
        EARMARK_MODELS=str(models_without(scratch, "ggml-tiny-q8_0.bin")),
    )
    with ExitStack() as watchers:
        for _ in range(16):
            command = ["earmark", "watch", "--json"]
            watcher = watchers.enter_context(
                subprocess.Popen(command, env=home.environment, stdout=subprocess.PIPE)
            )
            watchers.callback(watcher.terminate)
            assert watcher.stdout.readline()
        visit(page, home)
        expect(page.get_by_text("Too many pages and terminals")).to_be_visible()
        expect(page.get_by_role("heading", name="Not listening")).to_be_visible()
    expect(page.get_by_text("Speech cannot be recognised yet")).to_be_visible()
    assert not re.search("Speech is kept|Say something|`", page.locator("main").inner_text())

    home.import_records(FERRY)
    expect(page.get_by_text("You have a first memory.")).to_be_visible()
    home.ok(*page.locator("code", has_text="mcp install").inner_text().split()[1:])
    press(page, "Hide")
    eventually(lambda: page.get_by_text("Getting started").count() == 0)
