# I-vectors of RASTA-PLP shifted delta cepstra (7-1-3-7).
stage: train_ivectors
extractor:
  _target_: accentlab.features.IVectors
  cepstra:
    _target_: accentlab.features.StaticCepstra
    kind: rasta_plp  # mfcc or rasta_plp
  mixtures: 256  # the paper tries 64 to 1024
  rank: 100  # the paper tries 16 to 400
  iterations: 10  # EM steps for the T matrix
  divergence_iterations: 3  # the last steps, which add a minimum-divergence update
  background_iterations: 20  # EM steps for the background model
  max_frames: 300000  # most frames that train the background model
  max_clips: 5000  # most clips that train either model; each holds 228 bytes a mixture
  seed: 0
