"""A background model and a T matrix on the frames from `extract_sdc`, then each clip's i-vector or supervector."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import IVectors, Supervectors
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        model = features.fit_on_background()
        features.write_table()
        if isinstance(model, IVectors):
            print(f"  {model.mixtures} Gaussians on {model.cepstra.kind} frames, and a T matrix of rank {model.rank}")
        elif isinstance(model, Supervectors):
            print(f"  the means of {model.mixtures} Gaussians on {model.cepstra.kind} frames, adapted to each clip")
