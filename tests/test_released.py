"""The homes that the releases wrote, with the real models. The daemon's own tests check the rest."""

import gzip
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from bench import corpus
from support import ROOT, SPEECH, eventually

RELEASES = ["release-1", "release-2"]


@pytest.fixture(params=RELEASES)
def released(home, request):
    folder = ROOT / "tests/fixtures" / request.param / "home"
    for source in folder.rglob("*.gz"):
        target = home.path / source.relative_to(folder).with_suffix("")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(gzip.decompress(source.read_bytes()))
    home.environment |= {"EARMARK_ASR_MODEL": "base", "EARMARK_LANGUAGE": "en"}
    return home


def records_of(home, day):
    return [json.loads(record) for record in home.ok("export", "--from", day, "--to", day).splitlines()]


def spoil_vectors(home, memory_id):
    """Makes a memory's vectors recognisable. Returns a function that counts those that are still so."""

    def run(statement):
        with closing(sqlite3.connect(home.path / "earmark.db")) as connection, connection:
            return connection.execute(statement, [memory_id]).fetchall()

    of_memory = "memory = (SELECT key FROM memories WHERE id = ?)"
    run(f"UPDATE passages SET meaning = zeroblob(384) WHERE {of_memory}")
    return lambda: len(run(f"SELECT 1 FROM passages WHERE {of_memory} AND meaning = zeroblob(384)"))


def test_queued_speech_and_unsent_audio_become_lines_and_the_enrolled_voices_still_mark(released):
    released.start("--no-mic")
    assert "has all of it" in released.ok("send", "--device", "lapel")

    (queued,) = eventually(lambda: records_of(released, "2026-03-04"))
    assert "draft" in queued["lines"][0]["text"] and queued["lines"][0]["speaker"] == "me"
    (unsent,) = eventually(lambda: records_of(released, "2026-03-05"))
    assert "service" in unsent["lines"][0]["text"] and unsent["lines"][0]["speaker"] == "others"
    assert unsent["place"] == "Seoul/Station" and unsent["participants"] == ["Kim"]

    # The bridge's position says that the daemon has all of this file, whatever time is given for it.
    released.ok("send", SPEECH / "conversation.wav", "--device", "pendant", "--at", "2026-03-06 09:00")
    assert released.json("status")["backlog_seconds"] == 0 and records_of(released, "2026-03-06") == []


def test_the_unfinished_import_goes_on_without_repeating_a_line(released):
    released.ok("import", SPEECH / "enrolment.wav", "--at", "2026-03-03 09:00")
    text = " ".join(line["text"] for record in records_of(released, "2026-03-03") for line in record["lines"])
    assert [text.count(word) for word in ("ordinary", "window", "market")] == [1, 1, 1]


def test_search_by_meaning_uses_the_stored_vectors(released):
    count_spoiled = spoil_vectors(released, "trip")
    spoiled = count_spoiled()
    released.start("--no-mic")
    hits = released.json("search", "the landlord wants more money")["hits"]
    assert hits[0]["memory"]["id"] == "rent"
    assert count_spoiled() == spoiled > 0


@pytest.mark.parametrize("released", RELEASES[1:], indirect=True)
def test_the_kept_audio_is_played(released, scratch):
    (talk,) = [record for record in records_of(released, "2026-03-02") if "device" in record]
    line = talk["lines"][1]
    released.ok(
        "play", talk["id"], "--lines", "2", "--out", scratch / "line.wav", EARMARK_KEEP_AUDIO_DAYS="36500"
    )
    played = corpus.read(scratch / "line.wav")
    first = round((float(talk["started_at"][17:-6]) + line["start"]) * corpus.RATE)
    assert (
        np.corrcoef(played, corpus.read(SPEECH / "conversation.wav")[first : first + len(played)])[0, 1] > 0.8
    )
