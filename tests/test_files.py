"""Audio files as people have them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOT, SPEECH

BASE_MODEL = {"EARMARK_ASR_MODEL": "base"}
# These lose little or nothing of the sound, so more is asked of their transcripts.
PLAIN_WAV_FILES = [
    "f32-44k.wav",
    "right-channel-only.wav",
    "s24-48k-stereo-list.wav",
    "s32.wav",
    "streamed-sox.wav",
    "u8.wav",
    "cut-off-by-power-loss.wav",
]


def test_one_sentence_reads_the_same_however_it_was_saved(home, corpus_folder):
    folder = corpus_folder / "formats/speech"
    results = [json.loads(row) for row in home.ok("import", folder, "--json", **BASE_MODEL).splitlines()]
    assert len(results) == len(list(folder.iterdir()))
    records = {record["id"]: record for record in map(json.loads, home.ok("export").splitlines())}
    transcripts = {}
    for result in results:
        [memory] = result["memories"]
        lines = records[memory["id"]]["lines"]
        transcripts[Path(result["file"]).name] = [line["text"].lower() for line in lines]

    for name, lines in transcripts.items():
        text = " ".join(lines)
        assert "apostle of the middle class" in text, (name, text)
        assert ("welcome his gospel" in text) != ("cut-off" in name), (name, text)
    for name in PLAIN_WAV_FILES:
        assert "is the apostle of the middle classes" in transcripts[name][0], name


def test_each_odd_header_is_read_or_refused_with_its_cause(home, corpus_folder):
    files = [
        path for name in ("hound", "scipy") for path in (corpus_folder / "formats" / name).rglob("*.wav")
    ]
    done = home.run("import", *files, **BASE_MODEL)
    refused = dict(re.findall(r"cannot read \S+?-le-(\S+): (.+)", done.stderr))
    assert refused == {
        "1ch-4bytes-early-eof-no-data.wav": "it ends before its WAV header does",
        "1ch-4bytes-incomplete-chunk.wav": "it ends before its WAV header does",
        "3ch-5S-24bit-inconsistent.wav": "its header puts 3 channels of 24 bits in 4 bytes",
    }
    assert done.stdout.count("no speech was found") == len(files) - len(refused), done.stderr


def test_a_bad_file_does_not_stop_a_folder_and_names_do_not_matter(home, scratch):
    folder = scratch / "memos"
    (folder / "march").mkdir(parents=True)
    (folder / "a.mp3").write_bytes(bytes(range(256)) * 40)
    (folder / ".DS_Store").write_bytes(b"\0")
    shutil.copy(SPEECH / "names.wav", folder / "march/Memo 2026-03-05 14.30.txt")
    done = home.run("import", folder, **BASE_MODEL)
    assert (
        done.returncode == 1 and "a.mp3: it is not WAV, FLAC" in done.stderr and "1 of 2 files" in done.stderr
    )
    assert "it began at 2026-03-05T14:30:00+08:00, by its name" in done.stdout

    assert "already imported" in home.ok("import", folder / "march", **BASE_MODEL)
    assert "1 memory added" in home.ok("import", folder / "march", "--replace", **BASE_MODEL)
    assert len(home.ok("export").splitlines()) == 1


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-loglevel", "error", *arguments], check=True)


def test_a_second_track_is_heard_and_a_translation_is_named(home, scratch):
    sides = [
        "-i",
        SPEECH / "yes.wav",
        "-itsoffset",
        "3",
        "-i",
        SPEECH / "names.wav",
        "-map",
        "0",
        "-map",
        "1",
    ]
    ffmpeg(*sides, "-c:a", "flac", scratch / "call.mka")
    languages = ["-metadata:s:0", "language=eng", "-metadata:s:1", "language=fra"]
    ffmpeg(*sides, *languages, "-c:a", "flac", scratch / "film.mka")
    assert "1 audio track was left out" in home.ok("import", scratch / "film.mka", **BASE_MODEL)
    assert not any("service" in line["text"] for line in home.lines())
    assert "Warning" not in home.ok("import", scratch / "call.mka", **BASE_MODEL)
    assert next(line for line in home.lines() if "service" in line["text"])["start"] >= 2.8


def test_ffmpeg_decodes_other_codecs_from_that_one_file_only(home, scratch):
    memo = scratch / "-memo http:1.wma"
    ffmpeg("-i", SPEECH / "names.wav", memo)
    without_ffmpeg = {"PATH": str(Path(shutil.which("earmark")).parent)}
    assert "install ffmpeg" in home.fails(1, "import", memo, **without_ffmpeg)
    home.ok("import", memo, **BASE_MODEL)
    assert "service" in home.lines()[0]["text"]

    shutil.copy(SPEECH / "yes.wav", scratch / "other.wav")
    (scratch / "list").write_text("ffconcat version 1.0\nfile other.wav\n")
    ffmpeg("-i", scratch / "list", "-f", "null", "-")
    assert "ffmpeg found no audio" in home.fails(1, "enroll", scratch / "list")


def test_names_in_a_transcript_are_found_and_me_says_which_is_the_user(home, scratch):
    captions = scratch / "2026-03-05 08.58.00 Ferry/meeting_saved_closed_caption.txt"
    captions.parent.mkdir()
    captions.write_text(
        "[Odile] 09:00:00\nThe ferry leaves at noon.\n\n[Bo] 09:00:04\nI will book the tickets.\n"
    )
    printed = home.ok("import", captions, "--me", "Bob")
    assert "2026-03-05T09:00:00+08:00, by its folder's name" in printed
    assert 'no speaker is called "Bob", so no line was marked; the file names "Bo", "Odile"' in printed
    home.start("--no-mic", **BASE_MODEL)
    assert len(home.json("search", "Odile")["hits"]) == 1

    assert "pass --replace" in home.ok("import", captions, "--me", "Bo")
    home.ok("import", captions, "--me", "Bo", "--replace")
    marks = [(line["speaker"], line["mark_origin"], line.get("person")) for line in home.lines()]
    assert marks == [("others", "import", "Odile"), ("me", "import", None)]


def test_a_dry_run_shows_what_would_be_stored_and_stores_nothing(home):
    teams = ROOT / "crates/formats/tests/files/products/teams-document.txt"
    printed = home.ok("import", "--dry-run", teams, SPEECH / "conversation.wav", "--me", "Tobias Wren")
    assert "1 memory with 4 lines; nothing was stored" in printed
    assert (
        "Start: 2026-03-05T17:00:03+08:00, by its own times\n  People: Odile Marsh, Ines Calloway" in printed
    )
    assert "[17:00:07] (Me) Then we should clear the attic first." in printed and "s of audio" in printed
    preview = home.json("import", "--dry-run", teams, "--at", "2026-04-01 10:00", "--me", "Bob")
    assert (preview["started_at"], preview["time_source"]) == ("2026-04-01T10:00:03+08:00", "--at")
    assert preview["warnings"] == ['no speaker is called "Bob", so no line would be marked']
    assert home.lines() == []


def test_a_lifelog_is_not_doubled_when_its_speakers_are_read_differently(home, scratch):
    lifelog = scratch / "lifelog.md"
    lifelog.write_text("# Ferry\n> [2](#startMs=1772701200000&endMs=1772701202000): We sail at noon.\n")
    home.ok("import", lifelog)
    assert "already imported" in home.ok("import", lifelog, "--me", "2")
    home.ok("import", lifelog, "--me", "2", "--replace")
    assert [line["speaker"] for line in home.lines()] == ["me"]
