# Mean and deviation of each state's posterior over the clip (the 2016 paper's DNN stats #1).
stage: count_phones
extractor:
  _target_: accentlab.features.PosteriorStatistics
  tokens: ${tokenisers.en}
  by_phone: false
  power: 0  # applied to posteriors first; 0: the network's outputs before the softmax; the paper has 1
