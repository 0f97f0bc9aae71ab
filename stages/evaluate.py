"""Every finished model's predictions for one further test corpus. The report measures them."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    import numpy as np

    from accentlab.analysis.engine import Clips, in_chunks
    from accentlab.analysis.store import Store
    from accentlab.models.model import Model
    from accentlab.pipeline import layout, places
    from accentlab.storage import archive

    name = config["name"]
    test_clips = places.placed(archive.load(layout.TEST_CORPORA / name)["corpus"].clips, test_corpus=name)

    # All that any model needs of a clip is computed together, so that the encoder hears it once.
    files = {system: layout.model(system) for system in config["systems"]}
    clips = Clips(Model.load(next(iter(files.values()))).as_trained(test_clips), Store(layout.store()), progress=True)
    clips.analyse([analyser for file in files.values() for analyser in Model.load(file).predictor.analysers()])
    scores = {}
    for system, file in files.items():
        predictor = Model.load(file).predictor
        scores[system] = np.concatenate([predictor.scores(Clips(part, clips.store)) for part in in_chunks(clips.clips)])

    archive.save({"scores": scores}, layout.TESTS / name)
    print(f"{name}: {len(clips):,} clips, {len(scores)} systems")
