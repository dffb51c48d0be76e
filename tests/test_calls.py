"""Both sides of a call, on two virtual devices."""

import numpy as np
import pytest

from bench import corpus
from bench.corpus import RATE
from support import SPEAKERS, SPEECH, Home, eventually, turns

PHRASES = ["fix the date", "send you the draft", "middle of March", "budget", "tomorrow"]


def as_heard_from_loudspeakers(audio):
    """Quieter, 60 ms late, and with 0.3 s of reflections."""
    times = np.arange(round(0.3 * RATE)) / RATE
    response = np.random.default_rng(0).normal(0, 0.01, len(times)) * np.exp(-23 * times)
    response[0] = 0.35
    return np.convolve(audio, np.pad(response, (960, 0)))[: len(audio)].astype(np.float32)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """The conversation's two voices, each with silence in the other's turns."""
    home = Home(tmp_path_factory.mktemp("sides"))
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.ok("import", SPEECH / "conversation.wav", "--at", "0", EARMARK_ASR_MODEL="tiny")
    audio = corpus.read(SPEECH / "conversation.wav")
    mine = np.zeros_like(audio)
    for line in home.lines():
        if line["speaker"] == "me":
            part = slice(round(line["start"] * RATE), round(line["end"] * RATE))
            mine[part] = audio[part]
    return mine, audio - mine


@pytest.mark.parametrize(
    ("room", "on_loudspeakers"),
    [("pulseaudio", False), ("pulseaudio", True), ("pipewire", False)],
    indirect=["room"],
)
def test_each_side_is_heard_once_in_order_and_marked_by_voice(home, room, scratch, sides, on_loudspeakers):
    mine, theirs = sides
    room.add_output("output")
    room.make_default("sink", "output")
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.start("--system-audio")
    eventually(lambda: home.json("status")["system_audio"] in ("recording", "silent"))

    near = corpus.write_wav(mine + as_heard_from_loudspeakers(theirs) * on_loudspeakers, scratch / "near.wav")
    far = corpus.write_wav(theirs, scratch / "far.wav")
    for player in [room.play(near), room.play(far, "output")]:
        player.wait()
    eventually(lambda: "tomorrow" in home.ok("export"))
    assert len(home.json("end")["finished"]) == 1
    text = " ".join(line["text"] for line in home.lines())
    assert [text.count(phrase) for phrase in PHRASES] == [1] * 5, text
    assert sorted(PHRASES, key=text.index) == PHRASES
    assert turns(line["speaker"] for line in home.lines()) == SPEAKERS
