"""Goodness of pronunciation, from the phones that `align` placed to words, and from words to the sentence."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import GoodnessOfPronunciation
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        scorer = features.fit_on_background()
        features.write_table()
        if isinstance(scorer, GoodnessOfPronunciation):
            centred = ", less each phone's mean in the background clips" * scorer.normalise
            print(f"  {', '.join(scorer.measures)}, by {'phone' if scorer.by_phone else 'word'}{centred}")
