"""Live speech, through a virtual microphone or a replay."""

import asyncio
import re
import subprocess
import sys

from support import ROOT, SPEAKERS, SPEECH, call, eventually, turns


def test_an_assistant_follows_a_conversation_and_finds_it_afterwards(home, room):
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.start()

    async def follow(assistant):
        ids, totals, pending, context = set(), [0], [], ""
        with room.play(SPEECH / "conversation.wav"):
            while "tomorrow" not in context.split("<pending>")[0]:
                await asyncio.sleep(0.7)
                context = await call(assistant, "get_context")
                ids |= set(re.findall(r'<memory id="(\w+)" status="ongoing"', context))
                pending += re.findall(r"<pending>\n\[[\d:]+\] (.+)", context)
                for memory in ids:
                    page = await call(assistant, "fetch_transcript", memory_id=memory)
                    totals.append(int(re.search(r'total="(\d+)"', page)[1]))
        assert len(ids) == 1 and 'capture="recording"' in context
        assert totals == sorted(totals) and len(set(totals)) >= 4
        assert len(re.findall(r"^\[", context, re.MULTILINE)) <= 6 and "middle of March" in context
        assert re.search("draft|budget|launch", " ".join(pending))
        assert turns(re.findall(r"\] (\w+): ", context.lower())) == SPEAKERS, context
        return ids.pop(), totals[-1]

    async def main():
        async with home.assistant() as assistant:
            memory, total = await asyncio.wait_for(follow(assistant), 60)
            home.ok("end")
            listed = await call(assistant, "list_memory")
            assert (
                f'<memory id="{memory}" status="finished">\ntitle: ' in listed
                and "participants: Me\n" in listed
            )

            found = await call(assistant, "search_memory", query="payment plan")
            # Where live speech is cut into lines varies from run to run, so no line's start is assumed.
            row = re.search(r"^\[([\d:]+)\] (.*payment.*)", found, re.MULTILINE)
            assert row, found
            time, words = row.groups()
            page = await call(assistant, "fetch_transcript", memory_id=memory, time_anchor=time)
            assert re.search(rf"\[\d+, {time}\] (Me: )?{re.escape(words)}", page), page
            start = await call(assistant, "fetch_transcript", memory_id=memory, line_end=2)
            assert 'next_line_start="3"' in start
            rest = await call(assistant, "fetch_transcript", memory_id=memory, line_start=3)
            assert f'lines="3-{total}" total="{total}">' in rest

    asyncio.run(main())
    home.assert_not_logged("Friday")


def test_the_sound_server_is_found_through_alsas_settings(home, room):
    home.alsa_settings.write_text(f'pcm.default {{ type pulse server "{room.address}" }}')
    del home.environment["PULSE_SERVER"]
    assert "* room (room_microphone), the default" in home.ok("devices")


def test_alsa_alone_is_enough(home, room):
    """Earmark cannot find the server behind this device, so it must be named, and is read through ALSA."""
    plugin = f'type pulse server "{room.address}"'
    home.alsa_settings.write_text(f"pcm.default {{ type plug slave.pcm {{ {plugin} }} }}")
    del home.environment["PULSE_SERVER"]
    status = home.start("--device", "default", EARMARK_ASR_MODEL="base")
    # Only PulseAudio knows the microphone's name.
    assert status["capture"] in ("recording", "silent") and "room" not in status["capture_detail"]
    room.play(SPEECH / "names.wav").wait()
    assert "move the service" in eventually(home.lines)[0]["text"]


def test_enrolment_from_the_microphone_shows_a_meter_and_refuses_silence(home, room):
    assert "the audio is silent" in home.fails(1, "enroll", "--seconds", "4")
    with room.play(SPEECH / "enrolment.wav") as player:
        enrolled = home.run("enroll", "--seconds", "8", "--device", "room_microphone")
        player.terminate()
    assert "Enrolled your voice" in enrolled.stdout and re.search(r"level \[#+ *\] +-\d+ dB", enrolled.stderr)
    home.ok("import", SPEECH / "conversation.wav", EARMARK_ASR_MODEL="tiny")
    assert turns(line["speaker"] for line in home.lines()) == SPEAKERS


def test_a_missing_or_lost_microphone_is_reported_and_the_daemon_still_answers(home, room):
    status = home.start("--device", "headset", EARMARK_ASR_MODEL="tiny")
    assert 'no microphone is called "headset"; the inputs are: ' in status["capture_detail"]
    assert '"room"' in status["capture_detail"]
    home.stop()

    assert home.start(EARMARK_ASR_MODEL="tiny")["capture"] == "recording"
    room.close()
    eventually(lambda: 'capture="unavailable"' in home.ok("context"))
    assert "<note>Earmark is not listening: " in home.ok("context")
    assert "No memories" in home.ok("list")


def test_speech_survives_a_kill_in_mid_sentence(home):
    home.start("--replay", SPEECH / "conversation.wav", EARMARK_ASR_MODEL="base")

    def pending():
        return [words["text"] for each in home.json("context")["ongoing"] for words in each["pending"]]

    eventually(lambda: any("send you" in text for text in pending()))
    home.daemon.kill()
    home.daemon.wait()
    home.start("--no-mic", EARMARK_ASR_MODEL="base")
    assert len(home.json("end")["finished"]) == 1
    first, second = (line["text"] for line in home.lines())
    assert "fix the date" in first and "send you" in second


def test_the_demo_passes():
    demo = subprocess.run(
        [sys.executable, ROOT / "scripts/python/demo.py"], stdout=subprocess.PIPE, text=True, check=True
    )
    assert "synthetic" in demo.stdout and demo.stdout.endswith("Every step worked.\n")
