"""Training a scorer, and measuring it on the plan's held-out speakers."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.inputs import read_audio
from accentlab.corpora.plan import Fit, groups_of
from accentlab.errors import InputError
from accentlab.estimator import Estimator
from accentlab.phones.flexible import FlexibleAlignment
from accentlab.phones.measures import PhoneMeasures
from accentlab.phones.recogniser import PhonePosteriors
from accentlab.scoring import material
from accentlab.scoring.adaptation import adapt, lessons
from accentlab.scoring.detector import Detector
from accentlab.scoring.ensemble import Ensemble, Example
from accentlab.scoring.evidence import PhoneEvidence, copies_of
from accentlab.scoring.figures import Outcome, outcome, report
from accentlab.scoring.labels import ASPECTS, SENTENCE_TOP, Rated, read_ratings
from accentlab.scoring.scorer import Scorer
from accentlab.scoring.stress import StressDetector
from accentlab.scoring.trees import PhoneTrees
from accentlab.scoring.versions import Versions, separate

#: The rating of a native's sentence. It lies past the top of the scale, as a regression falls short of its extremes.
NATIVE = 10.5
#: How many times the `stressed` clips count. Only they show a word with the stress in an unusual place.
STRESSED_WEIGHT = 4


class ScorerTrainer(Estimator):
    """conf/config.yaml describes the settings, under `scorer`."""

    def __init__(
        self,
        evidence: PhoneEvidence,
        ensemble: Ensemble,
        *,
        copies: float = 0.5,
        planted_share: float = 0.1,
        specialists: int = 3,
        devel_members: int = 1,
        adaptation_folds: int = 3,
        adaptation_epochs: float = 1.5,
        natives: Sequence[str] = (),
        native_share: float = 0.12,
        stressed: Sequence[str] = (),
    ) -> None:
        self.evidence = evidence
        self.ensemble = ensemble
        self.copies = copies
        self.planted_share = planted_share
        self.specialists = specialists
        self.devel_members = devel_members
        self.adaptation_folds = adaptation_folds
        self.adaptation_epochs = adaptation_epochs
        self.natives = natives
        self.native_share = native_share
        self.stressed = stressed

    def _adapted(self, rated: list[Rated], folds: np.ndarray) -> list[PhoneEvidence]:
        """Evidence for each fold, from a recogniser that has learnt from the other folds; and last, from all."""
        tokens, encoder = self.evidence.measures.alignment.tokens, self.evidence.encoder
        measures, first = PhoneMeasures(FlexibleAlignment(tokens)), tokens.posteriors
        if not folds.any():
            return [PhoneEvidence(measures, encoder)] * 2
        made, evidence = lessons(rated, measures.alignment, self.copies), []
        for fold in range(folds.max() + 2):
            chosen = [lesson for index in np.flatnonzero(folds != fold) for lesson in made[index]]
            adapted = PhonePosteriors(adapt(first.head, chosen, self.adaptation_epochs), first.encoder)
            evidence.append(PhoneEvidence(measures, encoder, adapted=adapted))
        return evidence

    def gather(
        self, clips: Clips, rated: list[Rated], groups: np.ndarray, known: np.ndarray
    ) -> tuple[PhoneEvidence, list[material.Item], list[Arrays]]:
        """The scorer's evidence, the items made from the `known` clips and the natives, and more to learn stress from.

        The networks must learn how far to trust the adapted recogniser on voices that are new to it. So no clip's
        evidence comes from a recogniser that has heard its speaker.
        """
        natives, stressed = (_transcribed(manifests) for manifests in (self.natives, self.stressed))
        folds = np.unique(groups[known], return_inverse=True)[1] % max(self.adaptation_folds, 1)
        *by_fold, evidence = self._adapted([rated[index] for index in known], folds)
        items = []
        for fold, own in enumerate(by_fold):
            chosen = [(index, rated[index]) for index in known[folds == fold].tolist()]
            items += material.gather(chosen, groups, own, clips, self.copies)
        if natives:
            words = np.array([SENTENCE_TOP if any(np.isfinite(rated[i].words).any() for i in known) else np.nan])
            perfect = [(-1, Rated(clip, np.full(len(ASPECTS), NATIVE), words)) for clip in natives]
            items += material.gather(perfect, groups, evidence, clips, self.copies)
        more: list[Arrays] = []
        for copy in range(ceil(self.copies) + 1):
            due = [clip for clip in stressed if copy <= copies_of(clip, self.copies)]
            plain = PhoneEvidence(evidence.measures, evidence.encoder, copy)
            more += Clips(due, clips.store, progress=clips.progress).stream(plain)
        return evidence, items, [found for found in more if len(found["phones"])]

    def fit(self, evidence: PhoneEvidence, items: list[material.Item], most: int | None = None) -> Scorer:
        """A scorer, as yet deaf to stress, from these items. `most` limits the networks in each of its ensembles."""
        inventory, general = len(evidence.measures.alignment.tokens.inventory), self.ensemble

        def ensemble(examples: list[Example], members: int, seed: int) -> Ensemble:
            made = deepcopy(general)
            made.members, made.seed = min(members, most or members), seed
            return made.fit(examples, inventory)

        if not (examples := material.examples(items, self.planted_share, self.native_share)):
            raise InputError("None of the rated clips could be aligned with its `phones`.")
        scorer = Scorer(evidence, ensemble(examples, general.members, general.seed))
        if self.specialists and (rated := material.rated_sentences(items)):
            scorer.specialists = ensemble(rated, self.specialists, general.seed + general.members)
            scorer.trees = PhoneTrees(seed=general.seed).fit([one.versions[0] for one in rated], inventory)
        scorer.detector = Detector(seed=general.seed).fit(material.all_versions(items), inventory)
        return scorer

    def train(self, clips: Clips, corpus: Corpus, fits: Sequence[Fit]) -> tuple[Scorer, dict[str, Any]]:
        """The scorer of the final fit, and the figures of each split."""
        rated = read_ratings(replace(corpus, clips=clips.clips))
        evidence, items, stressed = self.gather(clips, rated, groups_of(corpus), fits[-1].train)
        first = {item.owner: item.channels[0][:1] for item in items if item.kind == "sentence"}
        outcomes: dict[str, dict[int, Outcome]] = defaultdict(dict)
        for fit in fits:
            owners = {-1, *fit.train.tolist()}
            most = None if fit is fits[-1] else self.devel_members
            scorer = self.fit(evidence, [item for item in items if item.owner in owners], most)
            held = [index for index in fit.held.tolist() if rated[index].complete]
            new = [index for index in held if index not in first]
            results = clips.take(new).stream(Versions(evidence, 0, 0))
            first |= {index: separate(result) for index, result in zip(new, results, strict=True)}
            for index in held:
                found = first[index][0] if first[index] else {"phones": np.zeros(0)}
                verdict = scorer.judge(found) if len(found["phones"]) else None
                outcomes[fit.split][index] = outcome(rated[index], found, verdict)
            print(f"Trained {fit.name}", flush=True)
        stressed = material.well_stressed(items) + STRESSED_WEIGHT * stressed
        scorer.stress = StressDetector(seed=self.ensemble.seed).fit(stressed)
        return scorer, report(outcomes, corpus.columns)


def _transcribed(manifests: Sequence[str]) -> list[Clip]:
    clips = [clip for clip in read_audio(manifests) if not clip.no_speech] if manifests else []
    if bare := next((clip for clip in clips if not clip.text), None):
        raise InputError(f"{bare.id} has no text. A scorer's `natives` and `stressed` need a manifest with `text`.")
    return clips
