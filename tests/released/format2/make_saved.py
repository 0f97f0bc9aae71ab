"""Generate saved.tar.xz and saved.json: a small saved file of every kind, and its output on new clips.

Run it only on the code of version 0.2.0 (commit e6211dc): `PYTHONPATH=CHECKOUT/src python make_saved.py DIRECTORY`.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from accentlab.analysis.engine import Clips
from accentlab.analysis.store import Store
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pinning import pin
from accentlab.features import ImportedFeatures, TableFeatures, own_extractor
from accentlab.learners import own_learner
from accentlab.models import Block, Fusion, Model, Task
from accentlab.models.fusion import fuse
from accentlab.models.selection import select
from accentlab.models.system import train_system
from accentlab.phones import training
from accentlab.phones.language_models import train_language_set
from accentlab.pipeline.composition import compose_config
from accentlab.pipeline.overlays import INSTALLED, choices
from accentlab.pipeline.stage import build
from accentlab.scoring.labels import ASPECTS
from accentlab.storage import archive
from accentlab.text import lexicon

HERE = Path(__file__).absolute().parent
IVECTOR_SETTINGS = {"mixtures": 4, "rank": 4, "iterations": 3, "background_iterations": 3}
FEATURE_SETTINGS = {
    "audio_words": {"words": 8, "assignments": 2},
    "autoencoder": {"spectrogram": {"bands": 16}, "levels": [-50], "units": 4, "steps": 20},
    "ivector_mfcc": IVECTOR_SETTINGS,
    "ivector_plp": IVECTOR_SETTINGS,
    "supervector": {"mixtures": 2, "background_iterations": 3},
    "ngrams": {"min_count": 8},
    "phone_frames": {"components": 2},
    "prlm_european": {"models": {"file": "studio.languages"}},
    "prlm_telephone": {"models": {"file": "telephone.languages"}},
}
#: The fixture's name, the file in conf/learner, and overrides. Variants save other attributes when fitted.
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
#: Feature sets that run on the encoder. The others with a tokeniser use the MFCC ones, which are faster to test.
ENCODER_FEATURES = ("encoder", "phone_frames", "phone_offset", "pronunciation")

os.chdir(sys.argv[1])
if not Path("corpus").exists():
    subprocess.run([sys.executable, HERE.parent / "speech.py", "corpus"], check=True)
corpus, store = read_corpus("corpus/manifest.csv"), Store(Path("store").absolute())
clips = Clips(inspect_audio(corpus.clips).clips, store)
new_clips = inspect_audio(read_corpus("corpus/new.csv").clips).clips
Path("saved").mkdir(exist_ok=True)
os.chdir("saved")
shutil.copy(HERE / "user_code.py", ".")
encoder = pin("openai/whisper-small", frame_layers=[9], precision="float32")
recorded = {"models": {}, "unfamiliar": {}, "tokenisers": {}, "languages": {}}


def compose_small_config(head_file):
    heads = {"en": head_file, "es": "mfcc_es.tokeniser", "pt": head_file, "pt_BR": head_file}
    overrides = {"encoder": encoder, "heads": heads, "feature": FEATURE_SETTINGS}
    overrides |= {"all_tokenisers": ["${tokenisers.en}", "${tokenisers.es}"]}
    overrides |= {group: {name: {} for name in choices(INSTALLED, group)} for group in ("learner", "rule", "selector")}
    systems = {"all": {"features": choices(INSTALLED, "feature"), "learner": "ridge"}}
    return compose_config({"systems": systems, "selections": {}, "fusions": {}, "set": overrides}, INSTALLED)[1]


def make_final_task(column):
    target = read_target(corpus, column)
    task = Task.of(corpus, target, plan_fits(corpus, target, folds=3))
    return replace(task, fits=task.fits[-1:])


def fit_system(task, extractors, learner, blocks=None):
    """Return a system and its outcomes."""
    tables = {name: extractor.transform(clips) for name, extractor in extractors.items()}
    return train_system(task, extractors, tables, lambda _: blocks or [Block([name]) for name in tables], learner)


def save_model(name, task, predictor, bandwidth=None):
    """Save a model, load it again, and record its predictions."""
    file = Path(f"{name}.model")
    archive.save(Model(name, task.target, task.classes, predictor, bandwidth=bandwidth), file)
    answers = list(Model.load(file, code="user_code.py").answers(new_clips))
    recorded["models"][name] = [answer.scores.astype(float).round(6).tolist() for answer in answers]
    recorded["unfamiliar"][name] = [answer.unfamiliar for answer in answers]
    print(name, file.stat().st_size, recorded["models"][name], flush=True)


training.ON_ENCODER, training.ON_MFCCS = ([24, 24], [0, 1, 0]), ([32], [2, 0])
for name, language, source in (("encoder", "en", encoder), ("mfcc", "en", None), ("mfcc_es", "es", None)):
    if not (file := Path(f"{name}.tokeniser")).exists():
        source = source and Encoder(**source)
        archive.save(training.train_head(clips, language, source, copies=0, epochs=120), file)
encoder_config, config = compose_small_config("encoder.tokeniser"), compose_small_config("mfcc.tokeniser")
for name, selected_config in (("encoder", encoder_config), ("mfcc", config)):
    tokens = build(selected_config["tokenisers"]["en"])
    results = Clips(new_clips).stream(tokens)
    recorded["tokenisers"][name] = [" ".join(tokens.inventory[index] for index in item["phones"]) for item in results]

labels = np.array(corpus.columns["label"])
speech = {str(label): clips.take(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)}
for name, feature in (("studio", "prlm_european"), ("telephone", "prlm_telephone")):
    language_set = train_language_set(speech, list(map(build, config["all_tokenisers"])), telephone=name == "telephone")
    archive.save(language_set, Path(f"{name}.languages"))
    recorded["languages"][name] = build(config["feature"][feature]).transform(Clips(new_clips)).values.tolist()

corpus.columns["voice"] = [speaker.partition("_")[2] for speaker in corpus.speakers]  # Small learners can learn this.
tasks = {"classes": make_final_task("voice"), "numbers": make_final_task("pace")}
ridge = build(config["learner"]["ridge"] | {"kernels": ["linear"], "alpha": [0.1]})
nodes = {
    name: (encoder_config if name.startswith(ENCODER_FEATURES) else config)["feature"][name]
    for name in choices(INSTALLED, "feature")
}
clips.analyse([analyser for node in nodes.values() for analyser in build(node).analysers()])
extractors = {name: build(node).fit(clips) for name, node in nodes.items()}
for file_name, key_column in (("imported.csv", "name"), ("table.csv", "path")):
    rows = [f"{Path(clip.path).name},{clip.duration},{len(clip.text)}\n" for clip in [*clips, *new_clips]]
    Path(file_name).write_text(f"{key_column},seconds,letters\n{''.join(rows)}", encoding="utf-8")
extractors["imported"] = ImportedFeatures(["imported.csv"])
extractors["table"] = TableFeatures("table.csv")
extractors["user_function"] = own_extractor("user_code.py:compute_band_levels", {"band_count": 4}).fit(clips)
extractors["user_subclass"] = own_extractor("user_code.py:ZeroCrossings", {})
for name, extractor in extractors.items():
    learner = build(config["learner"]["layer_ridge"]) if name == "encoder_layers" else ridge
    save_model(f"feature_{name}", tasks["numbers"], fit_system(tasks["numbers"], {name: extractor}, learner)[0])

mfcc = {"mfcc": extractors["mfcc"]}
for kind, task in tasks.items():
    systems = {}
    for name, file, overrides in LEARNERS:
        if (name, kind) != ("adaboost", "numbers"):
            systems[name] = fit_system(task, mfcc, build(config["learner"][file] | overrides))
            save_model(f"learner_{name}_{kind}", task, systems[name][0])
    members = {name: systems[name] for name in ("ridge", "svm", "forest", "lasso")}
    for name in choices(INSTALLED, "rule"):
        rule, _ = fuse(task, {key: member[1] for key, member in members.items()}, build(config["rule"][name]))
        kept = [member[0] if weight else None for member, weight in zip(members.values(), rule.weights_, strict=True)]
        save_model(f"rule_{name}_{kind}", task, Fusion(kept, rule))

task = tasks["classes"]
for name, reference, settings in (
    ("sklearn", "sklearn.linear_model.LogisticRegression", {"C": [0.1]}),
    ("lightgbm", "lightgbm.LGBMClassifier", {"n_estimators": 5, "min_child_samples": 3, "verbose": -1}),
    ("user_subclass", "user_code.py:NearestCentroid", {}),
):
    save_model(f"learner_{name}_classes", task, fit_system(task, mfcc, own_learner(reference, settings))[0])
for name, sets in (("genetic", ["mfcc", "pauses"]), ("genetic_rows", ["phone_rows"])):
    settings = {"population": 4, "generations": 2, "ratio": 5, "finalists": 2, "widen": False}
    parts = {item: extractors[item] for item in sets}
    tables = {item: extractor.transform(clips) for item, extractor in parts.items()}
    columns, _ = select(task, parts, tables, build(config["selector"][name] | settings))
    save_model(f"selection_{name}", task, fit_system(task, parts, ridge, [Block(sets, columns["final"])])[0])
parts = {item: extractors[item] for item in ("prlm_2_class", "mfcc")}
save_model("joined_classes", task, fit_system(task, parts, ridge)[0])
save_model("band_limited", task, fit_system(task, mfcc, ridge)[0], bandwidth=4000)

random = np.random.default_rng(0)
phones = [tuple(" ".join(variants[0]) for _, variants in lexicon.transcript(clip, "en")) for clip in clips]
clips = Clips([replace(clip, phones=words) for clip, words in zip(clips, phones, strict=True)], store)
rated = replace(
    corpus,
    columns=corpus.columns | dict.fromkeys(ASPECTS, corpus.columns["pace"]),
    phone_scores=[random.choice([2.0, 1.0], len(" ".join(words).split()), p=[0.9, 0.1]).tolist() for words in phones],
    word_scores=[random.choice([10.0, 6.0], len(words), p=[0.8, 0.2]).tolist() for words in phones],
)
trainer = build(encoder_config["scorer"] | {"copies": 0, "specialists": 1, "adaptation_folds": 2})
trainer.ensemble.set_params(members=2, width=8, epochs=40, learning_rate=0.01)
scorer, _ = trainer.train(clips, rated, task.fits)
archive.save(scorer, Path("tiny.scorer"))
recorded["scorer"] = [scorer.score(clip.path, clip.text) for clip in new_clips]

shutil.rmtree("__pycache__", ignore_errors=True)
with tarfile.open(HERE / "saved.tar.xz", "w:xz") as packed:
    packed.add(".")
(HERE / "saved.json").write_text(json.dumps(recorded, separators=(",", ":")) + "\n", encoding="utf-8")
