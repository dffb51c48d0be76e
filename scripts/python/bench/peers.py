"""faster-whisper and whisper.cpp: greedy, at Earmark's default size and thread count."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.corpus import Audio

ROOT = Path(__file__).parents[3]
SIZE = "small"
# The second of these says how many mel bins a model takes.
SIDE_FILES = ("tokenizer.json", "preprocessor_config.json")
THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Run:
    """Loading the model is not counted."""

    texts: list[str]
    wall_seconds: float
    cpu_seconds: float


class Peer(Protocol):
    name: str

    def transcribe(self, audio: Audio, language: str | None) -> Run:
        """With a language, `audio` is one utterance. Without, it is a whole recording."""


def _run(*command: str | Path) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


class FasterWhisper:
    name = "faster-whisper"

    def __init__(self, work: Path, size: str = SIZE) -> None:
        # faster-whisper loads ONNX Runtime, which would otherwise report to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # Imported late, so that the rest of this package works without it.
        from faster_whisper import WhisperModel

        # Converted here from the weights that Earmark's own file comes from.
        model = work / f"faster-whisper-{size}"
        if not (model / "model.bin").exists():
            _run(sys.executable, "-m", "pip", "install", "--quiet", "torch", "transformers")
            converter = Path(sys.executable).with_name("ct2-transformers-converter")
            source = ["--model", f"openai/whisper-{size}", "--copy_files", *SIDE_FILES]
            _run(converter, *source, "--quantization", "int8", "--force", "--output_dir", model)
        self._model = WhisperModel(str(model), device="cpu", compute_type="int8", cpu_threads=THREADS)

    def transcribe(self, audio: Audio, language: str | None) -> Run:
        wall, cpu = time.perf_counter(), time.process_time()
        segments, _ = self._model.transcribe(audio, language=language, beam_size=1, vad_filter=not language)
        texts = [segment.text for segment in segments]
        return Run(texts, time.perf_counter() - wall, time.process_time() - cpu)


class WhisperCpp:
    """The copy that whisper-rs carries, with its default build options and its own transcription loop."""

    name = "whisper.cpp"

    def __init__(self, work: Path, models: Path) -> None:
        packages = json.loads(
            _run("cargo", "metadata", "--format-version=1", "--manifest-path", ROOT / "Cargo.toml")
        )["packages"]
        crate = next(
            Path(each["manifest_path"]).parent for each in packages if each["name"] == "whisper-rs-sys"
        )
        build = work / "whisper-cpp"
        _run("cmake", "-S", Path(__file__).with_name("whisper_cpp"), "-B", build, f"-DCRATE={crate}")
        _run("cmake", "--build", build, "--parallel", str(THREADS))
        self._command = [str(build / "transcribe"), str(models / f"ggml-{SIZE}-q8_0.bin"), str(THREADS)]

    def transcribe(self, audio: Audio, language: str | None) -> Run:
        command = [*self._command, language or "auto"]
        output = subprocess.run(command, input=audio.tobytes(), capture_output=True, check=True).stdout
        times, *texts = output.decode(errors="ignore").splitlines()
        return Run(texts, *map(float, times.split()))
