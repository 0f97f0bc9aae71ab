# AdaBoost.MH on stumps, for classes only. The 2016 paper's budget: models 1000, round_features and max_rows null.
_target_: accentlab.learners.AdaBoostMH
rounds: [25, 50, 100, 200, 400]  # chosen by validation
models: 50  # each on its own resample; their vote shares are the posteriors
search_models: 12  # models on each inner fold
round_features: 1000  # random features that a round searches; null: all
bins: 32  # quantile bins a feature, up to 256
max_rows: 2000  # rows that a model draws, at most; null: no limit
class_weight: true  # weigh classes by inverse frequency
sampling: null  # or up, down: balance the classes inside each training fold
seed: 0
