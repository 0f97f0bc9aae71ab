"""Read the corpus, check its audio, and plan which clips train, tune and judge each model."""

from accentlab.pipeline.stage import config_file, stage

with stage(__file__) as config:
    from dataclasses import replace

    from accentlab.corpora.inspection import inspect_audio
    from accentlab.corpora.validation import check_audio
    from accentlab.models.task import Task
    from accentlab.pipeline import copying, layout, places, repeats, study
    from accentlab.pipeline.saved_inspection import pin_inspection
    from accentlab.storage import archive
    from accentlab.storage.digests import sha256

    corpus = study.load_corpus(config | {"test_corpora": places.noted("test_corpora")}, layout.store())
    audio = inspect_audio(corpus.clips, cache=layout.stat_cache(), skip_unreadable=config["skip_unreadable"])
    audio = pin_inspection(audio, sha256(config_file("prepare")))
    skipped = [(clip.id, reason) for clip, reason in audio.skipped]
    corpus = replace(corpus.take(audio.kept), clips=audio.clips)
    target, plan = study.target_and_plan(corpus, config)
    further = repeats.further_plans(corpus, plan, config)
    for one in (plan, *further):
        check_audio(corpus, audio, one)
    tasks = [Task.of(corpus, target, one) for one in (plan, *further)]
    copies, (task, *others) = copying.add_copies(corpus.clips, tasks, config)

    corpus = replace(corpus, clips=places.unplaced(corpus.clips), feature_files={})
    archive.save(corpus.clips + places.unplaced(copies), layout.CLIPS)
    archive.save(plan.background, layout.BACKGROUND)
    archive.save(task, layout.TASK)
    archive.save(
        [{"task": own, "splits": one.splits} for own, one in zip(others, further, strict=True)], layout.REPEATS
    )
    archive.save([corpus, target, plan, skipped, audio.no_speech], layout.CORPUS)
    hours = sum(clip.duration for clip in corpus.clips) / 3600
    print(
        f"{len(corpus):,} clips, {hours:.2f} hours; {len(audio.skipped)} skipped, {sum(audio.no_speech)} without speech"
    )
    if copies:
        band = f", within the corpus's {task.bandwidth:,} Hz" if task.bandwidth else ""
        print(
            f"{len(copies):,} crops and channel copies, {sum(copy.duration for copy in copies) / 3600:.2f} hours{band}"
        )
