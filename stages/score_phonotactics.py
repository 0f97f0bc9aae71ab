"""Each clip's phone strings under language models (PRLM)."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import SupervisedExtractor
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        table = features.write_table()
        if isinstance(features.extractor, SupervisedExtractor):
            # Models of the classes need labels, so `train` makes them inside each fit.
            print(f"  {len(table.values):,} rows of trigram counts, for models of the training classes")
        else:
            print(f"  likelihoods under fixed models, such as {table.names[0]}")
