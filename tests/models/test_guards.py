"""The two guards of honest evaluation, over every feature set, learner, selector and fusion rule in conf/."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from accentlab.analysis.engine import Clips
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.encoders.pinning import pin
from accentlab.metrics import unweighted_average_recall
from accentlab.models.fusion import fuse
from accentlab.models.inputs import Block
from accentlab.models.selection import select
from accentlab.models.system import train_system
from accentlab.models.task import Task
from accentlab.pipeline.composition import compose_config
from accentlab.pipeline.overlays import choices
from accentlab.pipeline.stage import build, nodes
from accentlab.pipeline.template import TEMPLATE
from accentlab.storage import archive

CONF = TEMPLATE / "conf"
SMALL = {"mixtures": 8, "rank": 8, "words": 20, "steps": 5, "units": 8, "min_count": 5, "trees": 20, "models": 5}
SMALL |= {"members": 2, "epochs": 8, "population": 10, "generations": 4, "width": 50, "rounds": 25, "search_models": 3}
#: Chance is 0.25. On 28 shuffled speakers, UAR has a deviation of about 0.07; a leak gives over 0.7.
CEILING = 0.45


class Bench:
    def __init__(self, manifest, clips):
        named = {
            group: {name: {} for name in choices(CONF, group)} for group in ("feature", "learner", "selector", "rule")
        }
        _, self.config = compose_config({"selections": {}, "systems": {}, "fusions": {}, "set": named}, CONF)
        self.corpus, self.clips = read_corpus(manifest), Clips(clips)
        random = np.random.default_rng(0)
        _, first, inverse = np.unique(self.corpus.speakers, return_index=True, return_inverse=True)
        labels = random.permutation(np.array(self.corpus.columns["label"])[first])[inverse]
        other = np.where(self.corpus.in_split("test"), random.permutation(labels), labels)
        self.task, self.task_with_other_test_labels = map(self._task, (labels, other))
        self.feature, self.system = cache(self._feature), cache(self._system)

    def _task(self, labels):
        corpus = replace(self.corpus, columns={"label": labels.tolist()})
        target = read_target(corpus)
        return Task.of(corpus, target, plan_fits(corpus, target, folds=3))

    def small(self, group, name):
        node = self.config[group][name]
        for part in nodes(node):
            part.update(
                pin(part["name"], frame_layers=part["frame_layers"]) if part["_target_"].endswith(".Encoder") else {}
            )
        return build(
            node
            | {
                key: [value] if isinstance(node[key], list) else value
                for key, value in SMALL.items()
                if not isinstance(node.get(key, {}), dict)
            }
        )

    def _feature(self, name):
        extractor = self.small("feature", name).fit(self.clips.take(self.task.fits[-1].train))
        return extractor, extractor.transform(self.clips)

    def _system(self, feature, learner, selector=None):
        extractor, table = self.feature(feature)
        tables = {feature: table}
        columns = (
            select(self.task, {feature: extractor}, tables, self.small("selector", selector))[0] if selector else {}
        )
        return train_system(
            self.task,
            {feature: extractor},
            tables,
            lambda fit: [Block([feature], columns.get(fit.name))],
            self.small("learner", learner),
        )

    def devel_uar(self, outcomes):
        held = np.concatenate([fit.held for fit in self.task.fits[:-1]])
        scores = np.concatenate([outcome.scores for outcome in outcomes[:-1]])
        return unweighted_average_recall(self.task.labels[held], np.array(self.task.classes)[scores.argmax(axis=1)])


@pytest.fixture(scope="module")
def bench(demo_manifest, demo_clips):
    made = Bench(demo_manifest, demo_clips)
    made.clips.analyse([a for name in choices(CONF, "feature") for a in made.small("feature", name).analysers()])
    return made


def test_no_test_label_reaches_anything_that_trains(bench):
    assert archive.digest(bench.task) == archive.digest(bench.task_with_other_test_labels)


def test_a_fit_is_not_shown_the_labels_that_judge_it(bench):
    for fit in bench.task.fits:
        assert len(set(bench.task.labels_for(fit)[fit.held])) == 1
        assert not set(bench.task.groups[fit.train]) & set(bench.task.groups[fit.held])


@pytest.mark.parametrize("feature", choices(CONF, "feature"))
def test_a_feature_set_is_at_chance_on_shuffled_labels_and_its_saved_system_agrees(bench, feature, tmp_path):
    system, outcomes = bench.system(feature, "ridge")
    assert bench.devel_uar(outcomes) < CEILING
    archive.save(system, tmp_path / "system")
    some = bench.clips.take(bench.task.fits[-1].held[:5])
    np.testing.assert_allclose(archive.load(tmp_path / "system").scores(some), outcomes[-1].scores[:5], atol=1e-3)


@pytest.mark.parametrize("learner", choices(CONF, "learner"))
def test_a_learner_is_at_chance_on_shuffled_labels(bench, learner):
    assert bench.devel_uar(bench.system("mfcc", learner)[1]) < CEILING


@pytest.mark.parametrize(("feature", "selector"), [("compare", "genetic"), ("phone_rows", "genetic_rows")])
def test_a_selection_is_at_chance_on_shuffled_labels(bench, feature, selector):
    assert bench.devel_uar(bench.system(feature, "ridge", selector)[1]) < CEILING


@pytest.mark.parametrize("rule", choices(CONF, "rule"))
def test_a_fusion_is_at_chance_on_shuffled_labels(bench, rule):
    members = {name: bench.system(name, "ridge")[1] for name in ("mfcc", "encoder", "ngrams", "prlm_2_class")}
    assert bench.devel_uar(fuse(bench.task, members, bench.small("rule", rule))[1]) < CEILING
