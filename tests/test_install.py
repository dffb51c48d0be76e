"""Setting up, checking, and daily use in a terminal."""

import json
import os
import plistlib
import pty
import re
import shutil
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from support import PARAKEET, RECORDS, ROOT, SPEECH, eventually, models_without

PROGRAM = os.path.realpath(shutil.which("earmark") or "")


def verdicts(home, **settings):
    """What `earmark doctor` says of each check, as one line that starts with its verdict."""
    result = home.run("doctor", "--json", EARMARK_ASR_MODEL="tiny", **settings)
    checks = json.loads(result.stdout)["checks"]
    assert result.returncode == any(check["verdict"] == "failed" for check in checks)
    return {check["name"]: " ".join(filter(None, list(check.values())[1:])) for check in checks}


def test_setup_goes_from_nothing_to_passing_every_check(home, room, scratch):
    systemctl = home.fake_program("systemctl")
    (scratch / ".cursor").mkdir()
    room.add_microphone("spare")
    before = verdicts(home)
    assert re.match("failed .* not permitted unmute it", before["microphone"])
    assert "run `earmark enroll`" in before["voice"] and "earmark mcp install" in before["assistant"]

    talk = scratch / "talk.raw"
    talk.write_bytes((SPEECH / "enrolment.wav").read_bytes()[44:] * 5)
    speaker = [
        "paplay",
        "--server",
        room.address,
        "--device=room",
        "--raw",
        "--rate=16000",
        "--channels=1",
        talk,
    ]
    choice = 1 + ["room_microphone" in row for row in home.ok("devices").splitlines()].index(True)
    with subprocess.Popen(speaker, env=room.environment) as talking:
        answers = f"EN\n{choice}\ny\ny\ny\ny\n14\nhttp://127.0.0.1:1/v1\nsmall\nAna\nSiobhan，王工\n\n{scratch}/vault\n"
        printed = home.ok("setup", stdin=answers)
        after = verdicts(home)
        talking.terminate()
    assert "That would be marked Me." in printed
    assert '\nlanguage = "en"\n' in (home.path / "config.toml").read_text()
    assert '\ndevice = "room_microphone"\n' in (home.path / "config.toml").read_text()
    assert "other people's voices" in printed
    assert '\nvocabulary = ["Ana", "Siobhan", "王工"]\n' in (home.path / "config.toml").read_text()
    assert after["notes in"].endswith("/vault")
    assert "\nkeep_audio_days = 14\n" in (home.path / "config.toml").read_text()
    assert "leave Earmark's process" in printed
    assert '\nsummary_url = "http://127.0.0.1:1/v1"\n' in (home.path / "config.toml").read_text()
    assert systemctl()[-1] == "--user enable --now earmark.service"
    assert all(after[name].startswith("ok") for name in ("microphone", "voice", "models", "assistant")), after
    assert re.search(r"whisper tiny takes \d\.\d\d s", after["speed"])


@pytest.mark.parametrize(
    ("answer", "missing"),
    [("en de", "Parakeet"), ("zh", "whisper small"), ("zh，en", "Parakeet, whisper small")],
)
def test_setup_fetches_only_what_the_languages_need_and_says_how_much(home, scratch, answer, missing):
    folder = models_without(scratch, "ggml-small-q8_0.bin")
    (folder / PARAKEET).unlink()
    printed = home.run(
        "setup", stdin=f"{answer}\nn\n", EARMARK_MODELS=str(folder), EARMARK_ASR_MODEL=""
    ).stdout
    assert f"Missing: {missing}. The download is about" in printed


def test_setup_asks_before_it_uses_a_cloud_model_behind_a_local_address(home):
    answers = "en\nn\nn\ny\ngpt-oss:120b-cloud\nn\n"
    printed = home.run("setup", stdin=answers, EARMARK_ASR_MODEL="tiny").stdout
    assert "is a cloud model, so they leave this computer" in printed
    assert "\nsummary_url" not in (home.path / "config.toml").read_text()


def test_doctor_names_what_is_missing_and_its_remedy(home, scratch):
    found = verdicts(home, EARMARK_MODELS=str(models_without(scratch, "ggml-tiny-q8_0.bin")))
    assert re.match("failed whisper tiny is missing.*earmark models fetch", found["models"])
    assert "earmark devices" in found["microphone"] and "earmark run" in found["daemon"]
    (home.path / "config.toml").write_text("gap_second = 60\n")
    assert "did you mean gap_seconds?" in verdicts(home)["settings"]
    assert "still to fix: microphone" in home.fails(1, "setup", EARMARK_HOME=str(scratch / "new"))


def test_every_setting_in_the_commented_file_is_valid_and_in_the_manual(home):
    home.ok("service", "install", "--no-start")
    file = home.path / "config.toml"
    keys = re.findall(r"^# (\w+) = ", file.read_text(), re.MULTILINE)
    assert len(keys) > 25 and all(f"`{key}`" in (ROOT / "docs/commands.md").read_text() for key in keys)
    file.write_text(
        re.sub(r"^# (?!onnxruntime|voiceprint_model)(\w+ = )", r"\1", file.read_text(), flags=re.MULTILINE)
    )
    home.ok("models")


def test_models_are_listed_and_removed(home, scratch):
    home.environment["EARMARK_MODELS"] = str(models_without(scratch, None))

    def tiny():
        return next(model for model in home.json("models")["models"] if model["name"] == "tiny")

    assert tiny()["bytes"] > 10**7 and not tiny()["needed"]
    assert home.ok("models", "remove", "tiny") == "Removed whisper tiny.\n" and tiny()["bytes"] is None
    assert "the models are runtime, vad" in home.fails(2, "models", "remove", "../home")


def test_an_assistants_settings_keep_all_but_earmarks_entry(home, scratch):
    file = scratch / ".config/Claude/claude_desktop_config.json"
    file.parent.mkdir(parents=True)
    theirs = '{\n  // mine\n  "scale": 1.10,\n  "mcpServers": {\n    "other": {"command": "x"},\n'
    file.write_text(theirs + '    "earmark": {"command": "gone", "env": {"A": "1"}}\n  }\n}\n')
    file.chmod(0o640)
    home.ok("mcp", "install", "claude-desktop", "--tools", "all")
    assert file.read_text().startswith(theirs) and stat.S_IMODE(file.stat().st_mode) == 0o640
    entry = json.loads(file.read_text().replace("// mine", ""))["mcpServers"]["earmark"]
    assert entry == {
        "command": PROGRAM,
        "env": {"A": "1"},
        "args": ["mcp", "--home", str(home.path), "--tools", "all"],
    }

    for broken in ('{"mcpServers": [1]}', "[]", '{"a": '):
        file.write_text(broken)
        assert (
            '"mcpServers"' in home.fails(1, "mcp", "install", "claude-desktop") and file.read_text() == broken
        )
    snippet = home.ok("mcp", "install", "cursor", "--print")
    assert not (scratch / ".cursor").exists()
    home.ok("mcp", "install", "cursor")
    assert json.loads((scratch / ".cursor/mcp.json").read_text()) == json.loads(snippet)

    claude = home.fake_program("claude")
    home.ok("mcp", "install", "claude-code")
    assert claude() == [f"mcp add --scope user earmark -- {PROGRAM} mcp --home {home.path}"]


def test_a_service_quotes_its_paths(home, scratch):
    systemctl, odd = home.fake_program("systemctl"), f'{scratch}/50% "a" $b <c>'
    home.ok("service", "install", EARMARK_HOME=odd)
    unit = scratch / ".config/systemd/user/earmark.service"
    assert rf'ExecStart="{PROGRAM}" "run" "--home" "{scratch}/50%% \"a\" $$b <c>"' in unit.read_text()
    agent = plistlib.loads(home.ok("service", "install", "--print", "launchd", EARMARK_HOME=odd).encode())
    assert agent["ProgramArguments"] == [PROGRAM, "run", "--home", odd]
    home.ok("service", "uninstall")
    assert not unit.exists() and systemctl()[-1] == "--user disable --now earmark.service"


def test_a_second_install_restarts_the_service_with_this_shells_mirror_and_proxy(home, scratch):
    systemctl = home.fake_program("systemctl")
    home.ok("service", "install")
    network = {"HF_ENDPOINT": "http://127.0.0.1:1", "https_proxy": "http://kim:5%25@127.0.0.1:2"}
    assert "is restarting" in home.ok("service", "install", **network)
    assert systemctl()[-1] == "--user restart earmark.service"
    unit = scratch / ".config/systemd/user/earmark.service"
    assert 'Environment="https_proxy=http://kim:5%%25@127.0.0.1:2"' in unit.read_text()
    assert stat.S_IMODE(unit.stat().st_mode) == 0o600
    agent = plistlib.loads(home.ok("service", "install", "--print", "launchd", **network).encode())
    assert network.items() <= agent["EnvironmentVariables"].items()


def test_a_macos_build_is_linked_with_its_reasons_for_listening(scratch):
    crate = ROOT / "crates/earmark"
    subprocess.run(["rustc", "--edition=2024", crate / "build.rs", "-o", scratch / "build"], check=True)

    def linker_arguments(system):
        environment = {"CARGO_CFG_TARGET_OS": system, "CARGO_MANIFEST_DIR": str(crate)}
        printed = subprocess.check_output(scratch / "build", env=environment, text=True)
        return re.findall(r"link-arg-bins=-Xlinker\n.*link-arg-bins=(.*)", printed)

    *section, file = linker_arguments("macos")
    assert section == ["-sectcreate", "__TEXT", "__info_plist"] and linker_arguments("linux") == []
    texts = plistlib.loads(Path(file).read_bytes())
    assert texts["NSMicrophoneUsageDescription"] and texts["NSAudioCaptureUsageDescription"]


def test_assistants_are_listed_from_where_they_keep_their_settings(home, scratch):
    (scratch / "claude").mkdir()
    (scratch / "claude/.claude.json").write_text('{"mcpServers": {"earmark": {"command": "earmark"}}}')
    listed = home.ok("mcp", "install", CLAUDE_CONFIG_DIR=str(scratch / "claude"))
    assert re.search("claude-code +Claude Code +connected", listed) and re.search(
        "cursor .* not found", listed
    )
    assert "quit it first" in home.ok("mcp", "install", "claude-desktop")


def test_without_a_microphone_nothing_offers_one(home):
    home.alsa_settings.write_text(
        "pcm.null { type null\n hint.description Discard }\n"
        "pcm.pulse { type pulse\n hint.description Discard }\n"
    )
    assert home.ok("devices") == "No microphone was found.\n"
    printed = home.run("setup").stdout
    assert "no microphone was found" in printed and "Record for" not in printed and "Discard" not in printed
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    assert verdicts(home)["daemon"].startswith("warning it is running, but without a microphone")


def on_a_terminal(home, *arguments):
    screen, terminal = pty.openpty()
    subprocess.run(["earmark", *arguments], env=home.environment, stdout=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        return re.sub("\x1b\\[\\d+m", "", shown.read(1 << 16).decode())


def test_a_terminal_gets_text_for_people_that_speech_cannot_steer(home):
    home.ok("import", RECORDS)
    home.import_records(
        {"id": "m", "started_at": "2026-03-01", "lines": [{"text": "Me: a < b \x1b]0;title\x07"}]}
    )
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    assert "<memory" in home.ok("transcript", "m")
    assert "1 00:00:00        │ Me: a < b  ]0;title" in on_a_terminal(home, "transcript", "m")
    for arguments in (["list"], ["search", "Friday"], ["query"], ["recall", "Friday"]):
        shown = on_a_terminal(home, *arguments)
        assert "m7k2qd9" in shown and "</" not in shown and "\x1b" not in shown


def test_watch_prints_lines_as_they_come(home, scratch):
    home.start("--replay", SPEECH / "conversation.wav", EARMARK_ASR_MODEL="tiny")
    screen = scratch / "screen"
    with (
        screen.open("w") as output,
        subprocess.Popen(["earmark", "watch"], env=home.environment, stdout=output) as watch,
    ):
        eventually(lambda: re.search(r"2 \d\d:\d\d:\d\d +│ .*Friday", screen.read_text()))
        home.ok("end")
        eventually(lambda: "Finished m" in screen.read_text())
        watch.terminate()
    assert watch.returncode == 0


def test_every_command_has_an_example_and_completions(home):
    commands = re.findall(r"^  ([a-z]+)  ", home.ok("--help").split("Options:")[0], re.MULTILINE)
    bash, zsh, fish = (home.ok("completions", shell) for shell in ("bash", "zsh", "fish"))
    assert len(commands) > 30
    for command in set(commands) - {"help"}:
        assert f"Examples:\n  earmark {command}" in home.ok(command, "--help")
        assert f"earmark,{command})" in bash and f"({command})" in zsh and f'-a "{command}"' in fish
    subprocess.run(["bash", "-n"], input=bash, text=True, check=True)


def test_setup_learns_a_voice_from_a_file_and_ends_with_a_first_line(home, room, scratch):
    samples, rate = soundfile.read(SPEECH / "conversation.wav")
    soundfile.write(scratch / "long.wav", np.tile(samples, 10), rate)
    home.environment["EARMARK_ASR_MODEL"] = "tiny"
    home.start()
    answers = {"of you alone": f"'{SPEECH / 'enrolment.wav'}'", "a first line now": "y"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    printed = ""
    with (
        room.play(scratch / "long.wav") as talking,
        subprocess.Popen(["earmark", "setup"], env=home.environment, bufsize=0, **pipes) as setup,
    ):
        while more := setup.stdout.read(4096).decode():
            printed += more
            # A question is the only row without a line break.
            if printed.endswith((": ", "] ")):
                question = printed.splitlines()[-1]
                answer = next((text for words, text in answers.items() if words in question), "")
                setup.stdin.write(f"{answer}\n".encode())
        talking.terminate()
    assert "Earmark heard" in printed and home.json("status")["enrolled"], printed
