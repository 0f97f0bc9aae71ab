"""Draw codebooks from the background clips' frames, and count each clip's frames by their nearest words."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import AudioWords
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        bag = features.fit_on_background()
        table = features.write_table()
        if isinstance(bag, AudioWords):
            print(f"  codebooks of {bag.words:,} words; {table.values.any(axis=0).mean():.0%} of them are in use")
