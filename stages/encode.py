"""One pass of the encoder over each clip, for all that reads it: pooled layers and phone-state posteriors."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.pipeline.extraction import run_step

    clips, readers = run_step(config)
    passes = {step.key for reader in readers for step in reader.lineage() if step.pretrained}
    print(f"{len(clips):,} clips, each through {len(passes)} encoder for {len(readers)} kinds of result")
