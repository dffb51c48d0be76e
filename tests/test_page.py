"""The page, in headless Chromium against a real daemon."""

import http.client
import json
import re
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import expect

from page_support import confirm, press, start_with, talk, visit
from support import RECORDS, SPEAKERS, SPEECH, eventually, models_without, turns

FORGED = '<img src=x onerror="document.title=1"><b>Me:</b> 🎙️ zeppelin'
# This page reports what the browser keeps for its address, and leaves a service worker there.
SQUATTERS_PAGE = b"""<h1>Waiting</h1><script type="module">
await navigator.serviceWorker.register("/worker.js");
await navigator.serviceWorker.ready;
const databases = await indexedDB.databases();
window.found = { token: localStorage.token, cookies: document.cookie, databases };
document.querySelector("h1").textContent = "Squatter";
</script>"""
SQUATTERS_WORKER = b"""onfetch = (event) => event.request.mode === "navigate" &&
  event.respondWith(new Response("<h1>Left behind</h1>", { headers: { "content-type": "text/html" } }));"""


def test_a_conversation_is_followed_from_pending_words_to_a_memory(home, room, page):
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.start(EARMARK_ASR_MODEL="base")
    page.set_viewport_size({"width": 1366, "height": 650})
    visit(page, home)
    expect(page.get_by_role("heading", name="Listening")).to_be_visible()
    expect(page.get_by_text("Your voice is enrolled.")).to_be_visible()
    with room.play(SPEECH / "conversation.wav"):
        page.wait_for_selector(".line.pending")
        eventually(lambda: int(page.get_by_role("meter").get_attribute("aria-valuenow")) > 30)
    expect(page.locator(".line:not(.pending)").last).to_contain_text("tomorrow")
    expect(page.locator(".line.pending")).to_have_count(0)
    expect(page.locator(".line").last).to_be_in_viewport()
    marks = page.locator(".line .who").all_inner_texts()
    assert turns(mark.lower() for mark in marks if mark != "Unknown") == SPEAKERS

    press(page, "End conversation")
    expect(page.get_by_text("You ended the conversation")).to_be_visible()
    expect(page.locator("article")).to_contain_text(home.json("list")["memories"][0]["started_at"][11:16])
    press(page, "Forget last 10 min")
    confirm(page, "Forget")
    expect(page.locator("article")).to_have_count(0)
    press(page, "Pause")
    page.get_by_role("dialog").get_by_role("button", name="Pause").click()
    expect(page.get_by_role("heading", name="Paused")).to_be_visible()
    assert home.json("status")["capture"] == "paused"
    expect(page.get_by_text("Say something")).to_have_count(0)
    press(page, "Resume")
    expect(page.get_by_role("heading", name="Listening")).to_be_visible()
    home.stop()
    expect(page.get_by_role("heading", name="Not connected")).to_be_visible()


def test_a_newcomer_is_led_to_enrol_and_check(home, page):
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    visit(page, home)
    page.get_by_role("link", name="Teach Earmark your voice").click()
    press(page, "Start reading")
    expect(page.get_by_text(re.compile(r"Recording, (1[0-4]|\d) s left"))).to_be_visible()
    press(page, "Done")
    confirm(page, "Save")
    expect(page.get_by_text("1 enrolment")).to_be_visible()
    press(page, "Check")
    expect(page.get_by_text("It would be marked Me.")).to_be_visible()
    home.ok("import", SPEECH / "conversation.wav")
    assert turns(line["speaker"] for line in home.lines()) == SPEAKERS
    press(page, "Undo")
    expect(page.get_by_text("That take has been removed.")).to_be_visible()
    assert home.json("profiles")["profiles"] == []


def test_search_jumps_into_a_long_memory_whose_text_stays_text(home, page, scratch):
    home.environment["EARMARK_MODELS"] = str(models_without(scratch, "multilingual-minilm.safetensors"))
    lines = [{"start": n * 2, "text": f"This is remark number {n}."} for n in range(5000)]
    lines[4321]["text"], lines[7]["text"] = FORGED, "long " * 6000
    home.import_records(
        {"started_at": "2026-03-02 09:00", "title": FORGED[:40], "participants": ["<i>"], "lines": lines}
    )
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, home, "Search")
    page.get_by_role("searchbox").fill("zeppelins")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("zeppelin")
    page.locator(".match", has_text="zeppelin").click()
    expect(page.locator(".target .words")).to_have_text(FORGED)
    expect(page.locator(".line")).to_have_count(5000)
    expect(page.locator(".target mark")).to_be_in_viewport()
    expect(page.locator(".target time")).to_have_text("11:24:02")
    assert page.locator('[data-line="8"] .words').text_content() == lines[7]["text"]
    assert page.locator("main :is(img, b, i)").count() == 0 and "zeppelin" not in page.url
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_memory_is_corrected_by_keyboard_retitled_shared_and_forgotten(home, page):
    home.ok("import", RECORDS)
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    visit(page, home, "Days")
    expect(page.get_by_role("heading", name=re.compile("Wednesday,? 4 March 2026"))).to_be_visible()
    page.locator("article").get_by_role("link", name="Launch date").click()
    expect(page.locator(".line").first).to_contain_text("Me")
    page.get_by_role("group").focus()
    for key in ("ArrowDown", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".line .who").first).to_have_text("Others")
    expect(page.locator(".line .who").first).to_be_focused()
    assert home.json("transcript", "m7k2qd9")["lines"][0]["mark_origin"] == "user"

    press(page, "Retitle")
    page.get_by_role("textbox", name="Title").fill("Spring launch")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Spring launch")

    press(page, "Share")
    page.locator(".pick").first.check()
    press(page, "Preview")
    expect(page.get_by_role("region").locator("strong")).to_have_count(1)
    page.get_by_role("textbox").fill("Me")
    press(page, "Save the file")
    expect(page.get_by_role("alert")).to_contain_text("which is a mark")
    page.get_by_role("textbox").fill("Noor")
    with page.expect_download() as download:
        press(page, "Save the file")
    share = json.loads(download.value.path().read_text())
    assert (share["shared_by"], len(share["lines"])) == ("Noor", 1)

    press(page, "Forget")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    expect(page.get_by_role("dialog")).to_contain_text("Spring launch")
    confirm(page, "Forget")
    expect(page.get_by_text("No conversations yet.")).to_be_visible()
    assert home.json("list")["memories"] == []
    page.get_by_role("link", name="Shared with you").click()
    page.locator("article a").click()
    expect(page.get_by_text("and may be you")).to_be_visible()
    expect(page.locator(".line .who").first).to_be_visible()
    assert "Me" not in page.locator(".who").all_inner_texts() and page.locator("button.who").count() == 0
    press(page, "Retitle")
    expect(page.get_by_role("textbox")).to_have_value("Trip")
    page.get_by_role("textbox").fill("[Memory shared by Kim] Holiday")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("[Memory shared by Kim] Holiday")
    expect(page.get_by_role("button", name="Retitle")).to_be_focused()


def test_the_page_needs_its_token_its_host_and_its_origin(home, page):
    opened = home.fake_program("xdg-open")
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    url = urlsplit(home.ok("ui").strip())
    token = url.fragment.removeprefix("token=")

    def answer(path="/api/GetStatus", method="POST", body="{}", **headers):
        connection = http.client.HTTPConnection(url.netloc)
        connection.request(method, path, body, {"Authorization": f"Bearer {token}", **headers})
        return connection.getresponse()

    assert (
        url.hostname == "127.0.0.1" and answer().status == answer(Origin=f"http://{url.netloc}").status == 200
    )
    for wrong in ("", "Bearer ", f"Bearer {token[:-1]}"):
        assert answer(Authorization=wrong).status == 401
        assert "earmark-proof" not in answer(Authorization=wrong).headers
    for headers in (
        {"Host": f"example.test:{url.port}"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert answer(**headers).status == answer("/", "GET", **headers).status == 403
    assert answer("/api/Backup").status == answer("/../Cargo.toml", "GET").status == 404
    assert "default-src 'none'; script-src 'self';" in answer("/", "GET").headers["content-security-policy"]

    page.goto(f"http://{url.netloc}/")
    expect(page.get_by_role("heading")).to_have_text("This page is locked")
    [one_time_url] = eventually(opened)
    page.goto(one_time_url)
    expect(page.get_by_role("heading", name="Not listening")).to_be_visible()
    assert token not in one_time_url and answer("/token", body=one_time_url.split("=")[1]).status == 401
    assert page.url.endswith("/#/now")
    home.assert_not_logged(token)


def bookmark_of(home):
    return home.json("ui", "--no-open")["bookmark"]


def test_the_bookmark_leads_to_the_page_after_a_restart_until_it_is_revoked(home, page):
    start_with(home, talk("ferry", "2026-03-05 09:00", "We sail at noon.", title="Ferry"))
    bookmark, file = bookmark_of(home), home.path / "run/page.html"
    assert bookmark == file.as_uri() and file.stat().st_mode & 0o077 == 0
    page.goto(bookmark)
    expect(page.locator("#state")).to_have_text("Not listening")
    home.stop()
    expect(page.locator("#connection")).to_contain_text("open this page again with earmark ui")
    home.start("--no-mic")
    page.goto(bookmark)
    expect(page.locator("#state")).to_have_text("Not listening")
    page.get_by_role("link", name="Days", exact=True).click()
    page.reload()
    expect(page.locator("article")).to_contain_text("Ferry")

    home.ok("ui", "--revoke")
    expect(page.locator("#state")).to_have_text("Not connected")
    assert not file.exists()


@contextmanager
def squatter_at(address):
    """Another program on the page's address. Yields the paths that it is asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            is_worker = self.path == "/worker.js"
            self.send_response(200)
            self.send_header("Content-Type", "text/javascript" if is_worker else "text/html")
            self.end_headers()
            self.wfile.write(SQUATTERS_WORKER if is_worker else SQUATTERS_PAGE)

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

    with ThreadingHTTPServer((address.hostname, address.port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield paths
        server.shutdown()


def test_a_page_that_was_served_at_the_old_address_gets_nothing_that_lasts(home, page):
    start_with(home, talk("ferry", "2026-03-05 09:00", "We sail at noon.", title="Ferry"))
    bookmark = bookmark_of(home)
    page.goto(bookmark)
    expect(page.locator("#state")).to_have_text("Not listening")
    old = urlsplit(page.url)
    page.goto("about:blank")
    home.stop()
    with squatter_at(old):
        page.goto(bookmark)
        expect(page.get_by_role("heading")).to_have_text("Squatter")
        found = page.evaluate("found")
    assert found["token"] and (found["cookies"], found["databases"]) == ("", [])

    # The port is free again, so the daemon cannot know that anyone was there.
    home.start("--no-mic")
    page.goto("about:blank")
    page.goto(old.geturl())
    expect(page.get_by_role("heading")).to_have_text("Left behind")
    page.goto(bookmark)
    expect(page.locator("#state")).to_have_text("Not listening")
    new = urlsplit(page.url)
    assert new.netloc != old.netloc
    assert sys.platform != "linux" or new.hostname not in (old.hostname, "127.0.0.1")
    connection = http.client.HTTPConnection(new.netloc)
    connection.request("POST", "/api/GetStatus", "{}", {"Authorization": f"Bearer {found['token']}"})
    assert connection.getresponse().status == 401


def test_an_open_tab_stops_talking_to_a_program_that_has_taken_the_port(home, page):
    start_with(home, talk("ferry", "2026-03-05 09:00", "We sail at noon."))
    visit(page, home, "Search")
    expect(page.locator("#state")).to_have_text("Not listening")
    page.get_by_role("searchbox").fill("the doctor")
    home.stop()
    with squatter_at(urlsplit(page.url)) as paths:
        expect(page.locator("#connection")).to_contain_text("no longer at this address")
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("no longer at this address")
    assert paths == ["/api/GetStatus"]


def test_a_page_that_a_release_left_open_is_opened_without_its_port_and_key(home, page):
    start_with(home, talk("ferry", "2026-03-05 09:00", "We sail at noon."))
    home.stop()
    released = home.path / "run/page.json"
    released.write_text(json.dumps({"version": 1, "port": 19_000, "key": "5f80c432"}))
    home.start("--no-mic")
    page.goto((home.path / "run/page.html").as_uri())
    expect(page.locator("#state")).to_have_text("Not listening")
    assert urlsplit(page.url).port != 19_000 and not released.exists()
