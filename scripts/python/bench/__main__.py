"""The benchmark's command line."""

import argparse
import os
from pathlib import Path

from bench import (
    calls,
    corpus,
    files,
    ignoring,
    kills,
    life,
    live,
    people,
    privacy,
    questions,
    scale,
    search,
    second_pass,
    simulation,
    soak,
    voices,
)
from bench.peers import ROOT, FasterWhisper, Peer, WhisperCpp

PARTS = (
    "files",
    "voices",
    "calls",
    "people",
    "ignoring",
    "second-pass",
    "live",
    "live-errors",
    "quiet",
    "soak",
    "search",
    "life",
    "scale",
    "privacy",
    "kills",
    "simulation",
)
PEERS = (FasterWhisper.name, WhisperCpp.name)
LIVE_GROUPS = ("en-clean", "worn-home", "worn-cafe")
WORK = ROOT / "target/bench"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures Earmark beside its peers.")
    parser.add_argument("corpus", type=Path, help="a folder with recordings/ and search/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--recordings", nargs="+", default=[""], metavar="PREFIX", help="only these")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS, help="only these")
    parser.add_argument("--no-peers", action="store_true", help="measure Earmark alone")
    parser.add_argument("--lines", nargs="+", type=int, default=[10**6, 10**7], help="for the scale part")
    parser.add_argument("--readings", type=Path, metavar="FOLDER", help="exports of the life sets, once read")
    options = parser.parse_args()

    recordings = [
        each for each in corpus.load(options.corpus) if each.name.startswith(tuple(options.recordings))
    ]
    if not recordings:
        parser.error(f"{options.corpus}/recordings has no such recording")
    peers: list[Peer] = []
    if not options.no_peers and {"files", "live"} & set(options.parts):
        if FasterWhisper.name in options.peers:
            peers.append(FasterWhisper(WORK))
        if WhisperCpp.name in options.peers:
            peers.append(WhisperCpp(WORK, Path(os.environ["EARMARK_MODELS"])))

    if "files" in options.parts:
        files.measure(recordings, peers)
    if "voices" in options.parts:
        voices.measure(options.corpus)
    if "calls" in options.parts:
        calls.measure(options.corpus)
    if "people" in options.parts:
        people.measure(options.corpus)
    if "ignoring" in options.parts:
        ignoring.measure(recordings)
    if "second-pass" in options.parts:
        second_pass.measure(recordings, WORK, with_peer=not options.no_peers)
    conversations = [each for each in recordings if each.text and any(turn.me for turn in each.turns)]
    if {"live", "scale"} & set(options.parts) and not conversations:
        parser.error("live and scale need a recording with words, in which the enrolled person speaks")
    if "live" in options.parts:
        first_of_group = {each.group: each for each in reversed(conversations)}
        chosen = [first_of_group[group] for group in LIVE_GROUPS if group in first_of_group]
        for recording in chosen or conversations[:1]:
            live.measure(recording, peers)
    if "live-errors" in options.parts:
        live.measure_errors([each for each in recordings if each.text])
    if "quiet" in options.parts:
        live.measure_quiet()
    if "soak" in options.parts:
        soak.measure(recordings)
    question_sets = questions.load(options.corpus / "search")
    if "search" in options.parts:
        search.measure(question_sets + questions.load(questions.EVERYDAY))
    if "life" in options.parts:
        life.measure(options.corpus / "life", options.readings)
    if "scale" in options.parts:
        scale.measure(question_sets, conversations[0], options.lines)
    if "privacy" in options.parts:
        privacy.measure(question_sets)
    if "kills" in options.parts:
        kills.measure(100)
    if "simulation" in options.parts:
        simulation.measure(10_000)


main()
