"""Making a project folder for a user's corpus."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from accentlab import shipped
from accentlab.corpora.corpus import Corpus
from accentlab.encoders.finding import names_folder
from accentlab.errors import InputError, unknown
from accentlab.pipeline import layout, places, study
from accentlab.pipeline.composition import ENTRIES, compose_config
from accentlab.pipeline.launcher import mark_executable
from accentlab.pipeline.needs import lacks
from accentlab.pipeline.overlays import INSTALLED, choices, read_params
from accentlab.pipeline.stage import Config
from accentlab.pipeline.template import SUPPORT_FILES, TEMPLATE, project_pipeline
from accentlab.pipeline.traits import Traits

FILES = {
    ".gitignore": "__pycache__/\n/.store\n/data/\n/models/\n/scorer/\n/dvc_plots/\n"
    "/results/*\n!/results/metrics.json\n",
    ".dvcignore": (TEMPLATE / ".dvcignore").read_text(encoding="utf-8"),
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    **SUPPORT_FILES,
}
COMMENTS = {
    "corpus": "The one file to edit. Run `dvc repro` afterwards. `accentlab defaults` lists every key.",
    "hold_out": "Shares of the speakers to set aside. With no devel split, devel is pooled over five folds.",
    "augment": "Also train on crops and on copies with noise, echoes or a telephone line, for use on other audio.",
    "selections": "`accentlab defaults` also names the feature sets, learners, selectors and rules.",
    "set": "Changes to their settings, such as {learner: {svm: {C: [0.1, 1]}}}. A misspelt key is refused.",
}


def _flow(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=10_000, allow_unicode=True)[1:-2]


def _params_text(params: Config) -> str:
    lines = []
    for key, value in params.items():
        if key in COMMENTS:
            lines += ["", f"# {COMMENTS[key]}"]
        if key in ENTRIES and value:
            lines += [f"{key}:", *(f"  {name}: {_flow(entry)}" for name, entry in value.items())]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return "\n".join(lines[1:]) + "\n"


def _leave_out_impossible(params: Config, config: Config, corpus: Corpus) -> list[str]:
    """Take out of `params` all that rests on a feature set that can't be had, and say why."""
    traits = Traits()
    encoder = config["encoder"]["name"]

    def obstacle(node: Config) -> str | None:
        if encoder != shipped.ENCODER and traits.nodes(node, "tied_to_encoder"):
            return f"needs a tokeniser that was trained on {encoder} (see `accentlab train-tokeniser`)"
        return lacks(node, corpus, traits)

    reasons = {name: why for name, node in config["feature"].items() if (why := obstacle(node))}
    notes, gone = [], set(reasons)
    for kind, (inputs, _) in ENTRIES.items():
        for name, entry in list(params[kind].items()):
            missing = [
                item for item in entry[inputs] if item in gone and (kind != "fusions" or item not in params["systems"])
            ]
            if kind == "fusions" and len(entry[inputs]) - len(missing) > 1:
                entry[inputs] = [item for item in entry[inputs] if item not in missing]
            elif missing:
                reasons[name] = reasons[missing[0]]
                notes.append(f"Left out {name}: it {reasons[name]}.")
                gone.add(name)
                del params[kind][name]
    if not params["systems"]:
        raise InputError(f"Every system of this recipe {next(iter(reasons.values()))}.")
    return notes


def _commit(folder: Path) -> None:
    """DVC's experiments need a commit to start from, which a user with no git identity couldn't make."""

    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)

    git("init")
    for key, stand_in in (("user.name", "accentlab"), ("user.email", "accentlab@localhost")):
        if not git("config", key).stdout.strip():
            git("config", key, stand_in)
    git("add", ".")
    mark_executable(folder)
    if (done := git("commit", "--no-gpg-sign", "--no-verify", "-m", "Start an accentlab project")).returncode:
        raise InputError(f"{folder} is ready, but git couldn't commit it: {done.stderr.strip()}")


def _from_project(written: str, folder: Path) -> str:
    """A path as the user typed it, but if it is relative, then to the project's folder."""
    if written.startswith((os.sep, "~", "$")):
        return written
    return os.path.relpath(places.expand(written, Path.cwd()), folder.resolve())


def create_project(
    folder: Path, recipe: str, given: Config, *, encoder: str | None = None, share_store: Path | None = None
) -> list[str]:
    """Write the project, and return what the user should know.

    `given` holds keys of params.yaml. `share_store` is a project whose store this one is to use too.
    """
    conf = INSTALLED
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and isn't an empty folder. Choose another.")
    if not shutil.which("git"):
        raise InputError("A project folder needs git, which isn't installed.")
    if recipe not in choices(conf, "recipe"):
        raise unknown("recipe", recipe, choices(conf, "recipe"))
    settings = places.with_full_paths(read_params(conf / "defaults.yaml") | given, Path.cwd())
    if given["corpus"] != "demo":
        source = Path(settings["corpus"]).resolve()
        if folder.resolve().is_relative_to(source):
            raise InputError(f"{folder} is inside the corpus, which is only ever read. Choose a folder outside it.")
        given = given | {"corpus": _from_project(given["corpus"], folder)}
    if share_store and not (share_store / "dvc.yaml").is_file():
        raise InputError(f"{share_store} is no project folder, so it has no store to share.")

    corpus = study.load_corpus(settings, layout.store(share_store or folder))
    target, plan = study.target_and_plan(corpus, settings)
    preset = read_params(conf / "recipe" / f"{recipe}.yaml")
    by_kind = {kind: preset.pop(kind, {}) for kind in ("classes", "numbers")}
    params: Config = given | {"target": target.name, "hold_out": settings["hold_out"]}
    params |= (
        {"augment": False}
        | {key: {} for key in (*ENTRIES, "set")}
        | preset
        | by_kind["numbers" if target.numeric else "classes"]
    )
    if encoder:
        name = _from_project(encoder, folder) if names_folder(encoder) else encoder
        params["set"] = params["set"] | {"encoder": params["set"].get("encoder", {}) | {"name": name}}
    notes = _leave_out_impossible(params, compose_config(params, conf)[1], corpus)
    if corpus.splits:
        params["hold_out"] = settings["hold_out"]

    files = FILES | {"params.yaml": _params_text(params), "dvc.yaml": project_pipeline()}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    if share_store:
        store = os.path.relpath((share_store / layout.STORE).resolve(), folder.resolve())
        (folder / layout.STORE).symlink_to(store, target_is_directory=True)
    _commit(folder)

    kind = "a number" if target.numeric else f"{len(set(target.values[plan.background]))} classes"
    speakers = f"{len(set(corpus.speakers)):,} speakers" if corpus.speakers else "no speaker ids"
    summary = f"{len(corpus):,} clips, {speakers}. The target is {target.name!r}: {kind}."
    return [summary, *filter(None, [target.note]), *notes]
