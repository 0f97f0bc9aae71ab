# The 88 eGeMAPS functionals (version 2). Needs the `opensmile` extra.
stage: extract_functionals
extractor:
  _target_: accentlab.features.EGeMAPS
