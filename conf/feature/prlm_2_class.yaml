# Likelihoods under trigram models of the training labels, cross-fitted.
stage: score_phonotactics
extractor:
  _target_: accentlab.features.ClassLikelihoods
  tokenisers: ${all_tokenisers}
  classes: 2  # groups that scores are cut into; a class target has a model for each of its classes
