"""Forced alignment of each clip to its transcript. `accentlab align` writes the same as Praat TextGrids."""

from accentlab.pipeline.stage import stage, write_json

with stage(__file__) as config:
    from pathlib import Path

    from accentlab.pipeline.extraction import run_step

    clips, (alignment, *_) = run_step(config)
    failed = [index for index, found in enumerate(clips.stream(alignment)) if not len(found["phones"])]
    write_json(failed, Path(config["output"], "unaligned.json"))
    print(f"{len(clips) - len(failed):,} of {len(clips):,} clips aligned")
