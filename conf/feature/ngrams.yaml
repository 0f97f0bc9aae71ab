# Phone n-grams of every tokeniser.
stage: count_ngrams
extractor:
  _target_: accentlab.features.PhoneNgrams
  tokenisers: ${all_tokenisers}
  order: 3
  min_count: 25  # in the training clips; the paper also tries 10
  binary: false  # presence instead of counts
  long_seconds: 0.2  # phones this long also count in marked variants
