# Likelihoods of 24 languages over a simulated telephone line, in place of LRE2011.
defaults: [prlm_european, _self_]
extractor:
  models:
    file: shipped:telephone.languages
