"""Train one system for each devel fit, and then on all that is not test. With the first seed, that is the model."""

from accentlab.pipeline.stage import build, stage

with stage(__file__) as config:
    from functools import partial

    from accentlab.corpora.plan import Fit
    from accentlab.models.inputs import Block
    from accentlab.models.model import Model
    from accentlab.models.system import train_system
    from accentlab.pipeline import layout
    from accentlab.pipeline.seeds import seeded, tasks
    from accentlab.pipeline.tables import load_extractors, load_tables, shared_copies
    from accentlab.storage import archive
    from accentlab.storage.digests import sha256

    name, selections = config["name"], config["selections"]
    copies = shared_copies(config["tables"])
    extractors, tables = load_extractors(config["tables"]), load_tables(config["tables"], copies)
    selected = {selection: archive.load(layout.SELECTIONS / selection)["columns"] for selection in selections}

    def blocks_for(repeat: int, fit: Fit) -> list[Block]:
        return [
            Block(selections[item], selected[item][repeat][fit.name]) if item in selections else Block([item])
            for item in config["features"]
        ]

    by_seed = []
    for repeat, task in enumerate(tasks()):
        learner = build(seeded(config["learner"], repeat))
        system, outcomes = train_system(task, extractors, tables, partial(blocks_for, repeat), learner, copies)
        by_seed.append(outcomes)
        if not repeat:
            archive.save(Model(name, task.target, task.classes, system, bandwidth=task.bandwidth), layout.model(name))
    archive.save({"outcomes": by_seed, "model": sha256(layout.model(name))}, layout.SYSTEMS / name)
