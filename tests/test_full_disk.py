"""A disk that is really full: a small tmpfs, in a mount namespace of the test's own."""

import os
import shutil
import subprocess
import time

import pytest

from support import SPEECH, eventually, models_without

NEW_NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]


class SmallDisk:
    """Makes a home's folder a tmpfs for every `earmark` that the test runs."""

    def __init__(self, home, scratch):
        home.path.mkdir()
        self.folder = home.path
        mount = 'mount -t tmpfs -o size=40m tmpfs "$0" && echo mounted && exec cat'
        pipe = subprocess.PIPE
        self.holder = subprocess.Popen(
            [*NEW_NAMESPACE, "sh", "-c", mount, home.path], stdin=pipe, stdout=pipe
        )
        assert self.holder.stdout.readline() == b"mounted\n"
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--user", "--mount", "--preserve-credentials"]

        wrapper = scratch / "wrapper/earmark"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec {" ".join(self.enter)} "{shutil.which("earmark")}" "$@"\n')
        wrapper.chmod(0o700)
        home.environment["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"

    def shell(self, script):
        command = [*self.enter, "sh", "-c", script, self.folder]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def fill(self):
        assert "No space left" in self.shell('cat /dev/zero >> "$0/filler"').stderr

    def free(self):
        assert self.shell('rm "$0/filler"').returncode == 0

    def contains(self, text):
        exit_code = self.shell(f'grep -raiq {text} "$0"').returncode
        assert exit_code in (0, 1)
        return exit_code == 0


@pytest.fixture
def disk(home, scratch):
    if not shutil.which("unshare") or subprocess.run([*NEW_NAMESPACE, "true"], check=False).returncode:
        pytest.skip("this system does not let a user mount a tmpfs")
    home.environment["EARMARK_MODELS"] = str(models_without(scratch, "multilingual-minilm.safetensors"))
    home.environment |= {"EARMARK_MIN_FREE_MB": "1", "EARMARK_ASR_MODEL": "tiny"}
    disk = SmallDisk(home, scratch)
    yield disk
    home.stop()
    disk.holder.communicate()


def memory(name, line_count):
    lines = [
        {"start": n, "text": f"Ask {name}zxq{n} about the roses in the garden."} for n in range(line_count)
    ]
    return {"id": name, "started_at": "2026-03-01", "lines": lines}


def test_forgetting_works_on_a_full_disk_with_and_without_a_daemon(home, disk):
    home.import_records(memory("kept", 9000), memory("large", 9000), memory("first", 9), memory("second", 9))

    def forget_on_full_disk(name):
        disk.fill()
        assert disk.contains(f"{name}zxq")
        home.ok("forget", name, "--yes")
        assert not disk.contains(f"{name}zxq")

    forget_on_full_disk("first")
    disk.fill()
    home.start("--no-mic")
    forget_on_full_disk("large")
    forget_on_full_disk("second")
    assert len(home.lines()) == 9000


def test_a_pause_on_a_full_disk_holds_says_what_happened_and_outlasts_a_kill(home, disk):
    home.start("--no-mic")
    disk.fill()
    paused = home.run("pause")
    assert paused.returncode == 0 and "in force" in paused.stderr and "disk" in paused.stderr
    assert home.json("status")["capture"] == "paused"
    home.daemon.kill()
    home.daemon.wait()
    disk.free()
    assert home.start("--no-mic")["capture"] == "paused"


def test_a_disk_that_fills_in_mid_utterance_is_reported_and_leaves_no_memory_open(home, disk):
    home.start("--replay", SPEECH / "conversation.wav")
    eventually(lambda: home.json("status")["ongoing_ids"])

    def is_loss_reported_on_a_full_disk():
        # The daemon gives room back when it empties its log of writes, so one filling may not be enough.
        disk.fill()
        return "was not kept" in home.ok("status")

    eventually(is_loss_reported_on_a_full_disk)
    disk.free()
    assert "was not kept" in home.ok("status")
    eventually(lambda: home.json("status")["backlog_seconds"] == 0)
    assert not home.json("end").get("still_recognising")
    status = home.json("status")
    assert status["finished_memories"] >= 1


def test_kept_audio_gives_way_oldest_first_before_the_disk_fills(home, disk):
    home.start("--no-mic", EARMARK_KEEP_AUDIO_DAYS="7")
    ids = []
    for file in ("conversation.wav", "enrolment.wav"):
        home.ok("import", SPEECH / file, "--at", str(round(time.time() * 1000) - 10**6 * (2 - len(ids))))
        ids.append(home.json("list")["memories"][0]["id"])
    before, line_count = home.json("status"), len(home.lines())
    # Audio gives way below 5 MB here, and this leaves a little less.
    disk.shell(f'head -c {before["disk_free_bytes"] - 4_990_000} /dev/zero > "$0/filler"')
    eventually(lambda: home.json("status")["kept_audio_bytes"] < before["kept_audio_bytes"])
    assert "no audio" in home.fails(1, "play", ids[0], "--lines", "1", "--out", "/dev/null")
    disk.fill()
    eventually(lambda: not disk.contains("OpusHead"))
    assert len(home.lines()) == line_count


def test_a_vault_on_a_full_disk_keeps_the_users_words_and_forgetting_reaches_it(home, disk):
    home.environment["EARMARK_NOTES_FOLDER"] = str(home.path / "vault")
    home.import_records(memory("first", 9), memory("second", 9))
    assert disk.shell('echo "My own words." >> "$0/vault/2026-03-01.md"').returncode == 0
    assert disk.shell('grep -q "Id: first" "$0/vault/2026-03-01.md"').returncode == 0
    disk.fill()
    home.ok("forget", "first", "--yes")
    note = disk.shell('cat "$0/vault/2026-03-01.md"').stdout
    assert "My own words." in note and "Id: second" in note and not disk.contains("firstzxq")
