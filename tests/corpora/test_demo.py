import subprocess
import sys

import espeakng_loader
import numpy as np
import pytest

from accentlab.audio import espeak
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.layouts import demo
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import check_audio, check_labels
from accentlab.errors import InputError


def test_the_demo_is_a_valid_corpus_and_always_the_same(tmp_path):
    corpus = read_corpus(demo.write_demo(tmp_path / "one"))
    assert (len(corpus), len(set(corpus.speakers)), corpus.synthetic) == (240, 40, True)
    assert len(set(read_target(corpus).values)) == 4
    found, nativeness = inspect_audio(corpus.clips), read_target(corpus, "nativeness")
    check_audio(corpus, found, check_labels(corpus, nativeness))
    assert not any(found.no_speech)
    assert np.corrcoef(nativeness.values, [clip.duration for clip in found.clips])[0, 1] < -0.3
    espeak.synthesise("This changes the library's state.")
    demo.write_demo(tmp_path / "two")
    for path in (tmp_path / "one").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "two" / path.relative_to(tmp_path / "one")).read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one", "two"]


def test_the_demo_replaces_no_other_files(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="holds other files"):
        demo.write_demo(tmp_path)


def test_espeak_knows_every_substituted_phone():
    # It drops the rest of a word after a phone that it doesn't know.
    least = len(espeak.synthesise("[['a|m|a|m|a]]")) * 0.9
    for phone in {phone for table in demo.SUBSTITUTIONS.values() for phone in table.values() if phone}:
        assert len(espeak.synthesise(f"[['a|{phone}|m|a|m|a]]")) > least, phone


def test_each_word_gets_its_phones():
    words = espeak.phonemes("Room 16, of the - cat", "en-us")
    assert ["".join(word) for word in words] == ["ɹuːm", "sɪkstiːn", "ʌv", "ðə", "", "kæt"]
    assert espeak.phonemes("noite", "pt_BR")[0][2] == "tʃ" != espeak.phonemes("noite", "pt")[0][2]
    for language in ("qqq", "f3", "", "../en"):
        with pytest.raises(InputError, match="no language"):
            espeak.phonemes("cat", language)


@pytest.mark.parametrize("folder", ["a b", "a deep folder " * 15])
def test_espeak_works_wherever_it_is_installed(tmp_path, folder):
    (tmp_path / folder).mkdir()
    (data := tmp_path / folder / "espeak-ng-data").symlink_to(espeakng_loader.get_data_path())
    code = (
        f"import espeakng_loader; espeakng_loader.get_data_path = lambda: {str(data)!r}\n"
        "from accentlab.audio.espeak import phonemes; print(phonemes('mesa', 'es'))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[['m', 'e', 's', 'a']]\n"
