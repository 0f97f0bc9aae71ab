# The one file to edit. Run `dvc repro` afterwards. conf/defaults.yaml lists every key.
corpus: demo  # synthetic speech, made on the spot
target: label  # the first language; `nativeness` is a number

# Names come from conf/feature, conf/learner, conf/selector and conf/rule.
selections:
  selected: {features: [audio_words, autoencoder], selector: genetic, set: {population: 20, generations: 4}}
systems:
  baseline: {features: [compare], learner: linear_svm}
  mfcc: {features: [mfcc], learner: forest, set: {trees: 100}}
  ivectors: {features: [ivector_mfcc], learner: svm}
  prosody_gop: {features: [prosody_p2, gop], learner: svm}
  phonotactics: {features: [ngrams, prlm_2_class, prlm_european], learner: svm}
  posteriors: {features: [phone_stats, posterior_stats], learner: dnn}
  phone_rows: {features: [phone_rows], learner: boosting, set: {trees: 100}}
  genetic: {features: [selected], learner: lasso}
  encoder: {features: [encoder], learner: ridge}
fusions:
  late: {systems: [encoder, posteriors, phonotactics], rule: stacking}

# Changes to conf/, such as {learner: {svm: {C: [0.1, 1]}}}. A misspelt key is refused.
set:
  feature:
    ivector_mfcc: {mixtures: 64, rank: 32}
    audio_words: {words: 200}
    autoencoder: {steps: 100}
