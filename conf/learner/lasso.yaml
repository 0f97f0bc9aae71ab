# L1-penalised logistic or linear regression along the 2019 paper's path.
_target_: accentlab.learners.Lasso
first: 1.0  # lambda falls from 10^first
last: -4.0  # to 10^last
step: 0.1  # in these steps of the exponent
tolerance: 0.0000001  # a lambda is solved when no step gains this much loss
newton_steps: 20  # at most, for each lambda
max_rows: 40000  # train on a random subset of this size; null: all
class_weight: true  # weigh classes by inverse frequency
sampling: null  # or up, down: balance the classes inside each training fold
seed: 0
