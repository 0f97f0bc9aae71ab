"""A system that hears only the pauses. Whatever it scores above chance comes from the recording conditions."""

from accentlab.pipeline.stage import build, stage

with stage(__file__) as config:
    from accentlab.models.inputs import Block
    from accentlab.models.system import train_system
    from accentlab.pipeline import layout
    from accentlab.pipeline.extraction import project_clips
    from accentlab.pipeline.seeds import seeded, tasks
    from accentlab.storage import archive

    tables = {"pauses": build(config["extractor"]).transform(project_clips())}
    by_seed = [
        train_system(task, {}, tables, lambda fit: [Block(["pauses"])], build(seeded(config["learner"], repeat)))[1]
        for repeat, task in enumerate(tasks())
    ]
    archive.save({"outcomes": by_seed}, layout.CONTROL / "pauses")
