# The 6,373 ComParE 2016 functionals. Needs the `opensmile` extra.
stage: extract_functionals
extractor:
  _target_: accentlab.features.ComparEFunctionals
