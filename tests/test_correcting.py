"""Checking and correcting what was heard, with the real models and the real codec."""

import json
import subprocess

import numpy as np
import pytest
import soundfile

from bench import corpus, scoring
from support import SPEECH, eventually

CONVERSATION = SPEECH / "conversation.wav"


def set_up(home, settings):
    home.path.mkdir()
    (home.path / "config.toml").write_text(settings)


def imported(home, file, *flags):
    """Imports a file as one memory, and returns its id."""
    home.ok("import", file, *flags)
    return json.loads(home.ok("export").splitlines()[-1])["id"]


def test_a_line_is_played_as_it_was_spoken_until_it_is_forgotten(home, scratch):
    set_up(home, 'asr_model = "tiny"\nkeep_audio_days = 7\n')
    memory = imported(home, CONVERSATION, "--at", "0")
    started = json.loads(home.ok("export"))["started_at"]
    lines = home.lines()
    home.ok("play", memory, "--lines", "2", "--out", scratch / "line.wav")
    played = corpus.read(scratch / "line.wav")
    assert len(played) / corpus.RATE == pytest.approx(lines[1]["end"] - lines[1]["start"], abs=0.01)
    first = round((float(started[17:-6]) + lines[1]["start"]) * corpus.RATE)
    assert np.corrcoef(played, corpus.read(CONVERSATION)[first : first + len(played)])[0, 1] > 0.8

    files = list((home.path / "audio").iterdir())
    hours = sum(line["end"] - line["start"] for line in lines) / 3600
    assert len(files) == len(lines) and sum(file.stat().st_size for file in files) / hours < 12e6
    # libsndfile shares no code with Earmark's writer.
    assert all(soundfile.info(file).subtype == "OPUS" and len(soundfile.read(file)[0]) for file in files)
    home.ok("backup", scratch / "backup.db")
    assert b"OpusHead" not in (scratch / "backup.db").read_bytes()

    assert "s of kept audio" in home.ok("forget", memory, "--lines", "1,3", "--yes")
    assert len(list((home.path / "audio").iterdir())) == len(lines) - 2
    assert "pass --out" in home.fails(1, "play", memory)


def test_only_the_daemon_deletes_by_age_and_it_says_what_a_lowered_setting_deletes(home):
    home.environment["EARMARK_ASR_MODEL"] = "tiny"
    home.start("--no-mic", EARMARK_KEEP_AUDIO_DAYS="7")
    imported(home, CONVERSATION, "--at", "2020-03-05 09:00")
    home.stop()
    for command in ("export", "people"):
        warnings = home.run(command, EARMARK_RETENTION_DAYS="1").stderr
        assert "s of kept audio" in warnings and "deletes 1 older memory" in warnings
    assert home.lines() and home.has_on_disk(b"OpusHead")

    home.start("--no-mic")
    eventually(lambda: not home.has_on_disk(b"OpusHead"))
    assert "keep_audio_days is now 0" in home.log.read_text()


@pytest.mark.parametrize("route", ["sound server", "alsa"])
def test_play_reaches_the_loudspeaker(home, room, scratch, route):
    set_up(home, 'asr_model = "tiny"\nkeep_audio_days = 7\n')
    memory = imported(home, CONVERSATION)
    line = home.lines()[0]
    heard = scratch / "heard.raw"
    if route == "alsa":
        home.alsa_settings.write_text(
            f'pcm.!default {{ type file; slave.pcm {{ type null }} file "{heard}" }}'
        )
        home.ok("play", memory, "--lines", "1", PULSE_SERVER=f"unix:{scratch}/nothing")
        samples = np.fromfile(heard, dtype=np.float32)
        samples = samples[samples != 0]
    else:
        record = ["parec", "--server", room.address, "--device=room.monitor", "--format=float32le"]
        with heard.open("wb") as file:
            recorder = subprocess.Popen([*record, "--latency-msec=50"], env=room.environment, stdout=file)
            eventually(room.programs_listening)
            home.ok("play", memory, "--lines", "1")
            recorder.terminate()
            recorder.wait()
        samples = np.fromfile(heard, dtype=np.float32)
    # Both outputs are stereo, at 44.1 or 48 kHz. About half of the samples of speech are this loud.
    loud_seconds = np.count_nonzero(np.abs(samples) > 0.005) / (2 * 48_000)
    assert 0.3 < loud_seconds / (line["end"] - line["start"]) < 1


def test_what_is_played_through_the_loudspeaker_is_not_stored_again(home, room):
    set_up(home, 'asr_model = "tiny"\nkeep_audio_days = 7\n')
    memory = imported(home, CONVERSATION)
    lines = home.lines()
    home.start()
    home.wait_for_capture("recording")
    home.ok("play", memory, "--lines", "1")
    home.ok("end")
    assert home.lines() == lines
    home.wait_for_capture("recording")


def test_a_second_pass_needs_kept_audio(home):
    assert "set keep_audio_days" in home.fails(1, "run", "--no-mic", EARMARK_REFINE_MODEL="small")


def test_small_after_base_makes_fewer_errors_and_moves_nothing(home, recordings):
    recording = recordings["en-room-1"]
    set_up(home, 'asr_model = "base"\nkeep_audio_days = 7\nrefine_model = "small"\n')
    home.ok("enroll", recording.enrolment)
    memory = imported(home, recording.audio)
    home.ok("correct", memory, "1", home.lines()[0]["text"] + "!")
    before = home.lines()
    assert home.json("refine", memory)["lines_changed"] > 0

    after = home.lines()
    fixed = ("n", "start", "end", "speaker")
    assert [[line[key] for key in fixed] for line in after[: len(before)]] == [
        [line[key] for key in fixed] for line in before
    ]
    assert after[0] == before[0] and any(line.get("text_origin") == "refined" for line in after)
    errors = [scoring.errors(recording, [line["text"] for line in lines]).value for lines in (before, after)]
    assert errors[1] < 0.8 * errors[0], errors


def test_a_learnt_spelling_is_used_without_a_restart(home):
    set_up(home, 'asr_model = "base"\n')
    home.start("--no-mic")
    imported(home, CONVERSATION)
    refused = home.run("correct", "--from", "Friday", "--to", "Fryday", stdin="n\n")
    assert refused.returncode == 1 and "Fryday" in refused.stderr and "Fryday" not in home.ok("export")
    assert "From now on" in home.ok("correct", "--from", "Friday", "--to", "Fryday", stdin="y\ny\n")
    imported(home, CONVERSATION, "--replace")
    assert "Fryday" in home.ok("export") and "Friday" not in home.ok("export")


def test_a_spelling_is_learnt_unasked_only_for_a_name_that_was_found_and_undo_takes_it_back(home):
    said = "Shivon comes on Friday."
    home.import_records({"id": "m", "started_at": "2026-03-05 09:00", "lines": [{"text": said}]})
    assert "No line has" in home.ok("correct", "--from", "Keera", "--to", "Ciara", "--yes")
    assert "really say" in home.ok("correct", "--from", "Friday", "--to", "Monday", "--yes")
    assert home.json("spellings")["spellings"] == []
    assert "From now on" in home.ok("correct", "--from", "Shivon", "--to", "Siobhan", "--yes")
    assert home.lines()[0]["text"] == "Siobhan comes on Monday."

    assert "Another `earmark undo`" in home.ok("undo")
    home.ok("undo")
    assert home.lines()[0]["text"] == said and home.json("spellings")["spellings"] == []
    assert "nothing to undo" in home.fails(1, "undo")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_forget_offers_the_note_that_quotes_the_line_and_a_restore_forgets_both_again(home, scratch, answer):
    lines = [{"text": "Good morning."}, {"text": "The spare key is under the blue flowerpot."}]
    home.import_records({"id": "m", "started_at": "2026-03-05 09:00", "lines": lines})
    home.ok("note", "Their spare key is under the blue flowerpot")
    home.ok("backup", scratch / "backup.db")
    forgotten = home.run("forget", "m", "--lines", "2", stdin=f"y\n{answer}\n")
    assert forgotten.returncode == 0 and "Their spare key" in forgotten.stderr
    assert home.has_on_disk(b"flowerpot") == (answer == "n")

    home.ok("pause")
    printed = home.ok("restore", scratch / "backup.db", "--replace")
    assert "Forgot again 1 line" in printed and "is paused" in printed
    assert home.has_on_disk(b"flowerpot") == (answer == "n")


def test_a_voice_that_comes_back_is_named_and_a_strangers_take_asks_first(home, scratch, corpus_folder):
    set_up(home, 'asr_model = "tiny"\n')
    voices = sorted((corpus_folder / "voices-alike").glob("*.flac"))
    kim, stranger = voices[:10], sorted((corpus_folder / "voices").glob("*.flac"))[:3]
    pause = np.zeros(corpus.RATE, dtype=np.float32)
    for day, files in enumerate([kim[:5], kim[5:], stranger], start=1):
        audio = np.concatenate([part for file in files for part in (pause, corpus.read(file))])
        imported(home, corpus.write_wav(audio, scratch / "talk.wav"), "--at", f"2026-03-0{day} 09:00")
    (voice,) = home.json("people")["voices"]
    assert voice["id"] in home.ok("people")
    home.ok("people", "name", voice["id"], "Kim")
    records = map(json.loads, home.ok("export").splitlines())
    assert [record["participants"] for record in records] == [["Kim"], ["Kim"], []]

    assert "does not sound like" in home.fails(1, "enroll", *stranger, "--name", "kim")
    count = json.loads(home.ok("enroll", *stranger, "--name", "kim", "--json", stdin="y\n"))["enrolments"]
    assert home.json("people")["people"][0]["memories"] == 3
    home.ok("profiles", "remove", "Kim", "--enrolment", str(count))
    assert home.json("people")["people"][0]["memories"] == 2
