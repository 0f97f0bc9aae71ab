"""MFCC and RASTA-PLP frames with their speech masks, from which the shifted delta cepstra follow."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import StaticCepstra
    from accentlab.pipeline.extraction import run_step

    clips, cepstra = run_step(config)
    kinds = [frames.kind for frames in cepstra if isinstance(frames, StaticCepstra)]
    print(f"{len(clips):,} clips, as {' and '.join(kinds)} frames")
