# Each phone's mean goodness of pronunciation. Needs transcripts.
defaults: [gop, _self_]
extractor:
  measures: [gop]
  by_phone: true
