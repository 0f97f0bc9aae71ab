"""A project's features, for analysis outside the pipeline."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import numpy as np

from accentlab.audio.altered import AlteredClip
from accentlab.errors import InputError, unknown
from accentlab.pipeline import layout
from accentlab.pipeline.own_work import folder_name
from accentlab.pipeline.tables import load_tables
from accentlab.storage import archive

if TYPE_CHECKING:
    import pandas


def load_features(project: str | Path, name: str) -> "pandas.DataFrame":
    """The feature set `name` of a project's last run: a column a feature, and a row a clip, indexed by the clip's id.

    A set with a row for each phone, such as `phone_rows`, repeats the clip's id for each of them.
    """
    import pandas

    project = Path(project).expanduser()
    folders = {file.parent.name: str(file.parent) for file in (project / layout.FEATURES).glob("*/*/columns")}
    if not folders:
        raise InputError(f"{project} holds no features. Name a project folder in which `dvc repro` has run.")
    if folder_name(name) not in folders:
        raise unknown("feature set of this project:", name, map(unquote, folders))
    table = load_tables({name: folders[folder_name(name)]})[name]
    clips = archive.load(project / layout.CLIPS)
    ids = np.array([clip.id for clip in clips if not isinstance(clip, AlteredClip)], object)
    if len(ids) != len(table.values) if table.owners is None else len(ids) <= table.owners.max(initial=0):
        raise InputError(f"The corpus has changed since {name!r} was extracted. Run `dvc repro` in {project}.")
    index = pandas.Index(ids if table.owners is None else ids[table.owners], name="id")
    return pandas.DataFrame(np.array(table.values), index, table.names, copy=False)
