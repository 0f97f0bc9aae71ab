"""Speech rate, pseudo-words, silence ratios, pitch and energy, from the phones that `tokenise` found."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import Prosody
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        features.write_table()
        if isinstance(prosody := features.extractor, Prosody):
            languages = ", ".join(tokeniser.name for tokeniser in prosody.tokenisers)
            print(f"  {', '.join(prosody.groups)}, as heard by the tokenisers {languages}")
