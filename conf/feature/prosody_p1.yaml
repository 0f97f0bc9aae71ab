# The nativeness paper's set P1: speech rates, pseudo-words, silence ratios and energy.
stage: measure_prosody
extractor:
  _target_: accentlab.features.Prosody
  tokenisers: ${all_tokenisers}
  groups: [rate, pseudo_words, ratios, energy]
  track:
    _target_: accentlab.features.PitchTrack
    lowest: 60.0  # Hz
    highest: 600.0
