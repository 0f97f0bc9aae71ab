"""Late fusion of trained systems."""

from accentlab.pipeline.stage import build, stage

with stage(__file__, parallel=False) as config:
    from accentlab.models.fusion import Fusion, fuse
    from accentlab.models.model import Model
    from accentlab.pipeline import layout
    from accentlab.pipeline.seeds import tasks
    from accentlab.storage import archive

    name, by_seed = config["name"], []
    outcomes = {member: archive.load(layout.SYSTEMS / member)["outcomes"] for member in config["systems"]}
    for repeat, task in enumerate(tasks()):
        rule, fused = fuse(task, {member: found[repeat] for member, found in outcomes.items()}, build(config["rule"]))
        by_seed.append(fused)
        if not repeat:
            members = [
                archive.load(layout.model(member)).predictor if weight else None
                for member, weight in zip(outcomes, rule.weights_, strict=True)
            ]
            model = Model(name, task.target, task.classes, Fusion(members, rule), bandwidth=task.bandwidth)
            archive.save(model, layout.model(name))
    archive.save({"outcomes": by_seed}, layout.FUSIONS / name)
