"""The copies that `augment` and `robustness` ask for."""

from dataclasses import replace

import numpy as np

from accentlab.audio.altered import AlteredClip
from accentlab.audio.bandwidth import shared_bandwidth
from accentlab.audio.clip import Clip
from accentlab.corpora.copies import make_copies
from accentlab.models.task import Task
from accentlab.pipeline.stage import Config

#: The most copies to make for the report alone: a hundred of each kind.
TRIAL_COPIES = 400


def add_copies(clips: list[Clip], tasks: list[Task], params: Config) -> tuple[list[AlteredClip], list[Task]]:
    """Copies of the inspected clips that are not test, and each seed's task with them. Seeds share their test split."""
    if not (params["augment"] or params["robustness"] is True):
        return [], tasks
    rows, trained = tasks[0].fits[-1].train, params["augment"]
    bandwidth = shared_bandwidth([clips[row] for row in rows])
    most = params["max_copies"] if trained else min(params["max_copies"], TRIAL_COPIES)
    altered, copies = make_copies(clips, rows, most=most, trained=trained, bandwidth=bandwidth)
    seconds = np.concatenate([np.asarray(tasks[0].seconds), [copy.duration for copy in altered]])
    changes: Config = {"seconds": seconds, "copies": copies, "bandwidth": bandwidth if trained else None}
    return altered, [replace(task, **changes) for task in tasks]
