# Mean, deviation and percentiles of MFCCs, deltas and double deltas.
stage: extract_mfcc
extractor:
  _target_: accentlab.features.MfccStatistics
  coefficients: 13  # 1 to 26; the first is log energy
