"""The speech behind the Spanish and Portuguese tokenisers and the language models, and the tokenisers' error rates.

`python tools/languages.py FOLDER [TOKENISER ...]` prints the phone error rate on the speakers who are held out.
"""

import gzip
import re
import sys
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.reading import read_corpus
from accentlab.phones import defaults
from accentlab.text import lexicon

#: The languages of the 2015 paper's euTV corpus.
EUROPEAN = ("cs", "de", "el", "en", "es", "fr", "hu", "it", "nl", "pl", "pt", "sv-SE")
#: Common Voice's name for a tokeniser's language. Its Portuguese is nearly all Brazilian.
LABELS = {"es": "es", "pt_BR": "pt"}

Rows = list[tuple[Path, str]]


def _many_languages(corpora: Path) -> list[tuple[Clip, str, str]]:
    """Each clip with its speaker and language."""
    corpus = read_corpus(corpora / "many-languages/manifest.csv")
    return list(zip(corpus.clips, corpus.speakers or (), corpus.columns["label"], strict=True))


def labelled(corpora: Path, *, european: bool) -> Rows:
    """Each clip with its language."""
    return [
        (Path(clip.path), label) for clip, _, label in _many_languages(corpora) if not european or label in EUROPEAN
    ]


def common_voice(corpora: Path, language: str, *, held_out: bool) -> Rows:
    """A tokeniser's sentences with their text. Every fifth speaker is held out."""
    rows = [(clip, speaker) for clip, speaker, label in _many_languages(corpora) if label == LABELS[language]]
    held = sorted({speaker for _, speaker in rows})[::5]
    return [(Path(clip.path), clip.text or "") for clip, speaker in rows if (speaker in held) == held_out]


def asterisk(language: str) -> Rows:
    """Telephone prompts with their text. Those that hold tones, symbols or remarks are left out."""
    with gzip.open(f"/usr/share/doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz", "rt") as file:
        prompts = re.findall(r"^([\w/-]+): +([^\[\]()<>*#\n]+)$", file.read(), re.MULTILINE)
    rows = [(Path(f"/usr/share/asterisk/sounds/{language}/{name}.wav"), text) for name, text in prompts]
    return [(path, text) for path, text in rows if path.is_file()]


def print_error_rate(corpora: Path, tokeniser: str) -> None:
    """The phone loop's errors against each word's first pronunciation."""
    tokens = defaults.tokeniser(tokeniser)
    rows = common_voice(corpora, tokens.name, held_out=True)
    clips = Clips(inspect_audio([Clip(path.name, str(path), text=text) for path, text in rows]).clips)
    errors = total = 0
    for clip, found in zip(clips, clips.stream(tokens), strict=True):
        truth = [phone for _, options in lexicon.transcript(clip, tokens.name) for phone in options[0]]
        errors += Levenshtein.distance(truth, [tokens.inventory[phone] for phone in found["phones"] if phone])
        total += len(truth)
    print(f"{tokeniser}: phone error rate {errors / total:.3f} on {total} phones in {len(clips)} sentences")


if __name__ == "__main__":
    for name in sys.argv[2:] or LABELS:
        print_error_rate(Path(sys.argv[1]), name)
