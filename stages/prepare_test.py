"""Read one test corpus, and check its audio against the training clips."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from dataclasses import replace

    from accentlab.corpora.inspection import inspect_audio
    from accentlab.pipeline import layout, places, testing
    from accentlab.storage import archive

    name, params, (main, main_target, *_) = config["name"], config["params"], archive.load(layout.CORPUS)
    corpus, target = testing.read_test_corpus(name, config["entry"], params, main_target, main.speakers)
    audio = inspect_audio(corpus.clips, cache=layout.stat_cache(), skip_unreadable=params["skip_unreadable"])
    testing.check_recordings(name, audio)

    corpus = replace(corpus.take(audio.kept), clips=places.unplaced(audio.clips), feature_files={})
    notes = list(config["notes"])
    if audio.skipped:
        notes.append(f"{name}: {len(audio.skipped):,} unreadable clips were left out.")
    archive.save({"corpus": corpus, "truth": target.values[audio.kept], "notes": notes}, layout.TEST_CORPORA / name)
