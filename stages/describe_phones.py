"""A row of acoustic descriptors for each phone that `tokenise` found."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    import numpy as np

    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        table = features.write_table()
        if table.owners is not None:
            phones = np.bincount(table.owners, minlength=len(features.clips))
            print(f"  {phones.mean():.1f} phones a clip; {np.count_nonzero(phones == 0):,} clips have none")
