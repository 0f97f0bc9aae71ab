# Likelihoods under trigram models of good, average and bad training clips.
defaults: [prlm_2_class, _self_]
extractor:
  classes: 3
