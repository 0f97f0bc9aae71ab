"""Counts and durations of the phones that `tokenise` found, and statistics of their posteriors."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import PhoneCounts, PosteriorStatistics
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        features.write_table()
        if isinstance(counter := features.extractor, PhoneCounts | PosteriorStatistics):
            print(f"  over the {len(counter.tokens.inventory)} phones of the tokeniser {counter.tokens.name}")
