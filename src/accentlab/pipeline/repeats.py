"""One study over several seeds. Each has its own splits and learners' seeds, and all read the same feature tables."""

from dataclasses import replace

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.plan import Plan
from accentlab.errors import InputError
from accentlab.pipeline import study
from accentlab.pipeline.stage import Config

MOST = 100


def further_plans(corpus: Corpus, first: Plan, params: Config) -> list[Plan]:
    """The plans of the seeds after the first. A held-out test split stays as it is, so that no seed trains on it."""
    if type(count := params["repeats"]) is not int or not 1 <= count <= MOST:
        raise InputError(f"`repeats` is {count!r}. It must be a whole number from 1 to {MOST}.")
    shares = {"devel": 0.0, "test": 0.0} | (params["hold_out"] or {})
    if shares["test"]:
        corpus = replace(corpus, splits=np.where(first.splits == "test", "test", corpus.splits or "train").tolist())
        shares = {"devel": shares["devel"] / (1 - shares["test"])}
    seeds = range(params["seed"] + 1, params["seed"] + count)
    return [study.target_and_plan(corpus, params | {"hold_out": shares, "seed": seed})[1] for seed in seeds]
