# The mean after scaling each system's posteriors to the same deviation.
_target_: accentlab.models.ScaledMean
