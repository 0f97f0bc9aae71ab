# The pipeline. To change what it builds, edit params.yaml, not this file.
#
# `configure` writes a file for each stage under data/config. It holds the stage's settings and hashes of its library
# code, library versions and model weights, so a stage reruns exactly when one of those or its inputs change.
# A stage that no system needs ends at once.
#
# `push: false` keeps an output off the remote: it holds participants' ids, columns, transcripts or audio.
# `persist: true` stops DVC from emptying an output, so that the stage can see a user's file there and refuse to run.
vars:
  - .dvc/write-{}-for-an-empty-section.yaml
stages:
  configure:
    cmd: python stages/configure.py
    always_changed: true
    params:
      - params.yaml:
    outs:
      - data/config: {persist: true, push: false}

  prepare:
    cmd: python stages/prepare.py
    deps: [data/config/prepare.json]
    outs:
      - data/corpus/clips: {push: false}
      - data/corpus/task: {push: false}
      - data/corpus/repeats: {push: false}
      - data/corpus/corpus: {push: false}
      - data/corpus/background
      - data/corpus/inspection: {persist: true}

  # Frames and phones. These fill the lasting store.
  extract_sdc:
    cmd: python stages/extract_sdc.py
    deps: [data/config/extract_sdc.json, data/corpus/clips]
    outs: [data/steps/extract_sdc]
  encode:
    cmd: python stages/encode.py
    deps: [data/config/encode.json, data/corpus/clips]
    outs: [data/steps/encode]
  tokenise:
    cmd: python stages/tokenise.py
    deps: [data/config/tokenise.json, data/corpus/clips, data/steps/encode]
    outs: [data/steps/tokenise]
  align:
    cmd: python stages/align.py
    deps: [data/config/align.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/steps/align]

  # Feature sets: a table each.
  extract_functionals:
    cmd: python stages/extract_functionals.py
    deps: [data/config/extract_functionals.json, data/corpus/clips]
    outs: [data/features/extract_functionals]
  extract_mfcc:
    cmd: python stages/extract_mfcc.py
    deps: [data/config/extract_mfcc.json, data/corpus/clips]
    outs: [data/features/extract_mfcc]
  pool_encoder:
    cmd: python stages/pool_encoder.py
    deps: [data/config/pool_encoder.json, data/corpus/clips, data/corpus/background, data/steps/encode]
    outs: [data/features/pool_encoder]
  train_ivectors:
    cmd: python stages/train_ivectors.py
    deps: [data/config/train_ivectors.json, data/corpus/clips, data/corpus/background, data/steps/extract_sdc]
    outs: [data/features/train_ivectors]
  measure_prosody:
    cmd: python stages/measure_prosody.py
    deps: [data/config/measure_prosody.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/measure_prosody]
  count_ngrams:
    cmd: python stages/count_ngrams.py
    deps: [data/config/count_ngrams.json, data/corpus/clips, data/corpus/background, data/steps/tokenise]
    outs: [data/features/count_ngrams]
  score_phonotactics:
    cmd: python stages/score_phonotactics.py
    deps: [data/config/score_phonotactics.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/score_phonotactics]
  score_gop:
    cmd: python stages/score_gop.py
    deps: [data/config/score_gop.json, data/corpus/clips, data/corpus/background, data/steps/align]
    outs: [data/features/score_gop]
  count_phones:
    cmd: python stages/count_phones.py
    deps: [data/config/count_phones.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/count_phones]
  count_audio_words:
    cmd: python stages/count_audio_words.py
    deps: [data/config/count_audio_words.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/count_audio_words]
  train_autoencoder:
    cmd: python stages/train_autoencoder.py
    deps: [data/config/train_autoencoder.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/train_autoencoder]
  describe_phones:
    cmd: python stages/describe_phones.py
    deps: [data/config/describe_phones.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/describe_phones]
  import_features:
    cmd: python stages/import_features.py
    deps: [data/config/import_features.json, data/corpus/clips, data/corpus/corpus]
    outs: [data/features/import_features]
  run_own_code:
    cmd: python stages/run_own_code.py
    deps: [data/config/run_own_code.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/run_own_code]

  # A stage can't depend on a list of variable length. So before each `foreach`, a link writes one file for each item
  # with the hashes of only the inputs that it uses.
  link_selections:
    cmd: python stages/link.py selections
    deps: [data/config/link/selections.json, data/features]
    outs: [data/links/selections]
  select:
    foreach: ${selections}
    do:
      cmd: python stages/select_features.py ${key}
      deps:
        - data/config/select_features/${key}.json
        - data/links/selections/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/selections/${key}"]

  link_systems:
    cmd: python stages/link.py systems
    deps: [data/config/link/systems.json, data/features, data/selections]
    outs: [data/links/systems]
  train:
    foreach: ${systems}
    do:
      cmd: python stages/train.py ${key}
      deps:
        - data/config/train/${key}.json
        - data/links/systems/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/systems/${key}", "models/${key}.model"]

  link_fusions:
    cmd: python stages/link.py fusions
    deps: [data/config/link/fusions.json, data/systems]
    outs: [data/links/fusions]
  fuse:
    foreach: ${fusions}
    do:
      cmd: python stages/fuse.py ${key}
      deps:
        - data/config/fuse/${key}.json
        - data/links/fusions/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/fusions/${key}", "models/${key}.model"]

  prepare_test:
    foreach: ${test_corpora}
    do:
      cmd: python stages/prepare_test.py ${key}
      deps: ["data/config/prepare_test/${key}.json", data/corpus/corpus, data/corpus/inspection]
      outs:
        - data/test_corpora/${key}: {push: false}
  evaluate:
    foreach: ${test_corpora}
    do:
      cmd: python stages/evaluate.py ${key}
      deps: ["data/config/evaluate/${key}.json", "data/test_corpora/${key}", data/systems, data/fusions]
      outs: ["data/tests/${key}"]

  train_control:
    cmd: python stages/train_control.py
    deps: [data/config/train_control.json, data/corpus/clips, data/corpus/task, data/corpus/repeats]
    outs: [data/control]
  find_sounds:
    cmd: python stages/find_sounds.py
    deps: [data/config/find_sounds.json, data/corpus/clips, data/corpus/corpus, data/corpus/task, data/steps/align]
    outs: [data/sounds]
  train_scorer:
    cmd: python stages/train_scorer.py
    deps: [data/config/train_scorer.json, data/corpus/clips, data/corpus/corpus, data/steps/align]
    outs:
      - scorer: {persist: true}

  report:
    cmd: python stages/report.py
    deps:
      - data/config/report.json
      - data/corpus/corpus
      - data/corpus/repeats
      - data/steps/tokenise
      - data/features
      - data/selections
      - data/systems
      - data/fusions
      - data/control
      - data/sounds
      - data/test_corpora
      - data/tests
    outs:
      - results/report.html: {persist: true, push: false}
      - results/clips: {persist: true, push: false}
      - results/leaderboard.txt: {persist: true}
      - results/summary.json: {persist: true}
      - results/predictions: {persist: true, push: false}
      - results/submissions: {persist: true, push: false}
      - results/tables: {persist: true, push: false}
      - results/plots: {persist: true, push: false}
    metrics:
      - results/metrics.json:
          cache: false

plots:
  - Devel figure of each system:
      template: bar_horizontal_sorted
      x: {results/plots/leaderboard.csv: devel}
      y: {results/plots/leaderboard.csv: system}
  - Best system on devel:
      template: scatter_jitter
      x: {results/plots/best.csv: truth}
      y: {results/plots/best.csv: prediction}
