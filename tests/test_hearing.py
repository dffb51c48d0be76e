"""The least that the real models must get right. Speed is measured in scripts/bench, not here."""

import json
import re
import shutil
from datetime import datetime

import numpy as np
import opencc
import pytest
import soundfile

from bench import corpus, files, live, scoring
from support import MODELS, PARAKEET, ROOT, SPEAKERS, SPEECH, eventually, models_without, turns

BOTH_MODELS = pytest.mark.parametrize("model", ["parakeet", "small"])


def texts(home, file, **settings):
    home.ok("import", file, **settings)
    return [line["text"] for line in home.lines()]


def turn_of(recording, index):
    turn = recording.turns[index]
    return corpus.read(recording.audio)[round(turn.start * corpus.RATE) : round(turn.end * corpus.RATE)]


def joined(scratch, *parts):
    """A WAV file of the parts, each after a second of silence."""
    pause = np.zeros(corpus.RATE, dtype=np.float32)
    return corpus.write_wav(
        np.concatenate([each for part in parts for each in (pause, part)]), scratch / "joined.wav"
    )


@pytest.mark.parametrize("engine", ["onnxruntime", "whisper.cpp"])
def test_both_engines_hear_the_conversation(home, engine):
    heard = texts(home, SPEECH / "conversation.wav", EARMARK_ASR_ENGINE=engine, EARMARK_ASR_MODEL="base")
    assert len(heard) == 5 and heard[0] == "Shall we fix the date for the launch?"
    assert "the draft of the payment plan on Friday" in heard[1]


@BOTH_MODELS
def test_a_short_answer_survives(home, model):
    assert re.fullmatch(r"Yes\W?", *texts(home, SPEECH / "yes.wav", EARMARK_ASR_MODEL=model))


def test_whisper_listens_until_parakeet_is_there(home, scratch):
    folder = models_without(scratch, PARAKEET)
    status = home.start("--no-mic", EARMARK_MODELS=str(folder))
    assert "whisper hears all speech" in " ".join(status["problems"])
    assert "payment plan" in " ".join(texts(home, SPEECH / "conversation.wav"))
    (folder / PARAKEET).symlink_to(MODELS / PARAKEET)
    eventually(lambda: home.json("status")["problems"] == [])


@pytest.mark.parametrize("model", ["parakeet", "base", "small"])
@pytest.mark.parametrize(
    ("name", "phrase", "times", "later_word"),
    [
        ("said-four-times-a.flac", "close the door", 4, "sleeping"),
        ("said-three-times-a.opus", "want to go there", 3, "brother"),
    ],
)
def test_a_phrase_that_is_really_repeated_is_no_loop(
    home, corpus_folder, model, name, phrase, times, later_word
):
    heard = " ".join(texts(home, corpus_folder.parent / "imports/more" / name, EARMARK_ASR_MODEL=model))
    assert heard.count(phrase) >= times - 1 and later_word in heard


def test_chinese_inside_english_talk_is_not_written_as_english(home, scratch, recordings):
    english = [turn_of(recordings["en-clean-1"], index) for index in range(4)]
    short, long = turn_of(recordings["zh"], 1)[:20_000], turn_of(recordings["zh"], 2)
    heard = texts(home, joined(scratch, *english[:2], short, english[2], long, english[3]))
    assert "".join("z" if re.search("[一-鿿]", text) else "e" for text in heard).strip("e").startswith("ze")
    assert sum(bool(re.search("[一-鿿]", text)) for text in heard) == 2


@BOTH_MODELS
def test_the_vocabulary_spells_names(home, scratch, model):
    home.environment["EARMARK_ASR_MODEL"] = model
    assert "Shivaun" not in texts(home, SPEECH / "names.wav")[0]
    again = joined(scratch, corpus.read(SPEECH / "names.wav"))
    assert "Shivaun" in " ".join(texts(home, again, EARMARK_VOCABULARY="Shivaun, Kubernetes"))


def test_a_speaker_model_can_be_named_by_path(home, scratch):
    shutil.copy(MODELS / "campplus_cn_en_common.pt", scratch)
    home.environment["EARMARK_VOICEPRINT_MODEL"] = shutil.copy(ROOT / "models/campplus.onnx", scratch)
    home.ok("enroll", SPEECH / "enrolment.wav")
    home.ok("import", SPEECH / "conversation.wav", EARMARK_ASR_MODEL="tiny")
    assert turns(line["speaker"] for line in home.lines()) == SPEAKERS


def test_real_speech_replayed_live_is_heard_and_marked(recordings):
    recording = recordings["en-clean-1"]
    lines = live.listen(recording, "auto").lines
    me, others, coverage = (ratio.value for ratio in scoring.marks(recording, lines))
    assert scoring.errors(recording, [line.text for line in lines]).value <= 0.06
    assert min(me, others) >= 0.99 and coverage >= 0.85


@pytest.mark.parametrize(
    ("name", "errors", "precision", "coverage"),
    [
        ("en-room-1", 0.045, 0.98, 0.75),
        ("meeting-1", None, 0.95, 0.55),
        ("meeting-words", 0.25, None, None),
        ("interview-1", 0.06, 0.95, 0.85),
    ],
)
def test_rooms_and_meetings(recordings, name, errors, precision, coverage):
    lines, run = files.import_recording(recordings[name])
    if errors:
        assert scoring.errors(recordings[name], run.texts).value <= errors
    if precision:
        me, others, covered = scoring.marks(recordings[name], lines)
        assert (me + others).value >= precision and covered.value >= coverage


def test_nobody_is_me_when_the_user_is_absent(recordings, monkeypatch):
    monkeypatch.setenv("EARMARK_ASR_MODEL", "tiny")
    speakers = [line.speaker for line in files.import_recording(recordings["en-absent"])[0]]
    assert "me" not in speakers and speakers.count("others") >= 15


@BOTH_MODELS
@pytest.mark.parametrize("name", ["no-speech-music", "no-speech-noise", "no-speech-places"])
def test_noise_and_music_give_no_lines(recordings, name, model):
    assert files.import_recording(recordings[name], EARMARK_ASR_MODEL=model)[0] == []


def test_chinese_and_english_alternate_untranslated_in_one_script_with_punctuation(recordings):
    _, run = files.import_recording(recordings["zh-en"])
    assert scoring.errors(recordings["zh-en"], run.texts).value <= 0.17
    chinese = [text for text in run.texts if re.search("[一-鿿]", text)]
    assert len(chinese) >= 11 and len(run.texts) - len(chinese) >= 10
    assert all(text == opencc.OpenCC("t2s").convert(text) and text[-1] in "。？！，》" for text in chinese)


def test_a_language_setting_never_makes_it_translate(home, scratch, recordings):
    speech = joined(scratch, turn_of(recordings["zh-en"], 1))
    assert texts(home, speech, EARMARK_LANGUAGE="en") == ["随着我国人口结构趋势性变化。"]


def test_traditional_script_is_a_setting(home, scratch, recordings):
    speech = joined(scratch, turn_of(recordings["zh-en"], 1))
    assert texts(home, speech, EARMARK_CHINESE_SCRIPT="traditional") == ["隨著我國人口結構趨勢性變化。"]


def test_two_voices_at_once_are_not_marked(home, scratch, recordings):
    recording = recordings["en-clean-1"]
    home.ok("enroll", recording.enrolment)
    # The other speaker pauses after these 5.5 s, and the user would then be heard alone.
    mine, theirs = turn_of(recording, 2)[:88_000], turn_of(recording, 1)[:88_000]
    both = (mine + theirs * mine.std() / theirs.std()) / 2
    alone = [turn_of(recording, 8), turn_of(recording, 6)]
    home.ok("import", joined(scratch, *alone, both), "--at", "0", EARMARK_ASR_MODEL="base")
    # This is in the second of silence before the overlap.
    boundary = sum(len(turn) / corpus.RATE + 1 for turn in alone) + 0.5
    began = datetime.fromisoformat(json.loads(home.ok("export"))["started_at"]).timestamp()
    marks = [(began + line["start"] > boundary, line["speaker"]) for line in home.lines()]
    assert {speaker for overlaps, speaker in marks if overlaps} == {None}
    assert {speaker for overlaps, speaker in marks if not overlaps} == {"me", "others"}


def test_a_quiet_audio_file_is_heard(home, scratch, corpus_folder):
    audio, rate = soundfile.read(corpus_folder / "formats/speech/quiet.flac")
    soundfile.write(scratch / "quiet.wav", audio, rate)
    assert "welcome his gospel" in " ".join(texts(home, scratch / "quiet.wav")).lower()


def test_a_recording_that_is_turned_down_by_40_db_gives_nearly_the_same_lines(home, scratch, recordings):
    recording = recordings["worn-home-2"]
    home.ok("import", corpus.write_wav(corpus.read(recording.audio) / 100, scratch / "quiet.wav"))
    assert scoring.errors(recording, [line["text"] for line in home.lines()]).value <= 0.06


def test_one_word_replies_each_get_their_own_line(recordings):
    recording = recordings["short-replies"]
    lines, run = files.import_recording(recording)
    me, others, coverage = scoring.marks(recording, lines)
    assert scoring.errors(recording, run.texts).value <= 0.1
    assert scoring.turns_with_a_line(recording, lines).value >= 0.9
    assert (me + others).value >= 0.97 and coverage.value >= 0.6


def test_a_childs_accent_is_not_written_as_another_language(recordings):
    _, run = files.import_recording(recordings["family"])
    assert all(text.isascii() for text in run.texts), run.texts


def test_a_stranger_with_a_like_voice_is_not_me_and_the_user_is(home, scratch, corpus_folder):
    def speech_of(speaker, numbers):
        return joined(
            scratch, *(corpus.read(corpus_folder / f"voices-alike/{speaker}-{n}.flac") for n in numbers)
        )

    home.ok("enroll", speech_of("2170", range(5)))
    home.ok("import", speech_of("2282", range(5, 10)), "--at", "2026-03-01", EARMARK_ASR_MODEL="tiny")
    assert len(home.lines()) >= 4 and all(line["speaker"] != "me" for line in home.lines())
    home.ok("import", speech_of("2170", range(5, 10)), "--at", "2026-03-02", EARMARK_ASR_MODEL="tiny")
    assert sum(line["speaker"] == "me" for line in home.lines()) >= 4


def test_english_with_an_accent_stays_english(home, recordings):
    heard = " ".join(texts(home, recordings["alike-absent"].audio, EARMARK_ASR_MODEL="base"))
    assert not re.search("[一-鿿。，？]", heard)
    assert scoring.errors(recordings["alike-absent"], [heard]).value <= 0.3


def test_a_language_that_the_model_lacks_is_not_ignored_in_silence(home):
    status = home.start("--no-mic", EARMARK_ASR_MODEL="tiny", EARMARK_LANGUAGE="yue")
    assert 'no language "yue"' in " ".join(status["problems"])


def test_it_works_without_the_segmentation_model_and_says_so(home, scratch):
    home.environment["EARMARK_MODELS"] = str(models_without(scratch, "pyannote-segmentation-3.0.onnx"))
    home.ok("enroll", SPEECH / "enrolment.wav")
    result = home.run("import", SPEECH / "conversation.wav", EARMARK_ASR_MODEL="tiny")
    assert "changes of speaker may be missed" in result.stdout + result.stderr
    assert turns(line["speaker"] for line in home.lines()) == SPEAKERS


def test_status_says_when_the_input_is_too_quiet(home, scratch):
    quiet = corpus.write_wav(corpus.read(SPEECH / "conversation.wav") / 300, scratch / "quiet.wav")
    home.start("--replay", quiet, EARMARK_ASR_MODEL="tiny")
    eventually(lambda: "too quiet to trust" in home.ok("status"))
