# Gradient boosting of stumps (2019 paper).
_target_: accentlab.learners.Boosting
trees: [500, 700]  # rounds, each with a stump a class; chosen by validation
shrinkage: 0.1
bag_fraction: 0.5  # share of the rows that a round sees
min_leaf: 10  # rows in a leaf, at least; lowered for a tiny corpus
bins: 31  # quantile bins a feature, up to 256
max_rows: 12000  # train on a random subset of this size; null: all, as in the paper
class_weight: true  # weigh classes by inverse frequency
sampling: null  # or up, down: balance the classes inside each training fold
seed: 0
