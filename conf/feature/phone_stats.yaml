# Count and total duration of each recognised phone.
stage: count_phones
extractor:
  _target_: accentlab.features.PhoneCounts
  tokens: ${tokenisers.en}
