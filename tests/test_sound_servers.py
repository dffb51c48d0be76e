"""What Earmark relies on in PulseAudio and in PipeWire. `test_calls.py` has both sides of a call."""

import pytest

from support import SPEECH, eventually

on_pipewire = pytest.mark.parametrize("room", ["pipewire"], indirect=True)
on_both = pytest.mark.parametrize("room", ["pulseaudio", "pipewire"], indirect=True)


@pytest.fixture(autouse=True)
def small_model(home):
    home.environment["EARMARK_ASR_MODEL"] = "base"


def wait_until_open(home, name):
    """A virtual microphone gives only zeros, so a slow computer may find it silent already."""

    def is_open():
        status = home.json("status")
        return status["capture"] in ("recording", "silent") and name in status["capture_detail"]

    eventually(is_open)


def chosen(home):
    return [device["id"] for device in home.json("devices")["devices"] if device["chosen"]]


@on_pipewire
def test_the_microphone_is_heard_without_a_cookie(home, room):
    home.start()
    wait_until_open(home, "room")

    def is_heard():
        # On a busy computer PipeWire drops audio, so the words are said until they have arrived whole.
        room.play(SPEECH / "names.wav").wait()
        return "move the service" in home.ok("export")

    eventually(is_heard, timeout=180)


@on_both
def test_the_server_may_be_named_by_a_bare_path(home, room):
    home.environment["PULSE_SERVER"] = room.address.removeprefix("unix:")
    assert chosen(home) == ["room_microphone"]


@on_pipewire
def test_a_lost_microphone_and_a_lost_server_are_reported_and_found_again(home, room):
    desk = room.add_microphone("desk")
    home.start("--device", "desk_microphone")
    wait_until_open(home, "desk")
    room.control("unload-module", desk)
    home.wait_for_capture("unavailable", 'no microphone is called "desk_microphone"')
    room.close()
    home.wait_for_capture("unavailable", "the inputs are: none")
    room.open()
    room.add_microphone("desk")
    wait_until_open(home, "desk")


@on_pipewire
def test_a_monitor_does_not_take_the_place_of_the_last_microphone(home, room):
    home.start()
    wait_until_open(home, "room")
    room.control("unload-module", "module-remap-source")
    home.wait_for_capture("unavailable", "what this computer plays")
    assert chosen(home) == []


@on_both
def test_a_bluetooth_headset_that_becomes_the_default_is_used_only_if_it_is_named(home, room):
    room.add_microphone("buds", "device.bus=bluetooth")
    room.make_default("source", "buds_microphone")
    assert chosen(home) == ["room_microphone"]
    home.environment["EARMARK_DEVICE"] = "buds"
    assert chosen(home) == ["buds_microphone"]


def test_an_output_that_gives_only_zeros_is_silent_and_no_problem(home, room):
    home.start("--system-audio")
    eventually(lambda: "silent: nothing is playing, or recording it is not permitted" in home.ok("status"))
    assert not any("system audio" in problem for problem in home.json("status")["problems"])
