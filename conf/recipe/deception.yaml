# The rows of Tables 2 and 3 in the 2016 paper, for an imbalanced task. `dnn_sampled` draws the curve of its Figure 2.
systems:
  baseline: {features: [compare], learner: linear_svm}
  svm: {features: [compare], learner: linear_svm, set: {class_weight: false}}
  svm_up: {features: [compare], learner: linear_svm, set: {class_weight: false, sampling: up}}
  svm_down: {features: [compare], learner: linear_svm, set: {class_weight: false, sampling: down}}
  dnn: {features: [compare], learner: dnn, set: {class_weight: false}}
  dnn_sampled:
    features: [compare]
    learner: dnn
    set: {class_weight: false, lambdas: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}
  adaboost: {features: [compare], learner: adaboost, set: {class_weight: false}}
  adaboost_up: {features: [compare], learner: adaboost, set: {class_weight: false, sampling: up}}
  adaboost_down: {features: [compare], learner: adaboost, set: {class_weight: false, sampling: down}}
fusions:
  svm_dnn: {systems: [svm_up, dnn_sampled], rule: scaled_mean}
  svm_adaboost: {systems: [svm_up, adaboost_down], rule: scaled_mean}
  dnn_adaboost: {systems: [dnn_sampled, adaboost_down], rule: scaled_mean}
  all_three: {systems: [svm_up, dnn_sampled, adaboost_down], rule: scaled_mean}
