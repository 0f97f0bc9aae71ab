"""The objects here have the form that lhotse 1.33 writes."""

import gzip
import json

import pytest

from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.errors import InputError


def recording(name="a", source=None, kind="file", channels=(0,), **more):
    sources = [{"type": kind, "channels": channels, "source": source or f"wav/{name}.wav"}]
    return {"id": name, "sources": sources, "sampling_rate": 16000, "num_samples": 48000, "duration": 3.0} | more


def supervision(name="u1", of="a", start=0.5, duration=1.0, **more):
    found = {"id": name, "recording_id": of, "start": start, "duration": duration, "channel": 0, "text": "hi there"}
    return found | {"speaker": "07", "gender": "f", "custom": {"accent": "us"}} | more


def cut(supervisions, of=None, start=0, duration=3.0, **more):
    found = {"id": "c", "start": start, "duration": duration, "channel": 0, "supervisions": supervisions}
    return found | {"recording": of or recording(), "type": "MonoCut"} | more


def write(file, *items):
    file.parent.mkdir(parents=True, exist_ok=True)
    text = "\n".join(map(json.dumps, items)) if ".jsonl" in file.name else json.dumps(items)
    file.write_bytes(gzip.compress(text.encode()) if file.suffix == ".gz" else text.encode())
    return file


@pytest.mark.parametrize("suffix", [".jsonl.gz", ".jsonl", ".json", ".json.gz"])
def test_recordings_and_supervisions_of_each_split(lay_out, suffix):
    folder = (root := lay_out({}, "wav/a.wav", "wav/b.wav")) / "data/manifests"
    write(folder / f"cv-tr_recordings_train{suffix}", recording())
    write(folder / f"cv-tr_supervisions_train{suffix}", supervision())
    write(folder / f"cv-tr_recordings_dev-clean{suffix}", recording("b", transforms=[{"name": "Resample"}]))
    write(folder / f"cv-tr_supervisions_dev-clean{suffix}", supervision("u2", "b", 0, 3.0, speaker="08"))
    corpus = read_corpus(root)
    assert [(clip.id, clip.path, clip.start, clip.end, clip.text) for clip in corpus.clips] == [
        ("u1", f"{root}/wav/a.wav", 0.5, 1.5, "hi there"),
        ("u2", f"{root}/wav/b.wav", None, None, "hi there"),
    ]
    assert (corpus.speakers, corpus.splits) == (["07", "08"], ["train", "devel"])
    assert corpus.columns == {"accent": ["us", "us"], "gender": ["f", "f"]}
    assert list_clips([folder / f"cv-tr_recordings_train{suffix}"]) == corpus.clips[:1]


def test_a_supervision_counts_from_its_cut_and_ends_with_it(tmp_path):
    cuts = [
        cut([supervision(start=-0.25), supervision("u2", start=1.0)], start=0.75, duration=2),
        cut([], recording("b"), id="bare", custom={"speaker": "09", "accent": "uk"}),
    ]
    corpus = read_corpus(write(tmp_path / "mine.jsonl.gz", *cuts))
    assert [(clip.id, clip.start, clip.end, clip.text) for clip in corpus.clips] == [
        ("c/u1", 0.75, 1.5, None),
        ("u2", 1.75, 2.75, "hi there"),
        ("bare", None, None, None),
    ]
    assert (corpus.speakers, corpus.columns["accent"]) == (["07", "07", "09"], ["us", "us", "uk"])


@pytest.mark.parametrize(
    ("files", "channel", "expected"),
    [
        ([[0], [1]], 1, ("/0-1.wav", None)),
        ([[0, 1]], 0, ("/0-0.wav", 0)),
        ([[0, 1]], 1, ("/0-0.wav", 1)),
        ([[0, 1]], [0, 1], ("/0-0.wav", None)),
        ([[0, 1], [2, 3]], 3, ("/0-2.wav", 1)),
    ],
)
@pytest.mark.parametrize("kind", ["cuts", "supervisions"])
def test_a_channel_is_counted_within_its_source_file(tmp_path, kind, files, channel, expected):
    sources = [{"type": "file", "channels": channels, "source": f"/0-{channels[0]}.wav"} for channels in files]
    item = supervision(channel=channel, custom={"channel": "telephone"})
    write(tmp_path / "recordings.jsonl", recording(sources=sources))
    write(
        tmp_path / f"{kind}.jsonl", cut([item], recording(sources=sources), channel=channel) if kind == "cuts" else item
    )
    corpus = read_corpus(tmp_path)
    assert (corpus.clips[0].path, corpus.clips[0].channel) == expected
    assert corpus.columns["custom.channel"] == ["telephone"]


def test_two_speakers_on_two_channels_of_one_file(tmp_path):
    items = [supervision(), supervision("u2", channel=1, speaker="08")]
    write(tmp_path / "cuts.jsonl", cut(items, recording(channels=[0, 1]), channel=[0, 1]))
    assert [(clip.id, clip.channel) for clip in read_corpus(tmp_path).clips] == [("u1", 0), ("u2", 1)]


def write_parts(directory, prefix, *names):
    for name in names:
        write(directory / f"{prefix}_recordings_{name}.jsonl", recording(name))
        write(directory / f"{prefix}_supervisions_{name}.jsonl", supervision(name, name, speaker=name))


@pytest.mark.parametrize("prefix", ["cv-en", "cv-tr", "cv-et"])
@pytest.mark.parametrize("names", [("train", "dev", "invalidated"), ("train", "other"), ("validated", "other")])
def test_the_corpus_prefix_names_no_split(tmp_path, prefix, names):
    write_parts(tmp_path, prefix, *names)
    with pytest.raises(InputError, match=f"which split .*supervisions_{names[-1]}"):
        read_corpus(tmp_path)


def test_no_part_is_dropped(tmp_path):
    write_parts(tmp_path, "x", "train", "dev")
    write(tmp_path / "x_cuts_train.jsonl", cut([supervision("train", "train")], recording("train")))
    write(tmp_path / "x_cuts_test.jsonl", cut([supervision("test")], recording("test")))
    assert read_corpus(tmp_path).splits == ["train", "devel", "test"]
    write(tmp_path / "x_recordings_test-other.jsonl", recording())
    with pytest.raises(InputError, match=r"x_recordings_test-other\.jsonl lacks"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (cut([supervision()], recording(source="touch ran", kind="command")), "never run"),
        (cut([supervision()], recording(source="https://example.invalid/a.wav", kind="url")), "nothing is fetched"),
        (cut([supervision()], recording(transforms=[{"name": "Speed", "kwargs": {"factor": 1.1}}])), "by Speed"),
        (cut([supervision(channel=[0, 1])], recording(channels=[0, 1, 2]), channel=[0, 1]), "takes one or all"),
        ({"id": "mixed", "tracks": [{"cut": cut([])}], "type": "MixedCut"}, "not a cut of one recording"),
        ({"name": "a.wav"}, "not a manifest as lhotse writes"),
        ("text", "a JSON object for each clip"),
    ],
)
def test_what_is_not_a_plain_file_is_refused(tmp_path, monkeypatch, item, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        read_corpus(write(tmp_path / "cuts.jsonl", item))
    assert not (tmp_path / "ran").exists()


def test_a_cut_off_file_and_a_missing_twin_are_named(tmp_path):
    file = write(tmp_path / "supervisions.jsonl.gz", supervision())
    with pytest.raises(InputError, match=r"recordings\.jsonl\.gz can't be read"):
        read_corpus(file)
    write(tmp_path / "recordings.jsonl.gz", recording())
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"supervisions\.jsonl\.gz can't be read"):
        read_corpus(tmp_path)
