# The spectrum of a clip's quietest frames: the input of the report's control.
stage: extract_mfcc
extractor:
  _target_: accentlab.features.PauseSpectrum
  share: 0.1
