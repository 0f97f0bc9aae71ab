# Gaussian supervectors of shifted delta cepstra: 56 columns a mixture.
stage: train_ivectors
extractor:
  _target_: accentlab.features.Supervectors
  cepstra:
    _target_: accentlab.features.StaticCepstra
    kind: mfcc  # mfcc or rasta_plp
  mixtures: 64
  relevance: 16.0  # frames at which a mean moves halfway to the clip's own
  background_iterations: 20  # EM steps for the background model
  max_frames: 300000  # most frames and clips that train it
  max_clips: 5000
  seed: 0
