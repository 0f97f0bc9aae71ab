"""What the feature sets and the scorer need, and whether a corpus and this installation can give it."""

from typing import Any

from accentlab import shipped
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.sheets.cells import some
from accentlab.encoders.pinning import pin
from accentlab.errors import InputError, unknown
from accentlab.pipeline import layout, own_work
from accentlab.pipeline.composition import used_features
from accentlab.pipeline.own_work import IMPORTED, TABLE
from accentlab.pipeline.stage import Config, build, nodes
from accentlab.pipeline.traits import Traits
from accentlab.scoring.labels import read_ratings
from accentlab.storage.fingerprints import library_version

#: How to get the libraries that nothing installs unasked.
ADVICE = {"opensmile": "openSMILE: install accentlab's `opensmile` extra, whose licence allows research use only"}


def lacks(node: Config, corpus: Corpus, traits: Traits) -> str | None:
    """Why this corpus or installation can't give a feature set, if it can't."""
    if traits.nodes(node, "reads_text") and (bare := [clip.id for clip in corpus.clips if not clip.text]):
        return f"needs a transcript of every clip in a `text` column, and there is none for {some(bare)}"
    for part in traits.nodes(node, "needs_library"):
        if not library_version(library := traits.of(part)["needs_library"]):
            return f"needs {ADVICE.get(library, f'{library}, which is not installed')}"
    return None


def _features(params: Config, config: Config, corpus: Corpus, traits: Traits) -> dict[str, Config]:
    features = {}
    for name in used_features(params):
        if name.startswith(IMPORTED):
            if (files := corpus.feature_files.get(name.removeprefix(IMPORTED))) is None:
                raise unknown("imported feature set", name, [IMPORTED + known for known in corpus.feature_files])
            features[name] = {"_target_": "accentlab.features.ImportedFeatures", "files": files}
        elif reason := lacks(node := own_work.feature_node(name, config), corpus, traits):
            raise InputError(f"The feature set {name!r} {reason}.")
        else:
            features[name] = node
    return features


def _pin_inputs(used: Any, device: str, traits: Traits) -> None:
    """Settle the encoder's precision and weights, and make file names work from a queued experiment's folder."""
    pinned: dict[str, Config] = {}
    for node in nodes(used):
        if traits.of(node).get("pretrained") and "_folder" not in node:
            settings = {key: value for key, value in node.items() if key != "_target_"}
            if (key := repr(settings)) not in pinned:
                pinned[key] = pin(**settings, device=device)
            node.update(pinned[key])
        if "file" in node and not node["file"].startswith("shipped:"):
            node["file"] = str(layout.workspace() / shipped.locate(node["file"]))


def _check_tokenisers(name: str, node: Config | None, traits: Traits) -> None:
    """Refuse a tokeniser that doesn't fit its encoder. The default encoder goes unchecked, which saves loading them."""
    for part in traits.nodes(node, "tied_to_encoder"):
        encoder = part.get("encoder")
        if encoder and (encoder["weights"], encoder["frame_layers"]) != (shipped.ENCODER_WEIGHTS, shipped.FRAME_LAYERS):
            try:
                build(part).inputs()
            except InputError as error:
                raise InputError(
                    f"{name} can't run on {encoder['name']}. {error} The feature sets `encoder_layers`, `encoder` "
                    "and `encoder_last` need no tokeniser."
                ) from error


def settled(params: Config, config: Config, corpus: Corpus, traits: Traits) -> tuple[dict[str, Config], Config | None]:
    """The nodes of the feature sets in use, by name, and of the scorer if one is trained: checked, encoders pinned."""
    features = _features(params, config, corpus, traits)
    scorer = config["scorer"] if params["train_scorer"] else None
    if scorer and (reason := lacks(scorer, corpus, traits)):
        raise InputError(f"Training a scorer {reason}.")
    if scorer:
        read_ratings(corpus)
    traits.check_keys([features, scorer])
    _pin_inputs([features, scorer], params["device"], traits)
    for name, node in features.items():
        _check_tokenisers(f"The feature set {name!r}", node, traits)
        if node["_target_"] == own_work.EXTRACTOR:
            own_work.check(node)
    _check_tokenisers("Training a scorer", scorer, traits)
    for node in traits.nodes([features, scorer], "has_checks"):
        own_work.check(node)
    return features, scorer


def sound_aligner(params: Config, config: Config, features: dict[str, Config], traits: Traits) -> Config | None:
    """The node that `find_sounds` listens with, pinned; None where that stage has nothing to do."""
    if params["sounds"] not in ("auto", True, False):
        raise unknown("value of `sounds`:", params["sounds"], ["auto", "true", "false"])
    alignment = config["phone_measures"]["alignment"]
    head = shipped.locate(config["heads"]["en"]).name
    in_use = any(shipped.locate(node["file"]).name == head for node in nodes(features) if "file" in node)
    if not (in_use if params["sounds"] == "auto" else params["sounds"]):
        return None
    _pin_inputs(alignment, params["device"], traits)
    if params["sounds"] == "auto" and alignment["tokens"]["posteriors"] not in nodes(features):
        return None
    _check_tokenisers("`sounds: true`", alignment, traits)
    return alignment


def obstacles(params: Config, features: dict[str, Config], corpus: Corpus, traits: Traits) -> dict[str, str | None]:
    """For each system and fusion, why it can't run on another corpus than its own, if it can't."""

    def first(reasons: dict[str, str | None], names: list[str]) -> str | None:
        return next(filter(None, map(reasons.get, names)), None)

    sets = {
        name: "reads features from a file" if name.startswith((IMPORTED, TABLE)) else lacks(node, corpus, traits)
        for name, node in features.items()
    }
    sets |= {name: first(sets, entry["features"]) for name, entry in params["selections"].items()}
    systems = {name: first(sets, entry["features"]) for name, entry in params["systems"].items()}
    return systems | {name: first(systems, entry["systems"]) for name, entry in params["fusions"].items()}
