# Encoder frames less their phone's training mean, averaged over the clip.
stage: pool_encoder
extractor:
  _target_: accentlab.features.PhoneOffset
  source: ${phone_means}
