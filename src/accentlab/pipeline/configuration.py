"""From the composed configuration to one small file a stage, which changes only when that stage must run again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from accentlab import shipped
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.plan import Plan
from accentlab.corpora.reading import list_clips
from accentlab.corpora.target import Target
from accentlab.errors import InputError, unknown
from accentlab.pipeline import corpus_keys, layout, ledger, outputs, own_work, places, repeats, study, testing
from accentlab.pipeline.composition import ENTRIES, overlay
from accentlab.pipeline.contents import corpus_state, hash_clips
from accentlab.pipeline.corpus_keys import COPY_KEYS
from accentlab.pipeline.needs import obstacles, settled, sound_aligner
from accentlab.pipeline.seeds import seeded
from accentlab.pipeline.stage import Config, config_file, keep, nodes, write_json
from accentlab.pipeline.template import check_current, script, stages_writing
from accentlab.pipeline.traits import Traits
from accentlab.storage.digests import file_digest
from accentlab.storage.fingerprints import code_digest
from accentlab.storage.own_code import project_file
from accentlab.storage.yaml_files import read_yaml

#: The keys of params.yaml that place work, and change no result.
COMPUTE_KEYS = ("workers", "device", "scheduler")
#: A stage's file name, the folders that it must leave behind, and its settings (None if it has nothing to do).
StageConfig = tuple[tuple[str, ...], list[Path], Config | None]


def _entries(params: Config, config: Config, tables: dict[str, str], numeric: bool) -> Iterator[StageConfig]:
    """The items of the `foreach` stages, and what the link before each of those stages must hash for them."""
    stages = {"selections": "select_features", "systems": "train", "fusions": "fuse"}
    for kind, (inputs, method) in ENTRIES.items():
        links = {}
        for name, entry in params[kind].items():
            selections = {
                item: params["selections"][item]["features"] for item in entry[inputs] if item in params["selections"]
            }
            sets = [part for item in entry[inputs] for part in selections.get(item, [item]) if kind != "fusions"]
            if method == "learner" and own_work.is_own_learner(entry[method], config):
                node = own_work.learner_node(entry, config)
            else:
                node = overlay(config[method][entry[method]], entry["set"], f"{kind}.{name}.set")
            own_work.check(node, numeric=numeric if method == "learner" else None)
            settings = {
                "name": name,
                inputs: entry[inputs],
                method: seeded(node, params["seed"]),
                "tables": {part: tables[part] for part in sets},
                "selections": selections,
            }
            members = [layout.SYSTEMS / item for item in entry[inputs] if kind == "fusions"]
            links[name] = [
                *settings["tables"].values(),
                *map(str, members),
                *(str(layout.SELECTIONS / s) for s in selections),
            ]
            yield (stages[kind], name), [], settings
        yield ("link", kind), [layout.LINKS / kind], {"kind": kind, "inputs": links} if links else None


def _tests(
    params: Config, features: dict[str, Config], trained_on: Corpus, target: Target, traits: Traits
) -> Iterator[StageConfig]:
    """The items of `prepare_test` and `evaluate`. A system that can't run on a corpus is left out, with a note."""
    for name, entry in params["test_corpora"].items():
        corpus, _ = testing.read_test_corpus(name, entry, params, target, trained_on.speakers)
        testing.check_speakers(name, entry, corpus, trained_on)
        outputs.check_outside([entry["path"], *(clip.path for clip in corpus.clips)], outputs.declared(params))
        why = obstacles(params, features, corpus, traits)
        if all(why.values()):
            raise InputError(f"No system can run on the test corpus {name!r}: each {next(iter(why.values()))}.")
        settings = {
            "name": name,
            "entry": entry,
            "params": {key: params[key] for key in testing.KEYS},
            "notes": [f"{item} isn't tested on {name}: it {reason}." for item, reason in why.items() if reason],
            "state": corpus_state(corpus),
        }
        places.save_clip_paths(corpus.clips, test_corpus=name)
        yield ("prepare_test", name), [], settings
        yield ("evaluate", name), [], {"name": name, "systems": [item for item, reason in why.items() if not reason]}


def stage_configs(
    params: Config, config: Config, corpus: Corpus, target: Target, plan: Plan, traits: Traits
) -> Iterator[StageConfig]:
    """What every stage of dvc.yaml is to do."""
    features, scorer = settled(params, config, corpus, traits)
    pipeline, staged = read_yaml(Path("dvc.yaml")), traits.nodes([features, scorer], "stage")
    if (aligner := sound_aligner(params, config, features, traits)) and traits.nodes(features, "pretrained"):
        # The encoder runs anyway, and `find_sounds` would otherwise run it a second time.
        staged = traits.nodes([staged, aligner["tokens"]["posteriors"]], "stage")
    for step in stages_writing(pipeline, layout.STEPS):
        analysers = [node for node in staged if traits.of(node)["stage"] == step]
        folder = layout.STEPS / step
        yield (step,), [folder], {"analysers": analysers, "output": str(folder)} if analysers else None

    stage_of = {
        name: own_work.STAGES.get(node["_target_"]) or config["stage_of"][name] for name, node in features.items()
    }
    tables = {name: str(layout.FEATURES / stage_of[name] / own_work.folder_name(name)) for name in features}
    feature_stages = stages_writing(pipeline, layout.FEATURES)
    if strays := set(stage_of.values()) - set(feature_stages):
        raise unknown("stage in conf/feature:", strays.pop(), feature_stages)
    for stage in feature_stages:
        own = {tables[name]: node for name, node in features.items() if stage_of[name] == stage}
        yield (stage,), [layout.FEATURES / stage], {"tables": own} if own else None

    traits.check_keys([[*config[method].values()] for _, method in ENTRIES.values() if method in config])
    yield from _entries(params, config, tables, target.numeric)
    control = {"extractor": config["feature"]["pauses"], "learner": seeded(config["control_learner"], params["seed"])}
    yield ("train_control",), [layout.CONTROL], control if params["pause_control"] else None
    yield ("find_sounds",), [layout.SOUNDS], {"alignment": aligner, "target": target.name} if aligner else None
    yield ("train_scorer",), [layout.SCORER], {"trainer": seeded(scorer, params["seed"])} if scorer else None
    encoders = [{key: node[key] for key in node if key != "_folder"} for node in traits.nodes(features, "pretrained")]
    yield (
        ("report",),
        [layout.RESULTS / "submissions"],
        {"params": _shown(params), "tables": tables, "encoders": encoders},
    )
    # Last, so that a mistake is reported before a new corpus's recordings are hashed.
    located = places.with_full_paths(params, layout.workspace())
    if params["test_corpora"]:
        yield from _tests(located, features, corpus.take(plan.fits[-1].train), target, traits)
    described = {key: located[key] for key in (*study.CORPUS_KEYS, *study.PLAN_KEYS, *COPY_KEYS, "repeats")}
    yield ("prepare",), [], described | {"state": corpus_state(corpus)}


def _file_digests(settings: Config | None) -> list[str]:
    """Hash the files that `settings` name. Their absolute paths are in no stage's file."""
    files = [file for node in nodes(settings) for file in node.get("files", [node["file"]] if "file" in node else [])]
    tables = [project_file(node["table"]) for node in nodes(settings) if "table" in node]
    digests = [file_digest(path, layout.stat_cache()) for path in (*map(shipped.locate, dict.fromkeys(files)), *tables)]
    for node in nodes(settings):
        digests += filter(None, [own_work.hash_node_inputs(node)])
        digests += [hash_clips(list_clips(node[key])) for key in ("natives", "stressed") if node.get(key)]
    return digests


def _shown(params: Config) -> Config:
    """The params that the report prints: those that shape results, and of an absolute path only its last part."""

    def short(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: short(item) for key, item in value.items()}
        return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value

    shown = {key: value for key, value in params.items() if key not in COMPUTE_KEYS}
    return places.with_paths(shown, short) | {"set": short(params["set"])}


def configure(params: Config, config: Config) -> None:
    """Check everything that can be checked without opening audio, and write the stages' files."""
    if not params["systems"]:
        raise InputError("params.yaml lists no systems.")
    if params["reference"] not in (None, *(names := [*params["systems"], *params["fusions"]])):
        raise unknown("reference system", params["reference"], names)
    if params["workers"] is not None and not (isinstance(params["workers"], int) and params["workers"] > 0):
        raise InputError(f"`workers` is {params['workers']!r}, but should be a count, or null for one a core.")
    if str(params["device"]).partition(":")[0] not in ("auto", "cpu", "cuda"):
        raise unknown("device", params["device"], ["auto", "cpu", "cuda"])
    params = corpus_keys.checked(params)
    check_current(read_yaml(Path("dvc.yaml")))
    located = places.with_full_paths(params, layout.workspace())
    corpus = study.load_corpus(located, layout.store())
    target, plan = study.target_and_plan(corpus, params)
    repeats.further_plans(corpus, plan, params)
    written = outputs.declared(params)
    outputs.check_outside([located["corpus"], *(clip.path for clip in corpus.clips)], written)
    outputs.make_way(written)
    places.delete_test_clip_paths()
    places.note("test_corpora", located["test_corpora"])

    persistent_outputs = outputs.find_persistent_outputs()
    persistent = {Path(path) for paths in persistent_outputs.values() for path in paths}
    files: dict[Path, object] = {
        config_file("compute"): {key: params[key] for key in COMPUTE_KEYS},
        config_file("outputs"): [path.as_posix() for path in written if path not in persistent],
    }
    paths: dict[str, list[str]] = {}
    traits = Traits(layout.stat_cache())
    for name, folders, settings in stage_configs(params, config, corpus, target, plan, traits):
        modules = sorted({node["_target_"] for node in nodes(settings)})
        files[config_file(*name)] = {
            "settings": places.hide(settings, paths.setdefault(config_file(*name).as_posix(), [])),
            "folders": [folder.as_posix() for folder in folders],
            "persistent_outputs": persistent_outputs.get(name[0], []),
            "modules": modules,
            "code": settings and code_digest(script(name[0]), *modules),
            "files": _file_digests(settings),
        }
    places.note("settings", paths)
    places.save_clip_paths(corpus.clips)
    with ledger.recording():
        for path, content in files.items():
            write_json(content, path)
        for folder in layout.BY_ENTRY:
            keep(folder)
