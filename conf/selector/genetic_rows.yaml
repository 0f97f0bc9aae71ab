# Genetic selection on per-phone rows. Each generation is scored on its own sample of them.
defaults: [genetic, _self_]
ratio: 5
population: 40
generations: 40
subsample: 0.5
