"""The ComParE functionals of each clip, by openSMILE. Nothing is fitted."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    import numpy as np

    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        table = features.write_table()
        # Many are the same for all clips where the audio has a narrow band, or where the clips are very short.
        print(f"  {np.count_nonzero(np.ptp(table.values, axis=0) == 0):,} functionals are the same for every clip")
