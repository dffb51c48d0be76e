"""These tests run the built program on real models. `scripts/test` sets both up."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from bench import corpus
from support import ROOT, Home, eventually


def pytest_sessionstart():
    if "EARMARK_MODELS" not in os.environ:
        pytest.exit("run these tests through scripts/test", returncode=2)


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
    folder = Path(os.environ.get("CORPUS", ROOT.parent / "shared/corpus"))
    if not folder.is_dir():
        pytest.skip(f"there is no corpus in {folder}")
    return folder


@pytest.fixture(scope="session")
def recordings(corpus_folder):
    return {recording.name: recording for recording in corpus.load(corpus_folder)}


class Room:
    """A sound server of the test's own, whose default input hears what is played in the room."""

    def __init__(self, folder):
        self.address = f"unix:{folder}/socket"
        self.folder = folder
        # Server and clients share a cookie through their home folder.
        self.environment = {**os.environ, "HOME": str(folder.parent), "XDG_RUNTIME_DIR": str(folder)}
        self.open()

    def open(self):
        modules = [
            f"--load=module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
            "--load=module-null-sink sink_name=room rate=44100 channels=2 format=s24le norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *modules]
        self.server = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        eventually(lambda: self.control("set-default-source", "room.monitor", check=False) is not None, 20)

    def control(self, *arguments, check=True):
        command = ["pactl", "--server", self.address, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=check)
        return None if done.returncode else done.stdout.strip()

    def add(self, name):
        """Another output, whose monitor is an input. Returns the number by which it is unloaded."""
        properties = f"sink_properties=device.description={name}"
        return self.control("load-module", "module-null-sink", f"sink_name={name}", "norewinds=1", properties)

    def play(self, file, device="room"):
        command = ["paplay", "--server", self.address, "--device", device, file]
        return subprocess.Popen(command, env=self.environment)

    def close(self):
        self.server.terminate()
        self.server.wait()


@pytest.fixture
def room(scratch, home):
    (scratch / "room").mkdir()
    room = Room(scratch / "room")
    home.environment["PULSE_SERVER"] = room.address
    yield room
    room.close()
