# Goodness of pronunciation, by word and then by sentence. Needs transcripts.
stage: score_gop
extractor:
  _target_: accentlab.features.GoodnessOfPronunciation
  source: ${phone_measures}
  # The paper has only the first.
  measures: [gop, log_posterior, posterior, rival_lead, duration, entropy, pause_before, sounds_before]
  normalise: false  # subtract each phone's mean in the training clips
  by_phone: false  # a column for each phone instead
