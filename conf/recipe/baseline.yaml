# The ComParE challenges' baseline.
systems:
  baseline: {features: [compare], learner: linear_svm}
