# The 2019 dialect paper's grid. gamma = 1 / features is tried too; gammas over 30 / features are hopeless, and skipped.
defaults: [svm, _self_]
kernels: [rbf]
C: [0.001, 0.01, 0.1, 1, 10, 100, 1000]
gamma: [0.001, 0.01, 0.1, 1, 10, 100, 1000]
epsilon: [0.1]
scaled: false
