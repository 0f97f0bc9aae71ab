"""Train recurrent autoencoders on the background clips' mel spectrograms, and take each clip's codes."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.features import Autoencoder
    from accentlab.pipeline.extraction import feature_sets

    for features in feature_sets(config):
        networks = features.fit_on_background()
        features.write_table()
        if isinstance(networks, Autoencoder):
            for level, errors in zip(networks.levels, networks.errors_, strict=True):
                print(
                    f"  clipped at {level} dB: the reconstruction error went from {errors[0]:.3f} to {errors[-1]:.3f}"
                )
