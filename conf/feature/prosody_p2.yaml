# The nativeness paper's set P2: P1 and pitch.
stage: measure_prosody
extractor:
  _target_: accentlab.features.Prosody
  tokenisers: ${all_tokenisers}
  groups: [rate, pseudo_words, ratios, energy, pitch]
  track:
    _target_: accentlab.features.PitchTrack
    lowest: 60.0  # Hz
    highest: 600.0
