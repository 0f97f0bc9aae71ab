# A model for `accentlab score`, in scorer/, with one system beside it for comparison.
train_scorer: true
systems:
  kernel: {features: [encoder_last, pronunciation], learner: ridge}
