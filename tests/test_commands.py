"""The command line: settings, files, and what it says when they are wrong."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
import soundfile

from support import MODELS, RECORDS, SPEECH, eventually, models_without

TINY_MODEL = {"EARMARK_ASR_MODEL": "tiny"}


def write_settings(home, text, encoding="utf-8"):
    home.path.mkdir(exist_ok=True)
    (home.path / "config.toml").write_bytes(text.encode(encoding))


def test_exit_codes_tell_failure_from_wrong_usage(home):
    assert "start one with `earmark run`" in home.fails(1, "status")
    for usage in (
        ["dance"],
        ["search"],
        ["run", "--no-mic", "--replay", "x"],
        ["import", "x", "--at", "noon"],
    ):
        home.fails(2, *usage)
    home.start("--no-mic", **TINY_MODEL)
    assert "limit is 0" in home.fails(2, "list", "--limit", "0")
    assert "no memory has that id" in home.fails(1, "transcript", "nope")


def test_one_daemon_to_a_home(home):
    home.start("--no-mic", **TINY_MODEL)
    assert f"(process {home.daemon.pid}) is already running" in home.fails(1, "run", "--no-mic")
    home.ok("status")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flags_win_over_the_environment_and_that_over_the_file(home, encoding):
    write_settings(
        home, 'asr_model = "nonsense"\r\ntimezone = "Europe/Oslo"\r\nlanguage = ["zh", "en"]\r\n', encoding
    )
    status = home.start("--no-mic", "--asr-model", "tiny", EARMARK_ASR_MODEL="base")
    assert status["models"][1]["name"] == "whisper tiny" and home.json("context")["timezone"] == "Europe/Oslo"
    home.stop()
    assert home.start("--no-mic", EARMARK_ASR_MODEL="base")["models"][1]["name"] == "whisper base"


@pytest.mark.parametrize(
    ("settings", "file", "message"),
    [
        (
            {"EARMARK_ASR_MODEL": "huge"},
            "",
            'EARMARK_ASR_MODEL is "huge": there is no such file, and no such size',
        ),
        ({"EARMARK_LANGUAGE": "zh,klingon"}, "", 'whisper has no language "klingon"'),
        ({"EARMARK_OFFLINE": "maybe"}, "", 'EARMARK_OFFLINE is "maybe"'),
        ({"TZ": "Mars/Olympus"}, "", 'TZ is "Mars/Olympus": there is no such zone'),
        ({}, "gap_seconds = 0", 'config.toml is "0": use a whole number from 1 to 86400'),
        ({}, 'chinese_script = "x"', "expected `simplified` or `traditional`"),
        ({}, 'langauge = "en"', "has no setting called langauge"),
        ({}, "\nlanguage = ", "line 2"),
    ],
)
def test_a_bad_setting_is_named(home, settings, file, message):
    write_settings(home, file)
    assert message in home.fails(1, "run", "--no-mic", **settings)


def test_the_gap_is_a_setting(home):
    home.start("--replay", SPEECH / "names.wav", EARMARK_GAP_SECONDS="2", **TINY_MODEL)
    eventually(lambda: 'status="finished"' in home.ok("list"))


def test_a_bad_file_is_named_and_stops_neither_the_others_nor_harms_what_is_stored(home, scratch):
    files = {
        "empty.wav": b"",
        "cut.wav": (SPEECH / "yes.wav").read_bytes()[:20],
        "noise.bin": bytes(range(256)),
        "notes.txt": b"hello",
    }
    for name, content in files.items():
        (scratch / name).write_bytes(content)
    errors = home.fails(1, "import", *(scratch / name for name in [*files, "absent.wav"]), RECORDS)
    for cause in (
        "empty.wav is empty",
        "cut.wav: it ends before its WAV header does",
        "noise.bin: it is not WAV, FLAC",
        "notes.txt: line 1: it is text, but not in a format that Earmark reads",
        "absent.wav: No such file",
        "5 of 6 files could not be imported",
    ):
        assert cause in errors
    assert "absent.wav" in home.fails(1, "run", "--replay", scratch / "absent.wav")
    assert "notes.txt" in home.fails(1, "enroll", SPEECH / "enrolment.wav", scratch / "notes.txt")
    assert home.ok("export") == RECORDS.read_text() and home.json("profiles")["profiles"] == []


def test_a_damaged_or_newer_database_is_left_as_it_is(home):
    home.ok("import", RECORDS)
    database = home.path / "earmark.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for content, message in [
        (database.read_bytes(), "has format version 99"),
        (b"junk" * 999, "not a database"),
    ]:
        database.write_bytes(content)
        assert message in home.fails(1, "run", "--no-mic")
        assert database.read_bytes() == content


def test_an_audio_files_time_comes_from_the_flag_its_metadata_its_name_or_its_age(home, scratch):
    audio, rate = soundfile.read(SPEECH / "names.wav")
    home.start("--no-mic", **TINY_MODEL)
    for index, (name, date, flags, source, start) in enumerate(
        [
            (
                "a 2026-03-02 10.00.wav",
                "2026-03-01 09:00",
                ["--at", "2026-03-04 08:00"],
                "--at",
                "2026-03-04T08:00:00",
            ),
            ("b 2026-03-02 10.00.wav", "2026-03-01 09:00", [], "its metadata", "2026-03-01T09:00:00"),
            ("c 2026-03-02 10.00.wav", "2026", [], "its name", "2026-03-02T10:00:00"),
            ("d.wav", "2026", [], "its modification time less its length", "2026-03-05T08:59:57"),
        ]
    ):
        with soundfile.SoundFile(scratch / name, "w", rate, 1) as file:
            file.date = date
            file.write(audio[: 3 * rate] * (1 - index / 10))
        os.utime(scratch / name, (1772672400, 1772672400))
        assert f"it began at {start}+08:00, by {source}\n" in home.ok("import", scratch / name, *flags)
    assert "already imported; nothing was added" in home.ok("import", scratch / "d.wav", "--at", "2020-01-01")
    starts = [json.loads(record)["started_at"] for record in home.ok("export").splitlines()]
    assert len(starts) == 4 and "2026-03-01T09:00:00.5" < starts[0] < "2026-03-01T09:00:01"


def test_a_missing_voiceprint_model_is_named_and_is_picked_up_once_it_is_there(home, scratch):
    checkpoint = "campplus_cn_en_common.pt"
    folder = models_without(scratch, checkpoint)
    home.start("--replay", SPEECH / "names.wav", EARMARK_MODELS=str(folder), **TINY_MODEL)
    status = home.ok("status")
    assert (
        "recorded unmarked" in status
        and "modelscope.cn" in status
        and f"put it in {folder} as {checkpoint}" in status
    )
    eventually(lambda: "waits up to 10 minutes" in home.ok("status"))

    (folder / checkpoint).write_bytes(b"junk")
    assert "is not a usable voiceprint model: its SHA-256 is" in home.fails(
        1, "enroll", SPEECH / "enrolment.wav"
    )
    assert home.lines() == []
    shutil.copy(MODELS / checkpoint, folder)
    home.ok("enroll", SPEECH / "enrolment.wav")
    assert eventually(home.lines)[0]["speaker"] is not None


@pytest.mark.parametrize("engine", ["onnxruntime", "whisper.cpp"])
def test_a_missing_or_damaged_whisper_is_named(home, scratch, engine):
    name = "ggml-tiny-q8_0.bin"
    folder = models_without(scratch, name)
    (folder / f"{name}.sha256").unlink()
    settings = {"EARMARK_MODELS": str(folder), "EARMARK_ASR_ENGINE": engine, **TINY_MODEL}
    assert f"put it in {folder} as {name}" in home.fails(1, "import", SPEECH / "yes.wav", **settings)
    whole = (MODELS / name).read_bytes()
    for content, cause in [
        (whole[:30_000_000], "cut short"),
        (whole[:99], "cut short"),
        (b"<html>", "ggml format"),
    ]:
        (folder / name).write_bytes(content)
        assert cause in home.fails(1, "import", SPEECH / "yes.wav", **settings)


def test_marks_and_profiles_can_be_managed_without_a_daemon(home):
    home.ok("import", SPEECH / "conversation.wav", **TINY_MODEL)
    memory = json.loads(home.ok("export"))["id"]
    assert "5 past lines were marked anew" in home.ok("enroll", SPEECH / "enrolment.wav")
    home.ok("mark", memory, "4", "Others", "--teach", "--name", "Kim")
    home.ok("mark", memory, "1", "unknown")
    assert json.loads(home.ok("export"))["participants"] == ["Kim"]
    assert [row.split(":")[0] for row in home.ok("profiles").splitlines()] == ["Me", "Kim"]
    home.ok("profiles", "remove", "me")
    assert [line["speaker"] for line in home.lines()] == [None, "others", None, "others", None]
