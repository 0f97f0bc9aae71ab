"""Feature files, the corpus's or the user's own, joined to the clips. No column that holds labels is let through."""

from accentlab.pipeline.stage import build, stage

with stage(__file__) as config:
    from pathlib import Path

    from accentlab.corpora.plan import own_clips
    from accentlab.corpora.sheets.cells import some
    from accentlab.pipeline import layout
    from accentlab.pipeline.extraction import project_clips
    from accentlab.pipeline.tables import save_table
    from accentlab.storage import archive

    clips, (corpus, target, plan, *_) = project_clips(), archive.load(layout.CORPUS)
    training = plan.background[own_clips(corpus)[plan.background]]
    # The target's own column may hold several raters' values in a cell.
    columns_with_target = corpus.columns | {target.name: target.values.astype(str).tolist()}
    for folder, node in config["tables"].items():
        extractor = build(node)
        left_out = extractor.leave_out_labels(clips.clips, training, columns_with_target, target.name)
        extractor.record_corpus_rows(clips.clips)
        rows, columns = save_table(extractor, clips, Path(folder))
        print(f"{extractor.source}: {rows:,} rows of {columns:,} features")
        if left_out:
            print("Left out:", some(f"{name} ({reason})" for name, reason in left_out.items()))
