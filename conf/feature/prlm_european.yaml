# Likelihoods of 12 European languages, in place of euTV. Copy this file to add a set of your own.
stage: score_phonotactics
extractor:
  _target_: accentlab.features.LanguageLikelihoods
  tokenisers: ${all_tokenisers}
  models:
    _target_: accentlab.phones.load_language_set
    file: shipped:european.languages  # or a file from `accentlab train-languages`
