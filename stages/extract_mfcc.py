"""Statistics of each clip's MFCCs. Nothing is fitted."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import MfccStatistics
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        table = features.write_table()
        if isinstance(mfcc := features.extractor, MfccStatistics):
            each = len(table.names) // mfcc.coefficients
            print(f"  {each} statistics of each of {mfcc.coefficients} coefficients, with their deltas")
