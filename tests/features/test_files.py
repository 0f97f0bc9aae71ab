"""Feature tables: joined to the right clips however they were saved, and never with a label among their columns."""

import numpy as np
import pandas as pd
import pytest

from accentlab.analysis.engine import Clips
from accentlab.audio import Clip
from accentlab.errors import InputError
from accentlab.features import TableFeatures

WHOLE = [Clip("007", "/corpus/ann/1.wav"), Clip("7", "/corpus/bo/1.wav")]
SEGMENTS = [Clip("a", "/corpus/ann/1.wav", 0.0, 1.5), Clip("b", "/corpus/ann/1.wav", 1.5, 2.333333)]


def read(file, clips):
    extractor = TableFeatures(str(file))
    extractor.leave_out_labels(clips, np.arange(len(clips)), {"label": ["x"] * len(clips)}, "label")
    return extractor.transform(Clips(clips))


@pytest.mark.parametrize(
    ("clips", "text", "encoding"),
    [
        (WHOLE, "id,f,g\n7,3,4\n007,1.5,2\n8,0,0\n", "utf-8"),
        (WHOLE, "My features\r\n\r\nFile Name;f;g;note\r\nbo\\1.wav;3;4;é\r\nann\\1.WAV ;1,5;2;\r\n", "cp1252"),
        (WHOLE, "f\tg\tpath\tspeaker\n1.5\t2\t/corpus/ann/1.flac\t01\n3\t4\t../corpus/bo/1.wav\t02\n", "utf-16"),
        (WHOLE, ",id,path,f,g\n0,x,ann/1.wav,1.5,2\n1,y,bo/1.wav,3,4\n", "utf-8-sig"),
        (
            WHOLE,
            "file,start,end,f,g\nann/1.wav,0 days,0 days 00:00:02,1.5,2\nbo/1.wav,0 days,0 days 00:00:01,3,4",
            "utf-8",
        ),
        (SEGMENTS, "path,start,end,f,g\n1.wav,1.5,2.33,3,4\n1.wav,0,1.5,1.5,2\n1.wav,0,2.33,9,9\n", "utf-8"),
        (SEGMENTS, "id,f,g\nb,3,4\na,1.5,2\n", "utf-8"),
    ],
)
def test_a_table_is_joined_by_id_or_path(tmp_path, clips, text, encoding):
    (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
    table = read(tmp_path / "mine.csv", clips)
    assert table.names == ["f", "g"]
    np.testing.assert_array_equal(table.values, np.float32([[1.5, 2], [3, 4]]), strict=True)


def test_parquet_with_an_index_times_and_lists(tmp_path):
    times = {"start": pd.to_timedelta([1.5, 0], "s"), "end": pd.to_timedelta([2.333333, 1.5], "s")}
    frame = pd.DataFrame({"file": "ann/1.wav", **times, "flag": [True, False], "vector": [[3, 4], [1.5, 2]]})
    frame.set_index(["file", "start", "end"]).to_parquet(tmp_path / "mine.parquet")
    table = read(tmp_path / "mine.parquet", SEGMENTS)
    assert (table.names, table.values.tolist()) == (["flag", "vector_0", "vector_1"], [[0, 1.5, 2], [1, 3, 4]])


@pytest.mark.parametrize(
    ("clips", "text", "message"),
    [
        (WHOLE, "name2,f\na,1\n", "`path` or `id`"),
        (WHOLE, "path,f\n1.wav,1\n", "could be /corpus/ann/1.wav or /corpus/bo/1.wav"),
        (WHOLE, "path,f\nann/1.wav,1\ncy/1.wav,2\n", "no row for 7. "),
        (SEGMENTS, "path,f\n1.wav,1\n", "no row for a, b. "),
        (WHOLE, "id,f\n007,1\n7,2\n7,3\n", "second, different row for 7"),
        (WHOLE, "id,f,g\n007,1,2\n7,2,\n", "for 7, g is missing"),
        (WHOLE, "id,f,f\n007,1,2\n7,2,3\n", "more than one column called f"),
        (WHOLE, "id,label\n007,1\n7,2\n", "has no features"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, clips, text, message):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "mine.csv", clips)


@pytest.mark.parametrize("target", ["First Language", "total"])
def test_no_label_column_becomes_a_feature(tmp_path, target):
    random = np.random.default_rng(0)
    codes, total, fluency = np.arange(60) % 3, random.uniform(0, 10, 60), random.integers(0, 5, 60)
    labels = {"First Language": np.array(["de", "fr", "it"])[codes], "total": total, "fluency": fluency}
    honest = {"telling": codes + random.normal(0, 0.1, 60), "close": total + random.normal(0, 1, 60), "flat": 1}
    decided = codes == 1 if target != "total" else total.round()
    copies = {"c1": (codes + 1) % 3, "c2": 1 - total / 10, "c3": 20 * fluency, "c4": decided}
    frame = pd.DataFrame({"id": range(60), "first_language": random.normal(size=60), **honest, **copies})
    frame.loc[50:, list(copies)[:3]] = np.nan  # Test labels are withheld.
    frame.to_csv(tmp_path / "mine.csv")
    extractor, clips = TableFeatures(str(tmp_path / "mine.csv")), [Clip(str(row), f"/{row}.wav") for row in range(60)]
    extractor.leave_out_labels(
        clips, np.arange(50), {name: list(map(str, cells)) for name, cells in labels.items()}, target
    )
    assert extractor.transform(Clips(clips)).names == list(honest)


def test_two_channels_of_one_file_need_a_row_each(tmp_path):
    clips = [Clip(f"call:channel{channel}", "/corpus/call.wav", channel=channel) for channel in (0, 1)]
    (tmp_path / "mine.csv").write_text("path,channel,f\ncall.wav,B,3\ncall.wav,A,1\n")
    assert read(tmp_path / "mine.csv", clips).values.tolist() == [[1], [3]]
    (tmp_path / "mine.csv").write_text("path,f\ncall.wav,3\n")
    with pytest.raises(InputError, match="several of its channels"):
        read(tmp_path / "mine.csv", clips)
