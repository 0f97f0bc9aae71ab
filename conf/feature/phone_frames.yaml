# Encoder frames pooled by phone, less each phone's training mean.
stage: pool_encoder
extractor:
  _target_: accentlab.features.PhoneSupervector
  source: ${phone_means}
  components: 128  # principal axes kept for each phone
  relevance: 4.0  # frames at which a phone's offset counts half
