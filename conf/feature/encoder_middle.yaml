# The mean over time of the layers of whisper-small that tell most about accent, and least about the words.
defaults: [encoder, _self_]
extractor:
  layers: [7, 8, 9]
  statistics: [mean]
