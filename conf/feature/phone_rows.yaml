# A row for each recognised phone; a clip's prediction is the vote of its rows. Needs the `opensmile` extra.
stage: describe_phones
extractor:
  _target_: accentlab.features.PhoneRows
  tokeniser: ${tokenisers.en}
  descriptors:
    _target_: accentlab.features.ComparEDescriptors
