# The rows of Tables 1 and 4 in the 2016 native-language paper. `svm` is the last row of one and the first of the other.
systems:
  baseline: {features: [compare], learner: linear_svm}
  phone_stats: {features: [phone_stats], learner: linear_svm}
  stats_1: {features: [posterior_stats], learner: linear_svm}
  stats_2: {features: [posterior_stats_by_phone], learner: linear_svm}
  compare_phone_stats: {features: [compare, phone_stats], learner: linear_svm}
  compare_stats_1: {features: [compare, posterior_stats], learner: linear_svm}
  compare_stats_2: {features: [compare, posterior_stats_by_phone], learner: linear_svm}
  svm: {features: &all [compare, phone_stats, posterior_stats, posterior_stats_by_phone], learner: linear_svm}
  dnn: {features: *all, learner: dnn, set: {width: 500}}
  adaboost: {features: *all, learner: adaboost}
fusions:
  svm_dnn: {systems: [svm, dnn], rule: scaled_mean}
  svm_adaboost: {systems: [svm, adaboost], rule: scaled_mean}
  dnn_adaboost: {systems: [dnn, adaboost], rule: scaled_mean}
  all_three: {systems: [svm, dnn, adaboost], rule: scaled_mean}
