"""The stages that go from clips to intermediate results and to feature tables."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from accentlab.analysis.analyser import Analyser, is_user_defined
from accentlab.analysis.engine import Clips
from accentlab.analysis.store import Store
from accentlab.audio.altered import AlteredClip
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.pipeline import layout, places
from accentlab.pipeline.own_work import hash_node_inputs
from accentlab.pipeline.stage import Config, build, nodes, write_json
from accentlab.pipeline.tables import load_tables, save_table
from accentlab.storage import archive
from accentlab.storage.fingerprints import code_digest
from accentlab.storage.usage import used


def _clips_and_copies() -> tuple[Clips, list[Clip]]:
    every = places.placed(archive.load(layout.CLIPS))
    own = [clip for clip in every if not isinstance(clip, AlteredClip)]
    return Clips(own, Store(layout.store()), progress=True), every[len(own) :]


def project_clips() -> Clips:
    """The project's clips, on its lasting store."""
    return _clips_and_copies()[0]


def _needs_text(analyser: Analyser) -> bool:
    return any(step.reads_text for step in analyser.lineage())


def _analyse(clips: Clips, copies: list[Clip], analysers: list[Analyser]) -> None:
    """One pass over each clip and copy. A crop has no text, and is kept from what needs one."""
    Clips([*clips, *(copy for copy in copies if copy.text)], clips.store, progress=True).analyse(analysers)
    bare = Clips([copy for copy in copies if not copy.text], clips.store, progress=True)
    bare.analyse([analyser for analyser in analysers if not _needs_text(analyser)])


def run_step(config: Config) -> tuple[Clips, list[Analyser]]:
    """Fill the store with an intermediate result. Frames are too large to keep twice, so the output only names them."""
    (clips, copies), analysers = _clips_and_copies(), [build(node) for node in config["analysers"]]
    _analyse(clips, copies, analysers)
    write_json(sorted(analyser.key for analyser in analysers), Path(config["output"], "stored.json"))
    return clips, analysers


@dataclass
class FeatureSet:
    """One of a stage's feature sets: its settings, the extractor that they give, and where its table goes."""

    node: Config
    extractor: Extractor
    clips: Clips
    folder: Path
    copies: list[Clip]
    _fitted: bool = False

    def fit_on_background(self) -> Extractor:
        """Let the extractor learn, if it does, from the clips that are neither test nor a given devel split.

        The store keeps the result, so a change to another set of the same stage doesn't refit it.
        """
        if self._fitted or type(self.extractor).fit is Extractor.fit:
            return self.extractor
        background = self.clips.take(archive.load(layout.BACKGROUND).tolist())
        code = code_digest(*(part["_target_"] for part in nodes(self.node)))
        heard = [(clip.audio_key, clip.text, clip.phones) for clip in background]
        names = [(clip.id, clip.path) for clip in background] if is_user_defined(self.extractor) else []
        key = archive.digest([self.extractor, code, heard, names, hash_node_inputs(self.node)])
        file = used(layout.store() / "fitted" / key)
        try:
            self.extractor = archive.load(file)
        except InputError:  # It is missing or damaged.
            archive.save(self.extractor.fit(background), file)
            self.extractor = archive.load(file)
        self._fitted = True
        return self.extractor

    def write_table(self) -> Table:
        """Save the fitted extractor, and the features of every clip and of the copies that it can hear."""
        analysers = self.extractor.analysers()
        needs_text = any(map(_needs_text, analysers))
        copies = [copy for copy in self.copies if analysers and (copy.text or not needs_text)]
        rows, columns = save_table(self.fit_on_background(), self.clips, self.folder, copies)
        print(f"{unquote(self.folder.name)}: {rows:,} rows of {columns:,} features")
        return load_tables({"written": str(self.folder)})["written"]


def feature_sets(config: Config) -> list[FeatureSet]:
    """The stage's sets. What they need of each clip is computed first, in one pass over the audio."""
    clips, copies = _clips_and_copies()
    found = [FeatureSet(node, build(node), clips, Path(folder), copies) for folder, node in config["tables"].items()]
    _analyse(clips, copies, [analyser for features in found for analyser in features.extractor.analysers()])
    return found


def write_tables(config: Config) -> None:
    """All that a stage of feature sets has to do."""
    for features in feature_sets(config):
        features.write_table()
