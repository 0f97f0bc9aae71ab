"""Genetic feature selection. A killed run goes on from its last generation."""

from accentlab.pipeline.stage import build, stage

with stage(__file__) as config:
    from accentlab.models.selection import select
    from accentlab.pipeline import layout
    from accentlab.pipeline.seeds import seeded, tasks
    from accentlab.pipeline.tables import load_extractors, load_tables
    from accentlab.storage import archive
    from accentlab.storage.fingerprints import code_digest
    from accentlab.storage.usage import used

    name, tables = config["name"], load_tables(config["tables"])
    inputs = (layout.LINKS / "selections" / f"{name}.json").read_text()
    checkpoints = layout.store() / "checkpoints" / archive.digest([inputs, code_digest(config["selector"]["_target_"])])
    extractors = load_extractors(config["tables"])
    by_seed = [
        select(task, extractors, tables, build(seeded(config["selector"], repeat)), checkpoints=used(checkpoints))
        for repeat, task in enumerate(tasks())
    ]
    columns, curves = zip(*by_seed, strict=True)
    archive.save({"columns": columns, "curves": curves[0]}, layout.SELECTIONS / name)
    kept = columns[0]["final"]
    print(
        f"{name}: kept "
        + ("all features, as no subset did clearly better" if kept is None else f"{len(kept):,} features")
    )
