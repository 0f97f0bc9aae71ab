"""The encoder's layers, which `encode` stored, pooled over each clip or over each of its phones."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import PhoneOffset, PooledLayers
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        pooling = features.fit_on_background()
        features.write_table()
        if isinstance(pooling, PooledLayers):
            print(f"  {' and '.join(pooling.statistics)} of the layers {list(pooling.layers)}")
        elif isinstance(pooling, PhoneOffset):
            phones = len(pooling.means_)
            print(f"  layer {pooling.source.layer}, less the background clips' mean for each of {phones} phones")
