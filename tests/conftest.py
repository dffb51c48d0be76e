"""These tests run the built program on real models. `scripts/test` sets both up."""

import os
import re
import sys
import tempfile
from pathlib import Path

import pytest

from bench import corpus
from browser import chromium
from support import ROOT, SPEECH, Home
from virtual_room import PipeWireRoom, VirtualRoom

CORPUS = Path(os.environ.get("CORPUS", ROOT.parent / "shared/corpus"))


class CorpusReport:
    """Says how many of the tests on real speech ran. With REQUIRE_CORPUS_TESTS set, all of them must."""

    def __init__(self):
        self.expected, self.ran = set(), set()

    def pytest_collection_finish(self, session):
        self.expected = {test.nodeid for test in session.items if "corpus_folder" in test.fixturenames}

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and not report.skipped and report.nodeid in self.expected:
            self.ran.add(report.nodeid)

    def breaks_requirement(self):
        return "REQUIRE_CORPUS_TESTS" in os.environ and (not self.ran or self.ran != self.expected)

    def pytest_sessionfinish(self, session):
        if self.breaks_requirement():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_unconfigure(self, config):
        """This is the last hook, so what it prints is the last thing on the screen."""
        terminal = config.get_terminal_writer()
        if missed := len(self.expected - self.ran):
            terminal.sep("!", f"{missed} TESTS ON REAL SPEECH DID NOT RUN", red=True, bold=True)
            terminal.line(f"They need a corpus in {CORPUS}. Set CORPUS to use another folder.")
        elif self.ran:
            terminal.line(f"All {len(self.ran)} tests on real speech ran.")
        if self.breaks_requirement():
            terminal.line("This run fails, since REQUIRE_CORPUS_TESTS is set.", red=True)


def pytest_sessionstart(session):
    if "EARMARK_MODELS" not in os.environ:
        pytest.exit("run these tests through scripts/test", returncode=2)
    session.config.pluginmanager.register(CorpusReport())


@pytest.fixture
def scratch():
    """A folder whose path is short enough for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def home(scratch):
    home = Home(scratch)
    yield home
    home.stop()


@pytest.fixture(scope="session")
def corpus_folder():
    if not CORPUS.is_dir():
        pytest.skip(f"there is no corpus in {CORPUS}")
    return CORPUS


@pytest.fixture(scope="session")
def recordings(corpus_folder):
    return {recording.name: recording for recording in corpus.load(corpus_folder)}


@pytest.fixture
def room(request, scratch, home):
    """It runs on PulseAudio, unless the test gives "pipewire" as this fixture's parameter."""
    is_pipewire = getattr(request, "param", None) == "pipewire"
    if is_pipewire and sys.platform != "linux":
        pytest.skip("only Linux has PipeWire")
    (scratch / "room").mkdir()
    room = (PipeWireRoom if is_pipewire else VirtualRoom)(scratch / "room")
    home.environment["PULSE_SERVER"] = room.address
    yield room
    room.close()


@pytest.fixture
def page(home):
    """No test may leave a script error, a breach of the policy, or a request to another host."""
    microphone = f"--use-file-for-fake-audio-capture={SPEECH / 'enrolment.wav'}"
    with chromium(
        "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", microphone
    ) as browser:
        page = browser.new_context(timezone_id="America/Lima").new_page()
        errors, messages, urls = [], [], []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: messages.append(message.text))
        page.on("request", lambda request: urls.append(request.url))
        yield page
        assert errors == []
        assert [message for message in messages if "Security Policy" in message] == []
        assert urls and [url for url in urls if not re.match(r"http://127[.\d]+:|file:", url)] == []
