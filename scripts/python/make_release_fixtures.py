"""Has a released program write every kind of file that users keep, for the tests that open them again.

Run it once for each release that changes a format, with EARMARK_MODELS set to a folder that has the `base`
and `small` speech models and not the `medium` one. Never change the fixtures of an earlier release.

    python scripts/python/make_release_fixtures.py PROGRAM tests/fixtures/release-2

Only the released program writes to the databases. This script reads them, to choose when to interrupt it.
"""

import argparse
import gzip
import json
import os
import sqlite3
import subprocess
import tempfile
import threading
import time
import wave
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

SPEECH = Path(__file__).parents[2] / "tests/speech"
TIMEOUT_SECONDS = 300
# The part of conversation.wav in which the user promises the draft of the payment plan.
USERS_TURN_SECONDS = (3.2, 7.6)
# One gets a row after a month without a bridge, and the other keeps its rows only for a moment.
TABLES_THAT_MAY_BE_EMPTY = {"pruned_positions", "forgotten_words"}
QUOTED_PROMISE = "I am taking the deposit to Shivon on Friday."


class Home:
    """The released program in a home of its own."""

    def __init__(self, program: Path, path: Path) -> None:
        self.program = program
        self.path = path
        self.environment = {
            **os.environ,
            "EARMARK_HOME": str(path),
            "EARMARK_ASR_MODEL": "base",
            "EARMARK_KEEP_AUDIO_DAYS": "3650",
            "EARMARK_LANGUAGE": "en",
            "EARMARK_OFFLINE": "1",
            "ORT_DISABLE_TELEMETRY": "1",
            "TZ": "Asia/Shanghai",
        }

    def run(self, *arguments: str | Path, stdin: bytes = b"", exit_code: int = 0) -> str:
        command = [self.program, *arguments]
        result = subprocess.run(command, env=self.environment, input=stdin, capture_output=True, check=False)
        if result.returncode != exit_code:
            raise RuntimeError(f"{command} exited with {result.returncode}: {result.stderr.decode()}")
        return result.stdout.decode()

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def spawn(self, *arguments: str | Path, **settings: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen([self.program, *arguments], env={**self.environment, **settings})

    @contextmanager
    def daemon(self, **settings: str) -> Iterator[None]:
        with self.spawn("run", "--no-mic", **settings) as process:
            try:
                wait_until((self.path / "run/earmark.sock").exists)
                yield
            finally:
                process.terminate()

    def import_record(self, name: str, started_at: str, texts: list[str], **fields: object) -> None:
        lines = [{"start": 10 * n, "end": 10 * n + 5, "text": text} for n, text in enumerate(texts)]
        file = self.path.with_name("record.jsonl")
        file.write_text(json.dumps({"id": name, "started_at": started_at, "lines": lines, **fields}))
        self.run("import", file)

    def read_only(self, database: str = "earmark.db") -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(f"file:{self.path / database}?mode=ro", uri=True))

    def count(self, rows: str, database: str = "earmark.db") -> int:
        with self.read_only(database) as connection:
            return int(connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def row_counts(self, database: str) -> dict[str, int]:
        with self.read_only(database) as connection:
            query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 ORDER BY name"
            tables = [name for (name,) in connection.execute(query)]
        return {table: self.count(table, database) for table in tables}


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the released program did not get as far as expected")
        time.sleep(0.01)


def friends_enrolment(home: Home) -> Path:
    """Writes names.wav twice over, because once is too little speech to enrol."""
    path = home.path.with_name("friend.wav")
    with wave.open(str(SPEECH / "names.wav")) as source, wave.open(str(path), "wb") as target:
        target.setparams(source.getparams())
        target.writeframes(2 * source.readframes(source.getnframes()))
    return path


def record_a_conversation(home: Home) -> None:
    """Leaves voices, enrolments, a taught correction, places, a cut, a receipt and a bridge's position."""
    home.run("enroll", SPEECH / "enrolment.wav")
    home.run("enroll", friends_enrolment(home), "--name", "Kim")
    home.run("place", "Seoul/Gangnam/Office")
    where_and_when = ["--device", "pendant", "--place", "Seoul/Park", "--at", "2026-03-02 09:00"]
    home.run("send", SPEECH / "conversation.wav", *where_and_when)
    wait_until(lambda: home.json("status")["backlog_seconds"] == 0)
    home.run("end")
    wait_until(lambda: home.json("status")["finished_memories"] == 1)
    record = json.loads(home.run("export"))
    users_lines = [line for line in record["lines"] if line.get("speaker") == "me"]
    longest = max(users_lines, key=lambda line: line["end"] - line["start"])
    number = record["lines"].index(longest) + 1
    home.run("mark", record["id"], str(number), "me", "--teach")
    home.run("retitle", record["id"], "Planning the launch")
    home.run("edit", record["id"], "--importance", "8", "--add-person", "Lee", "--add-thing", "budget")


def add_written_memories(home: Home, share: Path) -> None:
    """Leaves imported records, a forgotten line, notes, a received share and a watermark."""
    garden = [
        "The roses are out in the garden.",
        "The spare key is with Zanzibar.",
        "Our puppy dug up the tulips again.",
        "The alarm's password is Quixotic.",
    ]
    home.import_record("garden", "2026-03-01T10:00:00+08:00", garden)
    home.import_record(
        "rent", "2026-03-01T15:00:00+08:00", ["房东说下个月房租要涨。", "我们周末去看新房子。"]
    )
    home.run("forget", "garden", "--lines", "2", "--yes")
    home.run("note", "Book the flights to Lisbon", "--kind", "plan", "--about", "Lisbon", "--key", "flights")
    turn = ["--kind", "turn", "--role", "assistant", "--scope", "kitchen", "--source", "chat"]
    home.run("note", "Sourdough needs a night in the fridge", *turn)
    home.run("import", share)
    cursor = home.json("query", "--sweep", "--consumer", "journal")["next_cursor"]
    home.run("query", "--sweep", "--consumer", "journal", "--ack", cursor)


def correct_memories(home: Home) -> None:
    """Leaves corrected lines, a name, a split, media, unclear speech, a spelling and the page's key."""
    flat = [
        "The flat has a balcony.",
        "Shivon has seen it.",
        "The landlord is called Okonkwo.",
        "He is kind.",
    ]
    unclear = [{"after_line": 1, "start": 6, "end": 8}]
    home.import_record("flat", "2026-03-01T17:00:00+08:00", flat, title="Okonkwo's flat", unclear=unclear)
    home.run("mark", "flat", "1", "others", "--name", "Ana")
    home.run("split", "flat", "3")
    show = ["Welcome to the show.", "Our guest is Ferdinand."]
    home.import_record("show", "2026-03-01T19:00:00+08:00", show, title="Ferdinand", participants=["Host"])
    home.run("correct", "show", "2", "Our guest is late.")
    home.run("edit", "show", "--media", "--summary", "A show without a guest")
    home.run("correct", "--from", "Shivon", "--to", "Siobhan", "--yes")
    home.run("ui", "--no-open")


class Endpoint(BaseHTTPRequestHandler):
    """A stand-in for a language model, whose reply fits only the memory about the deposit."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        written = {"title": "The deposit", "summary": "The deposit is due.", "promises": [QUOTED_PROMISE]}
        reply = {"choices": [{"message": {"content": json.dumps(written)}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


def have_a_promise_quoted(home: Home) -> None:
    home.import_record("deposit", "2026-03-02T20:00:00+08:00", ["The deposit is due.", QUOTED_PROMISE])
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        with home.daemon(EARMARK_SUMMARY_URL=url, EARMARK_SUMMARY_MODEL="stand-in"):
            wait_until(lambda: home.count("promise_quotes"))
        server.shutdown()


def leave_a_pause_in_the_journal(home: Home) -> None:
    """Pauses while the database is locked, so that the pause is only a file in the folder `run`."""
    with closing(sqlite3.connect(home.path / "earmark.db", isolation_level=None)) as writer:
        with home.spawn("run", "--no-mic") as process:
            wait_until((home.path / "run/earmark.sock").exists)
            writer.execute("BEGIN IMMEDIATE")
            home.run("pause")
            process.kill()
        writer.execute("ROLLBACK")


def interrupt_an_import(home: Home) -> None:
    with home.spawn("import", SPEECH / "enrolment.wav", "--at", "2026-03-03 09:00") as process:
        try:
            wait_until(lambda: home.count("memories WHERE status = 'importing' AND total > 0"))
        finally:
            process.kill()


def queue_speech(home: Home) -> None:
    """Leaves one utterance in the spool, by sending it to a daemon that has no speech model."""
    with wave.open(str(SPEECH / "conversation.wav")) as file:
        start, end = (int(seconds * file.getframerate()) for seconds in USERS_TURN_SECONDS)
        file.setpos(start)
        samples = file.readframes(end - start)
    with home.daemon(EARMARK_ASR_MODEL="medium"):
        home.run("send", "--device", "pendant", "--at", "2026-03-04 09:00", stdin=samples)
        wait_until(lambda: home.count("memories WHERE embedded < revision AND status <> 'importing'") == 0)


def keep_audio_unsent(home: Home) -> None:
    """Leaves audio in the outbox, by sending it while no daemon runs."""
    arguments = ["--device", "lapel", "--place", "Seoul/Station", "--at", "2026-03-05 09:00"]
    with home.spawn("send", SPEECH / "names.wav", *arguments) as process:
        try:
            wait_until((home.path / "outbox/lapel.db-wal").exists)
        finally:
            # The program reads the rest of its input before it stops.
            time.sleep(2)
            process.terminate()


def interrupt_a_scrub(home: Home) -> None:
    """Forgets a line while a reader keeps the program from emptying its log, so that the scrub stays due."""
    with home.read_only() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM lines").fetchone()
        home.run("forget", "garden", "--lines", "4", "--yes", exit_code=1)


def compress(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(source.read_bytes(), mtime=0))


def make(program: Path, output: Path, scratch: Path) -> None:
    output.mkdir(parents=True)
    friend = Home(program, scratch / "friend")
    friend.import_record("trip", "2026-02-28T19:00:00+08:00", ["The ferry to Jeju leaves at nine."])
    friend.run("share", "trip", "--as", "Ana", "--out", output / "share.json")

    home = Home(program, scratch / "home")
    with home.daemon():
        record_a_conversation(home)
        add_written_memories(home, output / "share.json")
        correct_memories(home)
        token = home.run("tokens", "create", "phone", "--role", "read").strip()
    have_a_promise_quoted(home)
    home.environment["EARMARK_REFINE_MODEL"] = "small"
    home.run("refine")
    del home.environment["EARMARK_REFINE_MODEL"]
    interrupt_an_import(home)
    queue_speech(home)
    keep_audio_unsent(home)
    home.run("pause", "1s")
    leave_a_pause_in_the_journal(home)
    (journal_file,) = home.path.glob("run/pauses-*")
    # The next command moves the pause into the database, so its file is copied now.
    compress(journal_file, output / "journal" / f"{journal_file.name}.gz")
    interrupt_a_scrub(home)

    patterns = ("*.db", "*.db-wal", "*.opus", "page.json")
    for file in [file for pattern in patterns for file in home.path.rglob(pattern)]:
        if file.stat().st_size > 0:
            compress(file, output / "home" / f"{file.relative_to(home.path)}.gz")
    row_counts = {name: home.row_counts(name) for name in ("earmark.db", "spool.db", "outbox/lapel.db")}
    empty = {table for counts in row_counts.values() for table, rows in counts.items() if rows == 0}
    if empty - TABLES_THAT_MAY_BE_EMPTY:
        raise RuntimeError(f"these tables have no rows: {empty}")
    facts = {"token": token, "row_counts": row_counts}
    (output / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")

    # These come last, because any command would complete the scrub.
    (output / "export.jsonl").write_text(home.run("export"))
    home.run("backup", scratch / "backup.db")
    compress(scratch / "backup.db", output / "backup.db.gz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path, help="the released `earmark`")
    parser.add_argument("output", type=Path, help="the folder to create")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make(arguments.program.resolve(), arguments.output.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
