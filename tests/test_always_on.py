"""Kills, lost devices, pauses and damaged files."""

import os
import signal
import time
from datetime import datetime

import pytest

from bench import kills
from support import MODELS, RECORDS, SPEECH, eventually, models_without


@pytest.fixture(autouse=True)
def quick_model(home):
    home.environment["EARMARK_ASR_MODEL"] = "base"


def assert_hears(home, room, device="room"):
    """Speech played now becomes a line, at the time at which it was played."""
    before, played = len(home.lines()), time.time()
    room.play(SPEECH / "names.wav", device).wait()
    eventually(lambda: len(home.lines()) > before)
    line = home.json("context")["ongoing"][-1]["lines"][before]
    assert (
        "service" in line["text"]
        and abs(datetime.fromisoformat(line["started_at"]).timestamp() - played) < 2.5
    )


def test_kills_lose_and_double_nothing():
    outcomes = kills.run(5)
    assert all(each.expected and not each.missing and not each.doubled for each in outcomes.values()), (
        outcomes
    )
    assert outcomes["microphone"].memories == outcomes["bridge"].memories == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_is_clean_and_keeps_the_words_in_the_air(home, stop):
    home.start("--replay", SPEECH / "conversation.wav")
    eventually(lambda: "<pending>" in home.ok("context"))
    home.daemon.send_signal(stop)
    assert home.daemon.wait(10) == 0 and not home.socket.exists()
    home.start("--no-mic")
    assert home.json("end")["finished"]


def test_capture_follows_the_default_and_survives_the_device_and_the_server(home, room):
    home.start()
    headset = room.add("headset")
    room.control("set-default-source", "headset.monitor")
    home.await_capture("recording", "headset")
    assert_hears(home, room, "headset")

    room.control("unload-module", headset)
    home.await_capture("recording", "Null Output")
    room.close()
    home.await_capture("unavailable")
    room.open()
    home.await_capture("recording")
    assert_hears(home, room)


def test_a_frozen_server_and_a_sleep_leave_the_times_right(home, room):
    home.start()
    room.server.send_signal(signal.SIGSTOP)
    try:
        home.await_capture("unavailable", "delivers no audio")
    finally:
        room.server.send_signal(signal.SIGCONT)
    home.await_capture("recording")

    for each in (signal.SIGSTOP, signal.SIGCONT):
        home.daemon.send_signal(each)
        room.server.send_signal(each)
        time.sleep(4)
    home.await_capture("recording")
    assert_hears(home, room)


def test_only_preferred_inputs_are_used_and_a_lasting_loss_is_announced(home, room, scratch):
    notifier = scratch / "notify-send"
    notifier.write_text(f'#!/bin/sh\necho "$@" >> {scratch}/told\n')
    notifier.chmod(0o700)
    home.environment |= {"PATH": f"{scratch}:{os.environ['PATH']}", "EARMARK_PREFERRED_DEVICES": "desk,lapel"}
    assert home.start()["capture"] == "unavailable"
    threads = len(os.listdir(f"/proc/{home.daemon.pid}/task"))
    eventually((scratch / "told").exists)
    assert len(os.listdir(f"/proc/{home.daemon.pid}/task")) <= threads + 2

    for name in ("lapel", "desk"):
        room.add(name)
        home.await_capture("recording", name)
    assert "* Monitor of desk (desk.monitor)\n" in home.ok("devices")
    told = (scratch / "told").read_text()
    assert 'not listening no microphone is called "desk" or "lapel"' in told and "listening again" in told


def test_a_pause_releases_the_microphone_and_outlasts_a_restart(home, room):
    home.start()
    assert room.control("list", "short", "source-outputs")
    home.ok("pause")
    eventually(lambda: not room.control("list", "short", "source-outputs"), patience=5)
    home.stop()
    assert home.start()["capture"] == "paused" and not room.control("list", "short", "source-outputs")
    assert "Paused until 20" in home.ok("pause", "1s")
    home.await_capture("recording")
    assert_hears(home, room)
    assert "such as 90s" in home.fails(2, "pause", "10")


def test_forget_asks_first_and_leaves_no_trace(home):
    home.ok("import", RECORDS)
    assert "nothing was forgotten" in home.fails(1, "forget", "m7k2qd9")
    assert home.ok("forget", "m7k2qd9", "--lines", "1", stdin="y\n") == "Forgot 1 line.\n"
    assert not any(b"draft" in path.read_bytes() for path in home.path.rglob("*") if path.is_file())
    assert [line["n"] for line in home.lines()] == [2, 5, 6, 1]


def test_a_backup_made_while_recording_mends_a_damaged_database(home, scratch):
    home.ok("import", RECORDS)
    home.start("--replay", SPEECH / "conversation.wav")
    home.ok("backup", scratch / "backup")
    assert "already running" in home.fails(1, "restore", scratch / "backup", "--replace")
    home.stop()

    (home.path / "earmark.db").write_bytes(b"junk" * 5000)
    assert "`earmark restore`" in home.fails(1, "run", "--no-mic")
    home.ok("restore", scratch / "backup", "--replace")
    assert "Launch date" in home.ok("export")


def test_a_corrupt_model_is_named_and_queries_go_on(home, scratch):
    name = "ggml-base-q8_0.bin"
    folder, weights = models_without(scratch, name), bytearray((MODELS / name).read_bytes())
    weights[len(weights) // 2] ^= 1
    (folder / name).write_bytes(weights)
    home.start("--replay", SPEECH / "names.wav", EARMARK_MODELS=str(folder))
    assert "Speech is kept but not yet recognised: whisper base is damaged" in home.ok("context")
