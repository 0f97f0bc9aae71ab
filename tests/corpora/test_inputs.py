import io
import time

import numpy as np
import pytest
import soundfile

from accentlab.analysis import Clips, Recording
from accentlab.audio import Clip, espeak
from accentlab.corpora.inputs import is_one, read_audio
from accentlab.errors import InputError
from accentlab.features import MfccStatistics


@pytest.fixture(scope="module")
def samples():
    return (espeak.synthesise("Please call Stella") * 32767).astype(np.int16)


def test_every_form_of_a_recording_gives_the_same_samples(samples, tmp_path):
    soundfile.write(path := tmp_path / "a.wav", samples, 16000)
    soundfile.write(just_written := io.BytesIO(), samples, 16000, format="FLAC")
    (manifest := tmp_path / "list.csv").write_text("path\na.wav\n")
    stereo = np.column_stack([samples, samples]) / 32768
    with path.open("rb") as file:
        forms = [str(path), path.read_bytes(), file, just_written, samples, (stereo, 16000), (16000, stereo.T)]
        forms += [samples.astype(np.int32) << 16, (samples.astype(int) + 32768).astype(np.uint16)]
        assert all(map(is_one, forms)) and not any(map(is_one, [forms, tmp_path, manifest, (path, path)]))
        clips = read_audio(forms, "Please", rate=16000)
    assert len(clips) == len(forms) and {clip.text for clip in clips} == {"Please"}
    for clip in clips:
        np.testing.assert_allclose(Recording(clip).samples, Recording(read_audio(path)[0]).samples, atol=1e-6)


@pytest.mark.parametrize(
    ("audio", "options", "message"),
    [
        (np.zeros(100), {}, "need their rate"),
        (np.zeros(0), {"rate": 8000}, "empty"),
        (np.full(100, np.nan), {"rate": 8000}, "not numbers"),
        (np.zeros((100, 100)), {"rate": 8000}, "as a list"),
        (b"", {}, "recording 1: empty"),
        (b"<html>Not found</html>", {}, "recording 1: not audio"),
        (io.StringIO("a"), {}, "mode 'rb'"),
        (None, {}, "not NoneType"),
        ([b"a", b"b"], {"text": ["one"]}, "2 clips and 1 texts"),
        (b"a", {"text": " "}, "text is empty"),
    ],
)
def test_what_is_no_recording_is_named(audio, options, message):
    with pytest.raises(InputError, match=message):
        read_audio(audio, **options)


@pytest.mark.parametrize("states_its_length", [True, False])
def test_a_small_file_that_decodes_to_hours_is_refused_quickly(states_its_length):
    soundfile.write(file := io.BytesIO(), np.zeros(36_000_00, np.int16), 100, format="FLAC")
    content = bytearray(file.getvalue())
    if not states_its_length:
        content[22:26] = bytes(4)
    started = time.process_time()
    with pytest.raises(InputError, match="longer than the limit of 60 seconds"):
        read_audio(content, max_seconds=60)
    assert time.process_time() - started < 1


def test_clips_that_were_not_inspected_do_not_share_results(samples, tmp_path):
    clips = [Clip(name, str(tmp_path / f"{name}.wav")) for name in "ab"]
    for clip, part in zip(clips, np.array_split(samples, 2), strict=True):
        soundfile.write(clip.path, part, 16000)
    first, second = MfccStatistics().transform(Clips(clips)).values
    assert not np.allclose(first, second)


def test_silence_around_the_speech_changes_no_feature(samples):
    clips = read_audio([samples, np.pad(samples, (8 * 16000 + 7, 50_001))], rate=16000)
    np.testing.assert_array_equal(*MfccStatistics().transform(Clips(clips)).values)
