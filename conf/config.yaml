# What feature sets share. Change any of it from params.yaml, as in `set: {encoder: {name: openai/whisper-base}}`.
# The files in feature/, learner/, selector/ and rule/ are composed beside it, as feature.NAME, learner.NAME and so on.

encoder:
  _target_: accentlab.encoders.Encoder
  name: openai/whisper-small  # a hub name or a folder; the shipped tokenisers fit only this one
  precision: auto  # int8, bfloat16, float16 or float32; auto takes the quickest that the machine has
  frame_layers: [6, 9, 12]  # the layers that tokenisers read; `configure` drops those that the encoder lacks
  revision: ""  # a commit, branch or tag on the hub; `configure` fills in the commit, or a hash of a folder's config.json
  weights: ""  # `configure` fills in their hash

# A shipped tokeniser, or a file from `accentlab train-tokeniser`.
heads:
  en: shipped:en.tokeniser
  es: shipped:es.tokeniser
  pt: shipped:pt.tokeniser
  pt_BR: shipped:pt_BR.tokeniser

tokenisers:
  en:
    _target_: accentlab.phones.PhoneTokens
    posteriors:
      _target_: accentlab.phones.PhonePosteriors
      head: {_target_: accentlab.phones.load_head, file: "${heads.en}"}
      encoder: ${encoder}
  es:
    _target_: accentlab.phones.PhoneTokens
    posteriors:
      _target_: accentlab.phones.PhonePosteriors
      head: {_target_: accentlab.phones.load_head, file: "${heads.es}"}
      encoder: ${encoder}
  pt:
    _target_: accentlab.phones.PhoneTokens
    posteriors:
      _target_: accentlab.phones.PhonePosteriors
      head: {_target_: accentlab.phones.load_head, file: "${heads.pt}"}
      encoder: ${encoder}
  pt_BR:
    _target_: accentlab.phones.PhoneTokens
    posteriors:
      _target_: accentlab.phones.PhonePosteriors
      head: {_target_: accentlab.phones.load_head, file: "${heads.pt_BR}"}
      encoder: ${encoder}
all_tokenisers: ["${tokenisers.en}", "${tokenisers.es}", "${tokenisers.pt}", "${tokenisers.pt_BR}"]

phone_measures:
  _target_: accentlab.phones.PhoneMeasures
  alignment:
    _target_: accentlab.phones.Alignment
    tokens: ${tokenisers.en}

layer_statistics:
  _target_: accentlab.encoders.LayerStatistics
  encoder: ${encoder}

phone_means:
  _target_: accentlab.phones.PhoneMeans
  posteriors: ${tokenisers.en.posteriors}
  encoder: ${encoder}
  layer: 9

# Used with `train_scorer: true`.
scorer:
  _target_: accentlab.scoring.ScorerTrainer
  evidence:
    _target_: accentlab.scoring.PhoneEvidence
    measures: ${phone_measures}
    encoder: ${encoder}
  copies: 0.5  # versions of a training clip with noise and a codec, on average
  planted_share: 0.1  # of an epoch's clips, which also appear with a few wrong canonical phones
  adaptation_folds: 3  # of speakers, for adapting a second recogniser to the corpus; 0 does without one
  adaptation_epochs: 1.5
  natives: []  # manifests of native speech with text, which the tokeniser hasn't heard; it gets the top scores
  native_share: 0.12  # of those clips, which an epoch draws
  stressed: []  # manifests of more speech to learn word stress from, such as synthetic speech with `word{PHONES}`
  specialists: 3  # further networks, which learn from the rated sentences alone; 0 also leaves out the trees
  devel_members: 1  # networks of each kind in a devel fit
  ensemble:
    _target_: accentlab.scoring.Ensemble
    members: 3
    width: 64
    epochs: 14
    batch_size: 24
    learning_rate: 0.002
    weight_decay: 0.3
    dropout: 0.3
    frame_scale: 0.2  # of the standardised encoder frames
    frame_dropout: 0.5  # share of their columns that a training clip loses
    seed: 0

# The pause control has 64 features, so an approximate kernel does from few rows on.
control_learner: {_target_: accentlab.learners.KernelRidge, row_limit: 2000, landmarks: 512}
