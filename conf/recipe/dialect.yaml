# The 18 rows of Table 1 in the 2019 dialect paper: three feature sets, each with five learners and a vote.
hold_out: {devel: 0.25, test: 0.2}  # the paper's shares; only where the corpus comes undivided
selections:
  challenge: {features: [compare, audio_words, autoencoder], selector: genetic}
  # The same search, never widened: `combined` repeats these columns for each phone, and all would take gigabytes.
  challenge_subset: {features: [compare, audio_words, autoencoder], selector: genetic, set: {widen: false}}
  additional: {features: [phone_rows], selector: genetic_rows}
systems:
  challenge_svm: {features: [challenge], learner: rbf_svm}
  challenge_dnn: {features: [challenge], learner: dnn_search}
  challenge_lasso: {features: [challenge], learner: lasso}
  challenge_gbm: {features: [challenge], learner: boosting}
  challenge_forest: {features: [challenge], learner: forest}
  additional_svm: {features: [additional], learner: rbf_svm}
  additional_dnn: {features: [additional], learner: dnn_search}
  additional_lasso: {features: [additional], learner: lasso}
  additional_gbm: {features: [additional], learner: boosting}
  additional_forest: {features: [additional], learner: forest}
  combined_svm: {features: [challenge_subset, additional], learner: rbf_svm}
  combined_dnn: {features: [challenge_subset, additional], learner: dnn_search}
  combined_lasso: {features: [challenge_subset, additional], learner: lasso}
  combined_gbm: {features: [challenge_subset, additional], learner: boosting}
  combined_forest: {features: [challenge_subset, additional], learner: forest}
fusions:
  challenge_vote:
    systems: [challenge_svm, challenge_dnn, challenge_lasso, challenge_gbm, challenge_forest]
    rule: best_vote
  additional_vote:
    systems: [additional_svm, additional_dnn, additional_lasso, additional_gbm, additional_forest]
    rule: best_vote
  combined_vote:
    systems: [combined_svm, combined_dnn, combined_lasso, combined_gbm, combined_forest]
    rule: best_vote
