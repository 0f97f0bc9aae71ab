"""Phone recognition followed by language modelling (PRLM): how likely a clip's phone strings are under each model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.features.supervised import Mapping, SupervisedExtractor
from accentlab.metrics import is_numeric
from accentlab.phones.language_models import LanguageSet
from accentlab.phones.recogniser import PhoneTokens
from accentlab.phones.trigrams import recoded, trigram_codes, trigram_model


def _trigram_rows(clips: Clips, tokenisers: Sequence[PhoneTokens]) -> Table:
    def rows(results: tuple[dict[str, np.ndarray], ...]) -> np.ndarray:
        codes = [trigram_codes(r["phones"], len(t.inventory)) for r, t in zip(results, tokenisers, strict=True)]
        return np.column_stack([np.repeat(np.arange(len(codes)), list(map(len, codes))), np.concatenate(codes)])

    return Table.of_parts(map(rows, zip(*map(clips.stream, tokenisers), strict=True)), ["tokeniser", "trigram"])


def _trigrams_of(table: Table, tokeniser: int) -> tuple[np.ndarray, np.ndarray]:
    """One tokeniser's codes, and the clip of each."""
    assert table.owners is not None
    chosen = table.values[:, 0] == tokeniser
    return table.values[chosen, 1].astype(np.int64), table.owners[chosen]


def _likelihoods(models: Iterable[np.ndarray], codes: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """(clips, models + 1): each model's log likelihood a phone less the mean over the models, and then that mean.

    The mean says how usual the phone string is in general, and would otherwise swamp the differences.
    """
    scores = np.column_stack([np.bincount(owners, model[codes]) for model in models]) / np.bincount(owners)[:, None]
    mean = scores.mean(axis=1, keepdims=True)
    return np.hstack([scores - mean, mean], dtype=np.float32)


class LanguageLikelihoods(Extractor):
    """Every tokeniser's string scored by each language of a set.

    The set may come from other tokenisers of the same languages, as phones are matched by name.
    """

    def __init__(self, tokenisers: Sequence[PhoneTokens], models: LanguageSet) -> None:
        self.tokenisers = tokenisers
        self.models = models

    def analysers(self) -> list[Analyser]:
        return list(self.tokenisers)

    def transform(self, clips: Clips) -> Table:
        rows, blocks = _trigram_rows(clips, self.tokenisers), []
        for index, tokens in enumerate(self.tokenisers):
            if not (inventory := self.models.inventories.get(tokens.name)):
                raise InputError(
                    f"The language models weren't trained for a {tokens.name!r} tokeniser. Train a set that is, "
                    "with `accentlab train-languages`."
                )
            counted = (recoded(one, inventory, tokens.inventory) for one in self.models.counts[tokens.name])
            models = (trigram_model(codes, len(tokens.inventory), counts) for codes, counts in counted)
            blocks.append(_likelihoods(models, *_trigrams_of(rows, index)))
        languages = [*self.models.languages, "mean"]
        return Table(
            np.hstack(blocks), [f"{name}.by_{tokens.name}" for tokens in self.tokenisers for name in languages]
        )


@dataclass
class ClassModels(Mapping):
    """For each tokeniser, the log probabilities (classes, trigram codes)."""

    models: list[np.ndarray]

    def apply(self, table: Table) -> np.ndarray:
        return np.hstack([_likelihoods(models, *_trigrams_of(table, i)) for i, models in enumerate(self.models)])


class ClassLikelihoods(SupervisedExtractor):
    """Likelihoods under models of the training clips' own classes. Scores are cut into `classes` equal groups."""

    def __init__(self, tokenisers: Sequence[PhoneTokens], *, classes: int = 2) -> None:
        self.tokenisers = tokenisers
        self.classes = classes

    def analysers(self) -> list[Analyser]:
        return list(self.tokenisers)

    def transform(self, clips: Clips) -> Table:
        return _trigram_rows(clips, self.tokenisers)

    def learn(self, table: Table, truth: np.ndarray, train: np.ndarray) -> ClassModels:
        labels = np.full(len(truth), -1)
        if is_numeric(truth):
            # Equal scores stay in one class: the one that their middle rank falls in.
            ordered = np.sort(truth[train])
            ranks = np.searchsorted(ordered, truth[train]) + np.searchsorted(ordered, truth[train], "right")
            labels[train], count = ranks * self.classes // (2 * len(train)), self.classes
        else:
            classes = np.unique(truth)
            labels[train], count = np.searchsorted(classes, truth[train]), len(classes)
        models = []
        for index, tokens in enumerate(self.tokenisers):
            codes, owners = _trigrams_of(table, index)
            size = len(tokens.inventory)
            models.append(np.stack([trigram_model(codes[labels[owners] == label], size) for label in range(count)]))
        return ClassModels(models)
