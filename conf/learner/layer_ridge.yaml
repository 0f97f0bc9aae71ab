# Ridge on `encoder_layers`, each layer weighted by how well it does alone on the inner folds.
defaults: [ridge, _self_]
_target_: accentlab.learners.LayerRidge
parts: 14  # equal runs of columns, which are weighted one by one
most: 8    # of them are kept
