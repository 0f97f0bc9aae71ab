"""Train a model for `accentlab score` on sentence, word and phone ratings."""

from accentlab.pipeline.stage import build, stage, write_json

with stage(__file__) as config:
    from accentlab.pipeline import layout
    from accentlab.pipeline.extraction import project_clips
    from accentlab.storage import archive

    corpus, _, plan, *_ = archive.load(layout.CORPUS)
    scorer, figures = build(config["trainer"]).train(project_clips(), corpus, plan.fits)
    archive.save(scorer, layout.SCORER / "english.scorer")
    write_json(figures, layout.SCORER / "metrics.json")
    for split, found in figures.items():
        print(f"Pearson on {split}:", ", ".join(f"{name} {value:.3f}" for name, value in found["pearson"].items()))
