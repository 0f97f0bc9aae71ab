# Weights learnt from inner validation scores.
_target_: accentlab.models.Stacking
shrinkage: 10.0  # pull towards equal weights, counted in clips
