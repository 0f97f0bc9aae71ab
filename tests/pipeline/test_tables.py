import numpy as np
import pytest

from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.features.extractor import ClipExtractor
from accentlab.pipeline import tables


class Counting(ClipExtractor):
    """Clip n has the value n; with parts, in n % 3 rows."""

    key = "counting"

    def names(self):
        return ["a", "b"]

    def analyse(self, recording):
        number = int(recording.clip.id)
        return {"values": np.full((number % 3, 2) if self.has_parts else 2, number, np.float32)}


@pytest.mark.parametrize("has_parts", [False, True])
def test_a_table_written_in_parts_equals_the_whole(has_parts, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PART_SECONDS", 1)
    monkeypatch.setattr(Counting, "has_parts", has_parts)
    monkeypatch.setattr("accentlab.storage.names.public_name", lambda kind: kind.__name__)
    clips = Clips([Clip(str(number), "", digest=str(number)) for number in range(120)])
    whole = Counting().transform(clips)
    assert tables.save_table(Counting(), clips, tmp_path) == (120, 2)
    saved = tables.load_tables({"set": tmp_path})["set"]
    np.testing.assert_array_equal(saved.values, whole.values)
    np.testing.assert_array_equal(saved.owners, whole.owners)
