# An SVC for classes, an SVR for numbers. Every list is searched on speaker-disjoint inner folds.
_target_: accentlab.learners.SupportVectorMachine
kernels: [linear, rbf]
C: [0.03, 0.1, 0.3, 1, 3, 10, 30]
gamma: [0.25, 1]     # RBF only
epsilon: [0.1, 0.4]  # numbers only, in deviations of the target
scaled: true         # kernels are divided by the number of features; false: C and gamma are libsvm's
row_limit: 8000      # above this many rows: a primal solver, tuned on one fold
landmarks: 1024      # rows that approximate the RBF kernel above row_limit
class_weight: true   # inverse class frequency
sampling: null       # up or down, inside each training fold
seed: 0
