"""Search, sharing and other products' files, through the commands and on the real text model."""

import asyncio
import json
import re
import subprocess

import pytest

from bench import client, questions, search
from support import ROOT, call, eventually

FILES = ROOT / "crates/formats/tests/files"


def imported(home, name):
    [question_set] = [each for each in questions.load(questions.EVERYDAY) if each.name == name]
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    home.ok("import", question_set.file)
    return question_set


@pytest.fixture
def everyday(home):
    return imported(home, "everyday")


def test_everyday_questions_find_their_conversation_and_absent_things_nothing_sure(home, everyday):
    with client.connect(home.path) as daemon:
        first, among_five, _, rows = (ratio.value for ratio in search.score(daemon, everyday.questions))
        names, topics = (ratio.value for ratio in search.score_absent(daemon, everyday))
    assert first >= 0.85 and among_five >= 0.95 and rows >= 0.8
    assert names >= 0.9 and topics >= 0.9


def test_an_assistant_reads_over_mcp_and_a_question_then_gets_the_latest_word(home):
    talks = {"2026-03-02": "The launch is on March 12.", "2026-03-04": "Make it the 26th."}
    home.import_records(*({"started_at": day, "lines": [{"text": text}]} for day, text in talks.items()))
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")

    async def catch_up():
        async with home.assistant("--tools", "all") as assistant:
            assert "get_unread" in (await assistant.get_prompt("catch_up")).messages[0].content.text
            for day in (12, 26):
                task = await call(assistant, "get_unread")
                known = "".join(re.findall(r"<known_statements>\n(\w+)", task.split("</instructions>")[1]))
                statement = {"lines": [1], "text": f"The launch is on March {day}.", "replaces": known}
                reading = json.dumps({"title": "Launch", "summary": "A launch.", "statements": [statement]})
                await call(
                    assistant, "save_reading", part=re.search('part="(.+?)"', task)[1], reading=reading
                )

    asyncio.run(catch_up())
    packet = home.ok("recall", "When do we go live?")
    assert packet.index("Make it the 26th") < packet.index('replaced_on="2026-03-04"')
    assert "nothing is unread" in home.ok("status")


def test_the_first_search_after_a_start_waits_for_the_text_model(home, everyday):
    home.stop()
    command = ["earmark", "run", "--no-mic"]
    home.daemon = subprocess.Popen(command, env={**home.environment, "EARMARK_ASR_MODEL": "tiny"})
    eventually(lambda: home.run("status").returncode == 0)
    assert home.json("search", "adopted a kitten")["hits"][0]["memory"]["id"] == "zh-cat"


def test_search_commitments_and_the_day_need_no_daemon(home, everyday):
    home.stop()
    assert home.json("search", "adopted a kitten")["hits"][0]["memory"]["id"] == "zh-cat"
    # The talk is on the evening of the 1st in UTC, which is the 2nd in the tests' zone.
    listed = home.json("commitments", "--time-from", "2026-03-02", "--time-to", "2026-03-02")
    [flights] = listed["commitments"]
    assert (flights["memory_id"], flights["line"], flights["by"]) == ("lisbon", 9, "others")
    assert "to" not in flights
    assert "- [ ] Someone else: “I'll book the flights tonight" in home.ok("day", "2026-03-02")


def test_a_share_goes_from_one_home_to_another(home, everyday, scratch):
    home.ok("retitle", "lisbon", "Our", "trip")
    home.ok("share", "lisbon", "--as", "Kim", "--out", scratch / "trip.json")
    home.stop()

    home.environment["EARMARK_HOME"] = str(scratch / "other")
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    assert "1 memory added" in home.ok("import", scratch / "trip.json")
    assert "No memory answers" in home.ok("search", "去葡萄牙旅行")
    assert "title: [Memory shared by Kim] Our trip" in home.ok("search", "去葡萄牙旅行", "--scope", "shared")


def test_other_products_files_import_once_and_export_by_time(home):
    files = [FILES / name for name in ("omi.json", "limitless.json", "lifelog.md")]
    home.ok("import", *files)
    assert home.ok("import", *files).count("nothing was added") == 3
    assert "by --at" in home.ok("import", FILES / "talk.vtt", "--at", "2026-01-05 09:00")
    assert home.ok("export", "--from", "2026-01-01", "--format", "srt").count("-->") == 3
