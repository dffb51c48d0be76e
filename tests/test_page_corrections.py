"""Checking and correcting the record, and teaching voices, on the page."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from bench import corpus
from page_support import confirm, press, press_in_row, start_with, talk, visit
from support import SPEECH


def test_words_are_corrected_in_place_and_everywhere_and_a_talk_is_named_split_and_marked(home, page):
    unclear = [{"after_line": 1, "start": 4, "end": 16}]
    start_with(
        home,
        talk(
            "m",
            "2026-03-05 09:00",
            "Ask Shivon today.",
            "Shivon has the keys.",
            "The soup is ready.",
            unclear=unclear,
        ),
    )
    visit(page, home, address="memory/m")
    expect(page.get_by_text("12 s of speech not understood")).to_be_visible()
    page.locator('[data-line="1"] .who').focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_role("textbox").fill("Ask Siobhan today.")
    page.keyboard.press("Enter")
    confirm(page, "Change everywhere")
    expect(page.locator('[data-line="2"] .words')).to_have_text("Siobhan has the keys.corrected")
    expect(page.locator('[data-line="1"] .edit')).to_be_focused()

    press_in_row(page, 2, ".who")
    page.get_by_label("Someone else").check()
    page.get_by_label("Their name").fill("Kim")
    page.get_by_label("Learn this voice").check()
    confirm(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Untick “Learn this voice”")
    page.get_by_label("Learn this voice").uncheck()
    confirm(page, "Save")
    expect(page.locator('[data-line="2"] .who')).to_have_text("Kim")

    press_in_row(page, 3, ".more")
    confirm(page, "Split here")
    confirm(page, "Split")
    expect(page.locator(".words")).to_have_text(["The soup is ready."])
    press(page, "Mark as media")
    expect(page.get_by_text("Podcast or television")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("were split off")).to_be_visible()
    press_in_row(page, 1, ".more")
    confirm(page, "Forget this line")
    confirm(page, "Forget")
    expect(page.locator('[data-line="2"] .more')).to_be_focused()


def test_a_voice_is_heard_named_and_played_on_with_its_line_lit(home, page, scratch, corpus_folder):
    home.environment.update(EARMARK_ASR_MODEL="tiny", EARMARK_KEEP_AUDIO_DAYS="7")
    takes = sorted((corpus_folder / "voices-alike").glob("*.flac"))[:10]
    pause = np.zeros(corpus.RATE, dtype=np.float32)
    for files in (takes[:5], takes[5:]):
        audio = np.concatenate([part for file in files for part in (pause, corpus.read(file))])
        home.ok("import", corpus.write_wav(audio, scratch / "talk.wav"))
    home.start("--no-mic")
    visit(page, home, "People")
    with page.expect_response("**/PlayAudio") as played:
        press(page, "Hear")
    assert played.value.ok
    page.get_by_role("textbox").fill("Kim")
    page.keyboard.press("Enter")
    confirm(page, "Yes")
    expect(page.locator("article")).to_contain_text(re.compile("Kim2 conversations.*known by voice"))
    with page.expect_response("**/PlayAudio") as played:
        press(page, "Hear")
    assert played.value.ok

    memory_id = json.loads(home.ok("export").splitlines()[0])["id"]
    visit(page, home, address=f"memory/{memory_id}")
    press_in_row(page, 1, ".words")
    for number in (1, 2):
        expect(page.locator(f'[data-line="{number}"]')).to_have_attribute("aria-current", "true")
    press(page, "Stop")
    expect(page.locator(".line[aria-current]")).to_have_count(0)

    # A line that is played again and again can be ended only by forgetting it.
    page.evaluate("""() => {
        const { start } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function () { this.loop = true; start.call(this); };
    }""")
    press_in_row(page, 1, ".words")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    home.ok("forget", memory_id, "--lines", "1", "--yes")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)


def test_a_take_is_saved_only_after_a_warning_is_not_transcribed_and_its_undo_spares_a_later_one(home, page):
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.start("--replay", SPEECH / "yes.wav", EARMARK_ASR_MODEL="tiny")
    visit(page, home, "Voice")
    page.get_by_label("Someone else is").check()
    page.get_by_label("Their name").fill("Others")
    press(page, "Start reading")
    expect(page.get_by_text("cannot be names")).to_be_visible()

    page.get_by_label("Their name").fill("Kim")
    page.get_by_role("button", name="Start reading").dblclick()
    expect(page.get_by_text(re.compile(r"Recording, (1[0-7]|\d) s left"))).to_be_visible()
    home.wait_for_capture("muted")
    press(page, "Done")
    confirm(page, "Cancel")
    expect(page.get_by_text("Nothing was saved.")).to_be_visible()
    expect(page.get_by_label("Their name")).to_have_value("Kim")

    press(page, "Start reading")
    expect(page.get_by_text(re.compile(r"Recording, (1[0-7]|\d) s left"))).to_be_visible()
    press(page, "Done")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("Kim’s voice.*sounds like your voice"))
    home.wait_for_capture("recording")
    assert len(home.json("profiles")["profiles"]) == 1
    confirm(page, "Save anyway")
    expect(page.get_by_text("Enrolled Kim’s voice")).to_be_visible()
    expect(page.get_by_label("I am reading")).to_be_checked()
    press(page, "Check")
    expect(page.get_by_text("sounds like your voice and Kim’s voice")).to_be_visible()
    home.ok("enroll", SPEECH / "enrolment.wav", "--name", "Kim", "--replace")
    press(page, "Undo")
    expect(page.get_by_text("That take is no longer there.")).to_be_visible()
    assert len(home.json("profiles")["profiles"]) == 2


def test_a_microphone_that_goes_away_ends_the_take_and_the_mute(home, page):
    home.start("--replay", SPEECH / "yes.wav", EARMARK_ASR_MODEL="tiny")
    page.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (options) => (window.stream = await open(options));
    """)
    visit(page, home, "Voice")
    press(page, "Start reading")
    expect(page.get_by_role("button", name="Done")).to_be_visible()
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.get_by_text("The microphone was disconnected")).to_be_visible()
    home.wait_for_capture("recording")


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("NotFoundError", "finds no microphone"),
        ("NotAllowedError", "may not use"),
        ("NotReadableError", "is busy"),
    ],
)
def test_each_reason_why_a_microphone_does_not_open_has_its_own_advice(home, page, error, advice):
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    page.add_init_script(
        f"navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', '{error}'))"
    )
    visit(page, home, "Voice")
    press(page, "Check")
    expect(page.get_by_text("No voice is enrolled yet")).to_be_visible()
    press(page, "Start reading")
    expect(page.get_by_text(advice)).to_be_visible()
