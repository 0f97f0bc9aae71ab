"""The service answers as the commands do."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
import soxr

from accentlab import Model
from accentlab.audio.decoding import RATE
from accentlab.cli.main import main


def recorded(samples, container, codec, rate, **options):
    """As a recorder writes it: to a stream, so with no length in its header."""
    file = io.BytesIO()
    with av.open(SimpleNamespace(write=file.write), "w", container, options) as output:
        stream = output.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE, rate)[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.fixture(scope="module")
def expected(scorer, speech):
    return scorer.score(speech.content, speech.text)


def test_score_gives_what_the_command_prints(service, speech, capsys, monkeypatch):
    fields = {"text": speech.text, "pronunciations": '{"meet": "SH IY T"}', "strictness": "0.9"}
    answer = service.post("score", files={"audio": ("clip.wav", speech.content)}, data=fields)
    monkeypatch.chdir(speech.path.parent)
    main(["score", "clip.wav", "--json", "--text", speech.text, "--pronounce", "meet=SH IY T", "--strictness", "0.9"])
    assert answer.text + "\n" == capsys.readouterr().out
    assert answer.headers["cache-control"] == "no-store" and answer.headers["x-accel-buffering"] == "no"


def test_without_a_text_the_speech_is_transcribed(service, speech):
    found = service.post("score", files={"audio": speech.content}).json()
    assert found["transcribed"] and "meet me near" in found["text"].lower()


@pytest.mark.parametrize(
    ("container", "codec", "rate", "options"),
    [
        pytest.param("webm", "libopus", 48000, {"live": "1"}, id="Chrome"),
        pytest.param("ogg", "libopus", 48000, {}, id="Firefox"),
        pytest.param("mp4", "aac", 44100, {"movflags": "frag_keyframe+empty_moov"}, id="Safari"),
    ],
)
def test_what_browsers_record_scores_as_the_wav_does(service, speech, expected, container, codec, rate, options):
    content = recorded(speech.samples, container, codec, rate, **options)
    found = service.post("score", files={"audio": ("blob", content)}, data={"text": speech.text}).json()
    assert found["completeness"] == 10 and found["total"] == pytest.approx(expected["total"], abs=0.5)


def test_clients_that_come_together_each_get_their_own_scores(service, scorer, speech, expected):
    texts = [speech.text, "Please meet me."] * 3
    with ThreadPoolExecutor(len(texts)) as clients:
        answers = clients.map(lambda t: service.post("score", files={"audio": speech.content}, data={"text": t}), texts)
    alone = [{"path": "upload", **found} for found in (expected, scorer.score(speech.content, texts[1]))]
    assert [answer.json() for answer in answers] == alone * 3


def test_silence_is_an_answer_and_no_fault(service):
    soundfile.write(file := io.BytesIO(), np.zeros(RATE), RATE, format="WAV")
    files = {"audio": ("a.wav", file.getvalue())}
    assert service.post("score", files=files).json() == {"path": "a.wav", "text": None, "error": "no speech"}
    assert service.post("predict", files=files).json()["prediction"] == "no speech"


@pytest.mark.parametrize("name", ["learner_ridge_classes.model", "learner_ridge_numbers.model"])
def test_predict_gives_the_row_that_the_command_prints(start, models, name, speech, capsys, monkeypatch):
    found = start(model=Model.load(models / name)).post("predict", files={"audio": ("clip.wav", speech.content)}).json()
    monkeypatch.chdir(speech.path.parent)
    main(["predict", "clip.wav", "--model", str(models / name)])
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert list(found) == list(row)
    assert all(str(found[key]) == row[key] for key in row.keys() - {"unfamiliar"})


def test_without_a_model_predict_says_how_to_get_one(start, speech):
    client = start()
    answer = client.post("predict", files={"audio": speech.content})
    assert answer.status_code == 404 and "--model" in answer.json()["detail"]
    assert set(client.get("openapi.json").json()["paths"]) == {"/", "/health", "/score"}


def test_no_path_or_address_in_a_request_is_opened(start, stand_in, speech):
    client = start()
    lists = [f"ffconcat version 1.0\nfile '{speech.path}'\n", f"path,text\n{speech.path},hi\n", str(speech.path)]
    lists.append(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:3,\n{speech.path}\n#EXT-X-ENDLIST\n")
    answers = [client.post("score", files={"audio": (str(speech.path), text.encode())}) for text in ["", *lists]]
    answers += [
        client.post("score", files={"audio": (None, name)}) for name in (str(speech.path), str(client.base_url))
    ]
    assert [answer.status_code for answer in answers] == [422] * 7 and stand_in.texts == []


def test_a_fault_in_the_scorer_logs_its_place_and_not_the_text(start, stand_in, speech, caplog):
    def fail(clip, **_):
        raise KeyError(clip.text)

    client, stand_in.score = start(), fail
    answer = client.post("score", files={"audio": speech.content}, data={"text": speech.text})
    assert answer.status_code == 500 and "KeyError" in caplog.text
    assert "bookcase" not in caplog.text + answer.text
    assert json.loads(client.get("health").text)["status"] == "ready"
