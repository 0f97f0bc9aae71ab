# The ComParE baseline: a linear SVM on standardised features, with its values of C, and the 2016 paper's 10.
defaults: [svm, _self_]
kernels: [linear]
C: [0.000001, 0.00001, 0.0001, 0.001, 0.01, 0.1, 1, 10]
epsilon: [0.1]
scaled: false
