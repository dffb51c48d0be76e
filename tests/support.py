"""What the tests share: the speech files, and the program in a temporary home."""

import json
import os
import re
import subprocess
import time
from contextlib import asynccontextmanager
from itertools import groupby
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ROOT = Path(__file__).parents[1]
SPEECH = ROOT / "tests/speech"
RECORDS = ROOT / "crates/daemon/tests/fixtures/records-v1.jsonl"
# Who speaks in conversation.wav.
SPEAKERS = ["others", "me", "others", "me", "others"]
MODELS = Path(os.environ.get("EARMARK_MODELS", ""))
PARAKEET = "parakeet-tdt-0.6b-v3-int8-1.safetensors"


def eventually(outcome, timeout=90):
    """Polls until `outcome` gives a true value, and returns that. The timeout is in seconds."""
    deadline = time.monotonic() + timeout
    while not (value := outcome()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.1)
    return value


def models_without(scratch, missing):
    """A folder with links to all the test models but one."""
    folder = scratch / "models"
    folder.mkdir()
    for model in MODELS.iterdir():
        if model.name != missing:
            (folder / model.name).symlink_to(model)
    return folder


def turns(speakers):
    """Who speaks in each turn. A turn may come as several lines, and one may be too short to mark."""
    return [speaker for speaker, _ in groupby(filter(None, speakers))]


class Home:
    """Earmark in a scratch home, cut off from this machine's own microphones."""

    def __init__(self, scratch):
        self.path = scratch / "home"
        self.log = scratch / "log"
        self.alsa_settings = scratch / "alsa.conf"
        self.alsa_settings.touch()
        self.socket = self.path / "run/earmark.sock"
        self.daemon = None
        self.environment = {
            **os.environ,
            "EARMARK_HOME": str(self.path),
            "HOME": str(scratch),
            "XDG_CONFIG_HOME": str(scratch / ".config"),
            "TZ": "Asia/Shanghai",
            "PULSE_SERVER": f"unix:{scratch}/nothing",
            "XDG_RUNTIME_DIR": str(scratch),
            "ALSA_CONFIG_PATH": str(self.alsa_settings),
        }

    def run(self, *arguments, stdin="", **settings):
        environment = {**self.environment, **settings}
        command = ["earmark", *arguments]
        return subprocess.run(
            command, env=environment, input=stdin, capture_output=True, text=True, timeout=300, check=False
        )

    def ok(self, *arguments, **settings):
        """Runs a command that must succeed, and returns its standard output."""
        result = self.run(*arguments, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, code, *arguments, **settings):
        """Runs a command that must exit with `code`, and returns its standard error."""
        result = self.run(*arguments, **settings)
        assert result.returncode == code, result
        return result.stderr

    def json(self, *arguments):
        return json.loads(self.ok(*arguments, "--json"))

    def lines(self):
        return [line for record in self.ok("export").splitlines() for line in json.loads(record)["lines"]]

    def start(self, *arguments, **settings):
        """Starts the daemon, and returns its status once nothing is loading."""
        with self.log.open("a") as log:
            command = ["earmark", "run", *arguments]
            self.daemon = subprocess.Popen(command, env={**self.environment, **settings}, stderr=log)
        eventually(lambda: self.run("status").returncode == 0)
        eventually(lambda: not any(word in self.ok("status") for word in ("is loading", "starting:")))
        return self.json("status")

    def import_records(self, *records):
        file = self.log.with_name("records.jsonl")
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        self.ok("import", file)

    def fake_program(self, program):
        """Puts a program on the PATH that only saves its arguments. Returns a function that reads them."""
        path = self.log.with_name("bin") / program
        path.parent.mkdir(exist_ok=True)
        path.write_text('#!/bin/sh\necho "$@" >> "$0.calls"\n')
        path.chmod(0o700)
        calls = path.with_name(f"{program}.calls")
        calls.touch()
        self.environment["PATH"] = f"{path.parent}:{os.environ['PATH']}"
        return lambda: calls.read_text().splitlines()

    def assert_not_logged(self, secret):
        log = self.log.read_text()
        assert "answering on" in log and secret not in log

    def has_on_disk(self, content):
        return any(content in path.read_bytes() for path in self.path.rglob("*") if path.is_file())

    def port(self):
        """The TCP port that the daemon was given."""
        return int(eventually(lambda: re.findall(r"answering on 127.0.0.1:(\d+)", self.log.read_text()))[-1])

    def wait_for_capture(self, state, detail=""):
        def has_that_state():
            status = self.json("status")
            return status["capture"] == state and detail in status["capture_detail"]

        eventually(has_that_state, timeout=40)

    def stop(self):
        if self.daemon:
            self.daemon.terminate()
            self.daemon.wait(10)

    @asynccontextmanager
    async def assistant(self, *arguments):
        """The official MCP SDK, connected to the shim."""
        shim = StdioServerParameters(command="earmark", args=["mcp", *arguments], env=self.environment)
        async with stdio_client(shim) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield session


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text
