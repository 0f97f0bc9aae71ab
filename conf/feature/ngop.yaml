# Goodness of pronunciation less each phone's training mean. Needs transcripts.
defaults: [gop, _self_]
extractor:
  normalise: true
