"""Find the phone n-grams that are common in the background clips, and count them in every clip."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import PhoneNgrams
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        counter = features.fit_on_background()
        features.write_table()
        if isinstance(counter, PhoneNgrams):
            for tokeniser, vocabulary in zip(counter.tokenisers, counter.vocabularies_, strict=True):
                print(f"  {tokeniser.name}: {len(vocabulary):,} n-grams occur at least {counter.min_count} times")
