# Statistics of each canonical phone's fit, timing, energy and pauses. Needs transcripts.
stage: score_gop
extractor:
  _target_: accentlab.features.PronunciationSummary
  source: ${phone_measures}
