"""Measure every system, and write the metrics, predictions, tables and report."""

from accentlab.pipeline.stage import keep, stage

with stage(__file__, parallel=False) as config:
    from accentlab.pipeline import layout
    from accentlab.pipeline.gathering import gather
    from accentlab.report.outputs import write_results

    write_results(gather(config), layout.RESULTS, embed_clips=config["params"]["embed_clips"])
    keep(layout.RESULTS / "clips")
    print((layout.RESULTS / "leaderboard.txt").read_text(encoding="utf-8"))
