"""Phone-loop decoding of each clip's posteriors, for each tokeniser."""

from accentlab.pipeline.stage import stage, write_json

with stage(__file__) as config:
    from pathlib import Path

    from accentlab.pipeline.extraction import run_step

    clips, tokenisers = run_step(config)
    silent = [index for index, found in enumerate(clips.stream(tokenisers[0])) if not found["phones"].any()]
    write_json(silent, Path(config["output"], "no_phones.json"))
