"""What `prepare` measured in each clip's audio. It names no participant, so it is pushed to the DVC remote."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from accentlab.corpora.inspection import Inspection
from accentlab.corpora.training_data import TrainingData
from accentlab.errors import InputError
from accentlab.pipeline import layout
from accentlab.storage import archive


def pin_inspection(inspection: Inspection, inputs_digest: str) -> Inspection:
    """Return `inspection` with the saved measurements if those had the same `inputs_digest`; else save its own.

    A co-author runs `prepare` again, as its other outputs aren't pushed. Their processor may round differently, and
    one speech boundary that moved by a frame would make every later stage rerun.
    """
    kept = inspection.kept.tolist()
    with suppress(InputError):  # The file is missing or damaged.
        saved = archive.load(layout.INSPECTION)
        if (saved["inputs_digest"], saved["kept"].tolist()) == (inputs_digest, kept):
            clips = [
                replace(clip, duration=duration, speech=speech)
                for clip, duration, speech in zip(inspection.clips, saved["durations"], saved["speech"], strict=True)
            ]
            return replace(inspection, clips=clips, sample_digests=saved["sample_digests"])
    measurements = {
        "inputs_digest": inputs_digest,
        "kept": np.asarray(inspection.kept),
        "durations": [clip.duration for clip in inspection.clips],
        "speech": [clip.speech for clip in inspection.clips],
        "sample_digests": inspection.sample_digests,
    }
    archive.save(measurements, layout.INSPECTION)
    return inspection


def load_training_data(project: Path) -> TrainingData | None:
    """Return what identifies the clips that the project's models were trained on, or None before `prepare` has run."""
    if not (project / layout.CORPUS).is_file():
        return None
    corpus, _, plan, *_ = archive.load(project / layout.CORPUS)
    rows = plan.fits[-1].train
    sample_digests = []
    if (project / layout.INSPECTION).is_file():
        all_sample_digests = archive.load(project / layout.INSPECTION)["sample_digests"]
        sample_digests = [all_sample_digests[row] for row in rows]
    training = corpus.take(rows)
    return TrainingData(training.clips, set(sample_digests), set(training.speakers or ()))
