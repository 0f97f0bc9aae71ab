# The pipeline. To change what it builds, edit params.yaml, not this file.
#
# `configure` writes a file for each stage under data/config. It holds the stage's settings and hashes of its library
# code, library versions and model weights, so a stage reruns exactly when one of those or its inputs change.
# A stage that no system needs ends at once.
vars:
  - test_corpora: {}  # for a params.yaml that lists none
stages:
  configure:
    meta: {"accentlab": "0.2.0", "stages": "ce0656ca6fcb"}
    cmd: sh .dvc/accentlab.sh configure
    always_changed: true
    params:
      - params.yaml:
    outs:
      - data/config:
          persist: true  # so that `configure` sees a user's file there before anything is deleted

  prepare:
    cmd: sh .dvc/accentlab.sh prepare
    deps: [data/config/prepare.json]
    outs: [data/corpus/clips, data/corpus/background, data/corpus/task, data/corpus/repeats, data/corpus/corpus]

  # Frames and phones. These fill the lasting store.
  extract_sdc:
    cmd: sh .dvc/accentlab.sh extract_sdc
    deps: [data/config/extract_sdc.json, data/corpus/clips]
    outs: [data/steps/extract_sdc]
  encode:
    cmd: sh .dvc/accentlab.sh encode
    deps: [data/config/encode.json, data/corpus/clips]
    outs: [data/steps/encode]
  tokenise:
    cmd: sh .dvc/accentlab.sh tokenise
    deps: [data/config/tokenise.json, data/corpus/clips, data/steps/encode]
    outs: [data/steps/tokenise]
  align:
    cmd: sh .dvc/accentlab.sh align
    deps: [data/config/align.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/steps/align]

  # Feature sets: a table each.
  extract_functionals:
    cmd: sh .dvc/accentlab.sh extract_functionals
    deps: [data/config/extract_functionals.json, data/corpus/clips]
    outs: [data/features/extract_functionals]
  extract_mfcc:
    cmd: sh .dvc/accentlab.sh extract_mfcc
    deps: [data/config/extract_mfcc.json, data/corpus/clips]
    outs: [data/features/extract_mfcc]
  pool_encoder:
    cmd: sh .dvc/accentlab.sh pool_encoder
    deps: [data/config/pool_encoder.json, data/corpus/clips, data/corpus/background, data/steps/encode]
    outs: [data/features/pool_encoder]
  train_ivectors:
    cmd: sh .dvc/accentlab.sh train_ivectors
    deps: [data/config/train_ivectors.json, data/corpus/clips, data/corpus/background, data/steps/extract_sdc]
    outs: [data/features/train_ivectors]
  measure_prosody:
    cmd: sh .dvc/accentlab.sh measure_prosody
    deps: [data/config/measure_prosody.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/measure_prosody]
  count_ngrams:
    cmd: sh .dvc/accentlab.sh count_ngrams
    deps: [data/config/count_ngrams.json, data/corpus/clips, data/corpus/background, data/steps/tokenise]
    outs: [data/features/count_ngrams]
  score_phonotactics:
    cmd: sh .dvc/accentlab.sh score_phonotactics
    deps: [data/config/score_phonotactics.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/score_phonotactics]
  score_gop:
    cmd: sh .dvc/accentlab.sh score_gop
    deps: [data/config/score_gop.json, data/corpus/clips, data/corpus/background, data/steps/align]
    outs: [data/features/score_gop]
  count_phones:
    cmd: sh .dvc/accentlab.sh count_phones
    deps: [data/config/count_phones.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/count_phones]
  count_audio_words:
    cmd: sh .dvc/accentlab.sh count_audio_words
    deps: [data/config/count_audio_words.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/count_audio_words]
  train_autoencoder:
    cmd: sh .dvc/accentlab.sh train_autoencoder
    deps: [data/config/train_autoencoder.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/train_autoencoder]
  describe_phones:
    cmd: sh .dvc/accentlab.sh describe_phones
    deps: [data/config/describe_phones.json, data/corpus/clips, data/steps/tokenise]
    outs: [data/features/describe_phones]
  import_features:
    cmd: sh .dvc/accentlab.sh import_features
    deps: [data/config/import_features.json, data/corpus/clips, data/corpus/corpus]
    outs: [data/features/import_features]
  run_own_code:
    cmd: sh .dvc/accentlab.sh run_own_code
    deps: [data/config/run_own_code.json, data/corpus/clips, data/corpus/background]
    outs: [data/features/run_own_code]

  # A stage can't depend on a list of variable length. So before each `foreach`, a link writes one file for each item
  # with the hashes of only the inputs that it uses.
  link_selections:
    cmd: sh .dvc/accentlab.sh link selections
    deps: [data/config/link/selections.json, data/features]
    outs: [data/links/selections]
  select:
    foreach: ${selections}
    do:
      cmd: sh .dvc/accentlab.sh select_features ${key}
      deps:
        - data/config/select_features/${key}.json
        - data/links/selections/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/selections/${key}"]

  link_systems:
    cmd: sh .dvc/accentlab.sh link systems
    deps: [data/config/link/systems.json, data/features, data/selections]
    outs: [data/links/systems]
  train:
    foreach: ${systems}
    do:
      cmd: sh .dvc/accentlab.sh train ${key}
      deps:
        - data/config/train/${key}.json
        - data/links/systems/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/systems/${key}", "models/${key}.model"]

  link_fusions:
    cmd: sh .dvc/accentlab.sh link fusions
    deps: [data/config/link/fusions.json, data/systems]
    outs: [data/links/fusions]
  fuse:
    foreach: ${fusions}
    do:
      cmd: sh .dvc/accentlab.sh fuse ${key}
      deps:
        - data/config/fuse/${key}.json
        - data/links/fusions/${key}.json
        - data/corpus/task
        - data/corpus/repeats
      outs: ["data/fusions/${key}", "models/${key}.model"]

  evaluate:
    foreach: ${test_corpora}
    do:
      cmd: sh .dvc/accentlab.sh evaluate ${key}
      deps: ["data/config/evaluate/${key}.json", data/corpus/corpus, data/systems, data/fusions]
      outs: ["data/tests/${key}"]

  train_control:
    cmd: sh .dvc/accentlab.sh train_control
    deps: [data/config/train_control.json, data/corpus/clips, data/corpus/task, data/corpus/repeats]
    outs: [data/control]
  find_sounds:
    cmd: sh .dvc/accentlab.sh find_sounds
    deps: [data/config/find_sounds.json, data/corpus/clips, data/corpus/corpus, data/corpus/task, data/steps/align]
    outs: [data/sounds]
  train_scorer:
    cmd: sh .dvc/accentlab.sh train_scorer
    deps: [data/config/train_scorer.json, data/corpus/clips, data/corpus/corpus, data/steps/align]
    outs: [scorer]

  report:
    cmd: sh .dvc/accentlab.sh report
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
      - data/tests
    outs:
      - results/report.html
      - results/clips
      - results/leaderboard.txt
      - results/summary.json
      - results/predictions
      - results/submissions
      - results/tables
      - results/plots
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
