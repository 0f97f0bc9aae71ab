"""How saved.tar.xz and saved.json were made: a tiny saved file of every kind, and what each gives on new clips.

Run it only on the code of version 0.1.0 (commit da9a7a4): `PYTHONPATH=CHECKOUT/src python make_saved.py EMPTY_FOLDER`.
"""

import json
import os
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from accentlab.evaluation.fusion import Fusion, fuse
from accentlab.evaluation.inputs import Block
from accentlab.evaluation.model import Model
from accentlab.evaluation.selection import select
from accentlab.evaluation.system import train_system
from accentlab.evaluation.task import Task
from accentlab.features.imported import ImportedFeatures
from accentlab.phones.encoder import Encoder
from accentlab.phones.encoder_choice import pin

from accentlab import archive
from accentlab.analysis.engine import Clips
from accentlab.analysis.store import Store
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.phones import lexicon, training
from accentlab.phones.language_models import train_language_set
from accentlab.pipeline.composition import choices, compose_config
from accentlab.pipeline.project import TEMPLATE
from accentlab.pipeline.stage import build
from accentlab.scoring.labels import ASPECTS

HERE, CONF = Path(__file__).absolute().parent, TEMPLATE / "conf"
IVECTORS = {"mixtures": 4, "rank": 4, "iterations": 3, "background_iterations": 3}
FEATURES = {
    "audio_words": {"words": 8, "assignments": 2},
    "autoencoder": {"spectrogram": {"bands": 16}, "levels": [-50], "units": 4, "steps": 20},
    "ivector_mfcc": IVECTORS,
    "ivector_plp": IVECTORS,
    "supervector": {"mixtures": 2, "background_iterations": 3},
    "ngrams": {"min_count": 8},
    "phone_frames": {"components": 2},
    "prlm_european": {"models": {"file": "studio.languages"}},
    "prlm_telephone": {"models": {"file": "telephone.languages"}},
}
#: A name, its file in conf/learner, and changes. The variants are those that save something else when fitted.
LEARNERS = [
    ("adaboost", "adaboost", {"rounds": [10], "models": 3, "search_models": 2}),
    ("boosting", "boosting", {"trees": [20], "min_leaf": 3}),
    ("dnn", "dnn", {"layers": 2, "width": 8, "members": 2, "search_members": 1, "learning_rate": 0.02}),
    ("dnn_span", "dnn", {"width": 8, "members": 2, "search_members": 1, "learning_rate": 0.02, "landmarks": 8}),
    ("dnn_search", "dnn_search", {"layers": [1, 2], "width": [4, 8], "members": 1, "learning_rate": 0.02}),
    ("forest", "forest", {"trees": 10, "search_trees": 5}),
    ("lasso", "lasso", {"last": -2.0, "step": 0.5}),
    ("linear_svm", "linear_svm", {"C": [0.01]}),
    ("rbf_svm", "rbf_svm", {"C": [1], "gamma": [0.01]}),
    ("svm", "svm", {"kernels": ["rbf"]}),
    ("svm_landmarks", "svm", {"kernels": ["rbf"], "row_limit": 10, "landmarks": 8}),
    ("ridge", "ridge", {"kernels": ["rbf"], "alpha": [0.1]}),
    ("ridge_landmarks", "ridge", {"kernels": ["rbf"], "alpha": [0.1], "row_limit": 10, "landmarks": 8}),
]
#: Feature sets that run on the encoder. The others with a tokeniser get those on MFCCs, which are quicker to test.
ON_ENCODER = ("encoder", "encoder_last", "phone_frames", "phone_offset", "pronunciation")

os.chdir(sys.argv[1])
if not Path("corpus").exists():
    subprocess.run([sys.executable, HERE.parent / "speech.py", "corpus"], check=True)
corpus, store = read_corpus("corpus/manifest.csv"), Store(Path("store").absolute())
clips = Clips(inspect_audio(corpus.clips).clips, store)
new = inspect_audio(read_corpus("corpus/new.csv").clips).clips
Path("saved").mkdir(exist_ok=True)
os.chdir("saved")
encoder = pin("openai/whisper-small", precision="float32")
recorded = {"seconds": [clip.duration for clip in new], "models": {}, "tokenisers": {}, "languages": {}}


def configuration(head):
    """conf/, with tiny settings and tokenisers."""
    heads = {"en": head, "es": "mfcc_es.tokeniser", "pt": head, "pt_BR": head}
    changes = {"encoder": encoder, "heads": heads, "feature": FEATURES}
    changes |= {"all_tokenisers": ["${tokenisers.en}", "${tokenisers.es}"]}
    changes |= {group: {name: {} for name in choices(CONF, group)} for group in ("learner", "rule", "selector")}
    systems = {"all": {"features": choices(CONF, "feature"), "learner": "ridge"}}
    return compose_config({"systems": systems, "selections": {}, "fusions": {}, "set": changes}, CONF)[1]


def task_of(column):
    """The final fit alone."""
    target = read_target(corpus, column)
    task = Task.of(corpus, target, plan_fits(corpus, target, folds=3))
    return replace(task, fits=task.fits[-1:])


def trained(task, extractors, learner, blocks=None):
    """A system and its outcomes."""
    tables = {name: extractor.transform(clips) for name, extractor in extractors.items()}
    return train_system(task, extractors, tables, lambda _: blocks or [Block([name]) for name in tables], learner)


def freeze(name, task, predictor):
    """Save a model, and record what it predicts once it is loaded again."""
    archive.save(Model(name, task.target, task.classes, predictor), file := Path(f"{name}.model"))
    recorded["models"][name] = [scores.astype(float).round(6).tolist() for scores in Model.load(file).scores(new)]
    print(name, file.stat().st_size, recorded["models"][name], flush=True)


training.ON_ENCODER, training.ON_MFCCS = ([24], [0, 0]), ([32], [2, 0])
for name, language, source in (("encoder", "en", encoder), ("mfcc", "en", None), ("mfcc_es", "es", None)):
    if not (file := Path(f"{name}.tokeniser")).exists():
        source = source and Encoder(frame_layers=[9], **source)
        archive.save(training.train_head(clips, language, source, copies=0, epochs=120), file)
on_encoder, config = configuration("encoder.tokeniser"), configuration("mfcc.tokeniser")
for name, chosen in (("encoder", on_encoder), ("mfcc", config)):
    tokens = build(chosen["tokenisers"]["en"])
    heard = [" ".join(tokens.inventory[phone] for phone in found["phones"]) for found in Clips(new).stream(tokens)]
    recorded["tokenisers"][name] = heard

labels = np.array(corpus.columns["label"])
speech = {str(label): clips.take(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)}
for name, feature in (("studio", "prlm_european"), ("telephone", "prlm_telephone")):
    found = train_language_set(speech, list(map(build, config["all_tokenisers"])), telephone=name == "telephone")
    archive.save(found, Path(f"{name}.languages"))
    recorded["languages"][name] = build(config["feature"][feature]).transform(Clips(new)).values.tolist()

corpus.columns["voice"] = [speaker.partition("_")[2] for speaker in corpus.speakers]  # Even tiny learners learn this.
tasks = {"classes": task_of("voice"), "numbers": task_of("pace")}
ridge = build(config["learner"]["ridge"] | {"kernels": ["linear"], "alpha": [0.1]})
nodes = {name: (on_encoder if name in ON_ENCODER else config)["feature"][name] for name in choices(CONF, "feature")}
clips.analyse([analyser for node in nodes.values() for analyser in build(node).analysers()])
extractors = {name: build(node).fit(clips) for name, node in nodes.items()}
with Path("imported.csv").open("w", encoding="utf-8") as file:
    print("name,seconds,letters", file=file)
    file.writelines(f"{Path(clip.path).name},{clip.duration},{len(clip.text)}\n" for clip in [*clips, *new])
extractors["imported"] = ImportedFeatures(["imported.csv"])
for name, extractor in extractors.items():
    freeze(f"feature_{name}", tasks["numbers"], trained(tasks["numbers"], {name: extractor}, ridge)[0])

for kind, task in tasks.items():
    systems = {}
    for name, file, changes in LEARNERS:
        if (name, kind) != ("adaboost", "numbers"):
            systems[name] = trained(task, {"mfcc": extractors["mfcc"]}, build(config["learner"][file] | changes))
            freeze(f"learner_{name}_{kind}", task, systems[name][0])
    members = {name: systems[name] for name in ("ridge", "svm", "forest", "lasso")}
    for name in choices(CONF, "rule"):
        rule, _ = fuse(task, {key: member[1] for key, member in members.items()}, build(config["rule"][name]))
        kept = [member[0] if weight else None for member, weight in zip(members.values(), rule.weights_, strict=True)]
        freeze(f"rule_{name}_{kind}", task, Fusion(kept, rule))

task = tasks["classes"]
for name, sets in (("genetic", ["mfcc", "pauses"]), ("genetic_rows", ["phone_rows"])):
    selector = build(config["selector"][name] | {"population": 4, "generations": 2, "ratio": 5, "finalists": 2})
    columns, _ = select(task, {item: extractors[item].transform(clips) for item in sets}, selector)
    parts = {item: extractors[item] for item in sets}
    freeze(f"selection_{name}", task, trained(task, parts, ridge, [Block(sets, columns["final"])])[0])
parts = {item: extractors[item] for item in ("prlm_2_class", "mfcc")}
freeze("joined_classes", task, trained(task, parts, ridge)[0])

random = np.random.default_rng(0)
said = [tuple(" ".join(found[0]) for _, found in lexicon.transcript(clip, "en")) for clip in clips]
clips = Clips([replace(clip, phones=words) for clip, words in zip(clips, said, strict=True)], store)
counts = [len(" ".join(words).split()) for words in said]
rated = replace(
    corpus,
    columns=corpus.columns | dict.fromkeys(ASPECTS, corpus.columns["pace"]),
    phone_scores=[random.choice([2.0, 1.0], count, p=[0.9, 0.1]).tolist() for count in counts],
)
trainer = build(on_encoder["scorer"] | {"copies": 0})
trainer.ensemble.set_params(members=2, width=8, epochs=40, learning_rate=0.01)
scorer, _ = trainer.train(clips, rated, task.fits)
archive.save(scorer, Path("tiny.scorer"))
recorded["scorer"] = [scorer.score(clip.path, clip.text) for clip in new]

with tarfile.open(HERE / "saved.tar.xz", "w:xz") as packed:
    packed.add(".")
(HERE / "saved.json").write_text(json.dumps(recorded, separators=(",", ":")) + "\n", encoding="utf-8")
