# Codes of recurrent autoencoders on mel spectrograms, after auDeep: 2 x layers x units columns a level.
stage: train_autoencoder
extractor:
  _target_: accentlab.features.Autoencoder
  spectrogram:
    _target_: accentlab.features.MelSpectrogram
    bands: 128
  levels: [-40, -50, -60, -70]  # dB under the clip's peak at which the spectrogram is clipped; one network each
  units: 64  # 256 gives the paper's 4 x 1,024 columns
  layers: 2
  window: 25  # frames of 40 ms that are encoded together
  steps: 800  # batches that train each network
  batch_size: 32
  learning_rate: 0.003
  max_windows: 20000  # most windows and clips that training draws on
  max_clips: 10000
  seed: 0
