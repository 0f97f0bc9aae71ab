# Phones a second, with and without pauses, by each tokeniser.
stage: measure_prosody
extractor:
  _target_: accentlab.features.Prosody
  tokenisers: ${all_tokenisers}
  groups: [rate]  # any of rate, pseudo_words, ratios, energy, pitch
  track: null  # only energy and pitch need one
