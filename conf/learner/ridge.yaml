# Kernel ridge regression, on numbers or class indicators. Every list is searched on speaker-disjoint inner folds.
_target_: accentlab.learners.KernelRidge
kernels: [linear, rbf]  # both are divided by the number of features
alpha: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]  # walked from the middle
gamma: [0.25, 1]        # RBF only
firm: false             # take the largest alpha that costs next to nothing, which travels better
row_limit: 8000         # above this many rows: a primal solver, tuned on one fold
landmarks: 2048         # rows that approximate the RBF kernel above row_limit
class_weight: true      # inverse class frequency
sampling: null          # up or down, inside each training fold
seed: 0
