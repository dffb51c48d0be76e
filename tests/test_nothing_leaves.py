"""Earmark with the real runtime, in a network that has only loopback, with its system calls traced."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import MODELS, SPEECH

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs network namespaces and strace")

# The first import loads the runtime in its own process. The rest runs in the daemon.
DAY_OF_USE = """
set -e
earmark import "$1/names.wav"
earmark run --replay "$1/conversation.wav" &
trap 'kill $!; wait' EXIT
until earmark context 2>/dev/null | grep -qi tomorrow; do kill -0 $!; sleep 1; done
earmark end
earmark import "$1/enrolment.wav"
earmark search 'the payment plan'
"""
# The programs that a system may have between a process and its name servers.
RESOLVERS = re.compile(r"/etc/(resolv\.conf|hosts)|systemd\.Resolve|avahi-daemon")
CHANGING_CALLS = re.compile(
    r"(creat|mkdir|mknod|rename|link|symlink|unlink|rmdir|truncate|chmod|bind)(at2?)?\("
)
OPENS_TO_WRITE = re.compile(r"open(at2?)?\(.*O_(WRONLY|RDWR|CREAT|TMPFILE)")


def trace_a_day_of_use(scratch, variables):
    """Returns what was printed, and each call about a file or the network."""
    # Nothing is inherited, because a variable such as CI also quiets the runtime, and would hide a fault.
    environment = {
        "HOME": str(scratch / "user"),
        "EARMARK_HOME": str(scratch / "home"),
        "EARMARK_MODELS": str(MODELS),
        "EARMARK_ASR_MODEL": "base",
        **variables,
    }
    (scratch / "user").mkdir()
    isolated = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with_loopback = ["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"]
    traced = ["strace", "--follow-forks", "--seccomp-bpf", "--decode-fds=path", "--trace=%file,%network"]
    traced += ["--output", scratch / "trace"]
    clean = ["env", "-i", f"PATH={os.environ['PATH']}", *(f"{k}={v}" for k, v in environment.items())]
    command = [*isolated, *with_loopback, *traced, *clean, "sh", "-c", DAY_OF_USE, "sh", SPEECH]
    result = subprocess.run(
        command, cwd=scratch / "user", capture_output=True, text=True, timeout=600, check=False
    )
    assert result.returncode == 0, result.stderr
    calls = [row.split(maxsplit=1)[1] for row in (scratch / "trace").read_text().splitlines()]
    return result.stdout, calls


def changed_paths(call):
    """The paths that a call writes, makes or removes. One that is relative to a folder is joined to it."""
    if not CHANGING_CALLS.match(call) and not OPENS_TO_WRITE.match(call):
        return []
    return [Path(folder, name) for folder, name in re.findall(r'(?:<([^<>]*)>, )?"([^"]*)"', call)]


@pytest.mark.parametrize("variables", [{}, {"ORT_DISABLE_TELEMETRY": "0"}], ids=["unset", "turned on"])
def test_listening_importing_and_searching_reach_no_network_and_write_only_in_the_home(scratch, variables):
    printed, calls = trace_a_day_of_use(scratch, variables)
    assert "payment plan" in printed
    assert len([call for call in calls if re.match(r"openat\(.*libonnxruntime", call)]) >= 2

    # Earmark needs no internet socket here, so one on loopback could only be for a name server or a proxy.
    network = [call for call in calls if "AF_INET" in call or RESOLVERS.search(call)]
    changed = {path for call in calls for path in changed_paths(call)}
    assert scratch / "home/earmark.db" in changed
    outside = {path for path in changed if not path.is_relative_to(scratch / "home")} - {Path("/dev/null")}
    assert {"network": network, "files": outside} == {"network": [], "files": set()}
    assert list((scratch / "user").iterdir()) == []
