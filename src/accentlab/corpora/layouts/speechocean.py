"""speechocean762 (Zhang et al. 2021): English sentences read by Mandarin speakers, scored by five experts.

It is two Kaldi folders, `train` and `test`, with sentence, word and phone scores in `resource/scores.json` and
the canonical phones in `resource/text-phone`.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import read_text
from accentlab.corpora.layouts import kaldi
from accentlab.corpora.layouts.assembly import assemble
from accentlab.corpora.sheets.cells import number
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError

SCORES = "resource/scores.json"
SENTENCE_SCORES = ("total", "accuracy", "fluency", "prosodic")
ADULT_AGE = 18


def _spaced(value: str | list) -> str:
    return value if isinstance(value, str) else " ".join(map(str, value))


def _canonical_phones(path: Path) -> dict[str, str]:
    """Each utterance's phones, from lines like `000010011.0 W_B IY0_E`."""
    words: dict[str, dict[int, str]] = defaultdict(dict)
    for key, phones in (kaldi.read_pairs(path) if path.is_file() else {}).items():
        utterance, _, index = key.rpartition(".")
        words[utterance][int(index)] = phones
    return {utterance: " | ".join(found[index] for index in sorted(found)) for utterance, found in words.items()}


def _scored(entry: dict[str, Any]) -> dict[str, str]:
    words = entry.get("words", [])
    return {
        **{name: str(entry.get(name, "")) for name in SENTENCE_SCORES},
        "phones": " | ".join(_spaced(word["phones"]) for word in words),
        "phone_scores": " ".join(_spaced(word.get("phones-accuracy", "")) for word in words).strip(),
        "word_scores": _spaced([word["total"] for word in words]) if all("total" in word for word in words) else "",
    }


def read(root: Path, *, speaker: str | None) -> Corpus:
    """The corpus, with the sentence scores, `sex`, `age` and `age_group` as columns."""
    sheet = kaldi.read_sheet(kaldi.find(root))
    ids, columns = sheet.columns.get("id", []), sheet.columns
    try:
        scores = json.loads(read_text(root / SCORES))
        scored = Sheet.of_rows([_scored(scores.get(key, {})) for key in ids], sheet.places).columns
        if not all(scored.get("phones", [])):  # Scored clips keep the phones that their scores belong to.
            canonical = _canonical_phones(root / "resource/text-phone")
            scored["phones"] = [own or canonical.get(key, "") for key, own in zip(ids, scored["phones"], strict=True)]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{root / 'resource'} is not in speechocean762's form ({error!r}). Unpack it again."
        ) from error
    if "gender" in columns:
        columns["sex"] = columns.pop("gender")
    if "age" in columns:
        ages = map(number, columns["age"])
        columns["age_group"] = ["" if age is None else "child" if age < ADULT_AGE else "adult" for age in ages]
    corpus = assemble(Sheet(scored | columns, sheet.places), root, layout="speechocean762", speaker=speaker)
    corpus.default_target = "total"
    return corpus
