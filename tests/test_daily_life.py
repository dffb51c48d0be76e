"""Folders, calendars, MCP over HTTP, an ignored person and a new computer, with the real program."""

import asyncio
import http.server
import json
import re
import shutil
import stat
import subprocess
import threading
from contextlib import contextmanager

import httpx2
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from support import SPEECH, call, eventually

SUBTITLES = "WEBVTT\n\n00:00.000 --> 00:04.000\nThe ferry to Zanzibar leaves at nine.\n"
CALENDAR = (
    "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:a\r\nSUMMARY:Roof review\r\n"
    "DTSTART:20260305T090000Z\r\nDTEND:20260305T100000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


def memories(home):
    return [json.loads(row) for row in home.ok("export").splitlines()]


def problems(home):
    return " ".join(home.json("status")["problems"])


def test_a_watched_folder_imports_each_file_once_and_brings_back_nothing(home, scratch):
    folder = scratch / "recorder"
    folder.mkdir()
    (folder / "broken.mp3").write_bytes(b"\x00\xff" * 500)
    (folder / "2026-03-05 09.00.00.vtt").write_text(SUBTITLES)
    settings = {"EARMARK_IMPORT_FOLDERS": str(folder), "EARMARK_ASR_MODEL": "tiny"}
    home.start("--no-mic", **settings)
    [ferry] = eventually(lambda: memories(home))
    assert ferry["started_at"].startswith("2026-03-05T09:00")
    eventually(lambda: "broken.mp3" in problems(home))
    home.ok("forget", ferry["id"], "--yes")
    home.stop()

    (folder / "2026-03-05 09.00.00.vtt").rename(folder / "renamed.vtt")
    (folder / "later.vtt").write_text(SUBTITLES.replace("Zanzibar", "Pemba"))
    home.start("--no-mic", **settings)
    [later] = eventually(lambda: memories(home))
    assert "Pemba" in later["lines"][0]["text"]
    assert home.log.read_text().count("WARN not imported") == 1
    assert len(list(folder.iterdir())) == 3 and not home.has_on_disk(b"renamed")


def test_a_copy_that_stalls_halfway_ends_as_one_whole_memory(home, scratch):
    folder = scratch / "recorder"
    folder.mkdir()
    home.start("--no-mic", EARMARK_IMPORT_FOLDERS=str(folder), EARMARK_ASR_MODEL="tiny")
    whole = (SPEECH / "conversation.wav").read_bytes()
    file = folder / "20260305_090000.wav"
    file.write_bytes(whole[: len(whole) // 2])
    eventually(lambda: (home.path / "imported-files-v1.jsonl").exists())
    file.write_bytes(whole)
    eventually(lambda: len(found := memories(home)) == 1 and "tomorrow" in json.dumps(found))


def test_a_calendar_is_fetched_and_its_copy_serves_while_it_does_not_answer(home):
    class Calendar(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(CALENDAR.encode())

    def title_of_talk(name):
        lines = [{"end": 1800, "text": f"It leaks, says {name}."}]
        home.import_records({"id": name, "started_at": "2026-03-05T09:00:00Z", "lines": lines})
        return lambda: home.json("transcript", name)["memory"]["title"] == "Roof review"

    with http.server.HTTPServer(("127.0.0.1", 0), Calendar) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/secret.ics"
        home.start("--no-mic", EARMARK_CALENDARS=address, EARMARK_ASR_MODEL="tiny")
        eventually(title_of_talk("first"))
        server.shutdown()
    home.stop()
    home.start("--no-mic", EARMARK_CALENDARS=address, EARMARK_ASR_MODEL="tiny")
    eventually(title_of_talk("second"))
    assert "could not be fetched" in eventually(lambda: problems(home))
    assert "secret" not in home.ok("status") + home.log.read_text()


@contextmanager
def mcp_over_http(home):
    command = ["earmark", "mcp", "--tools", "all", "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, env=home.environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


def test_mcp_over_http_follows_tokens_roles_and_origins(home):
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    home.import_records({"started_at": "2026-03-05", "lines": [{"text": "The ferry leaves at nine."}]})
    read, send = (home.json("tokens", "create", role, "--role", role)["secret"] for role in ("read", "send"))

    async def use(address):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {read}"}, trust_env=False) as web,
            streamable_http_client(address, http_client=web) as streams,
            ClientSession(*streams) as assistant,
        ):
            await assistant.initialize()
            assert "leaves at nine" in await call(assistant, "search_memory", query="ferry")
            refusal = await assistant.call_tool("save_note", {"text": "Hi", "kind": "plan"})
            assert refusal.is_error and "role full" in refusal.content[0].text

    def status_of(address, token, **headers):
        headers |= {"Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return httpx2.post(address, json=request, headers=headers, trust_env=False).status_code

    with mcp_over_http(home) as address:
        asyncio.run(use(address))
        assert [status_of(address, token) for token in (read, None, "wrong", send)] == [200, 401, 401, 403]
        assert status_of(address, read, Origin="https://example.org") == 403
        home.ok("tokens", "revoke", "read")
        assert status_of(address, read) == 401
    assert "set tls_cert and tls_key" in home.fails(1, "mcp", "--http", "0.0.0.0:0")


def test_an_ignored_voice_is_left_out_of_a_real_conversation(home):
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    home.ok("enroll", SPEECH / "enrolment.wav", "--name", "Kim")
    home.ok("people", "ignore", "Kim")
    home.ok("import", SPEECH / "conversation.wav")
    [memory] = memories(home)
    transcript = home.ok("transcript", memory["id"])
    assert "middle of March" in transcript and "speech left out" in transcript
    assert not home.has_on_disk(b"payment") and re.search("ignored +Kim", home.ok("status"))


def test_one_file_moves_a_whole_home_to_an_empty_one(home, scratch):
    home.path.mkdir()
    (home.path / "config.toml").write_text('keep_audio_days = 7\nasr_model = "tiny"\n')
    home.start("--no-mic")
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.ok("import", SPEECH / "conversation.wav")
    home.ok("correct", "--from", "budget", "--to", "allowance", "--yes", "--learn")
    [memory] = memories(home)

    def contents():
        home.ok("play", memory["id"], "--out", scratch / "played.wav")
        return [*map(home.ok, ("export", "profiles", "spellings")), (scratch / "played.wav").read_bytes()]

    before, archive = contents(), scratch / "earmark.zip"
    home.ok("backup", "--all", archive)
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    home.stop()
    shutil.rmtree(home.path)

    (scratch / "half.zip").write_bytes(archive.read_bytes()[:50_000])
    assert "cut short" in home.fails(1, "restore", scratch / "half.zip")
    home.ok("restore", archive)
    assert contents() == before and "keep_audio_days = 7" in (home.path / "config.toml").read_text()
    assert "--replace" in home.fails(1, "restore", archive)
