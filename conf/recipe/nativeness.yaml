# The 19 rows of Table 1 in the 2015 degree-of-nativeness paper, in its order.
systems:
  baseline: {features: [compare], learner: linear_svm}
  rate: {features: [speech_rate], learner: svm}
  p1: {features: [prosody_p1], learner: svm}
  p2: {features: [prosody_p2], learner: svm}
  ngrams: {features: [ngrams], learner: svm}
  prlm_2_class: {features: [prlm_2_class], learner: svm}
  prlm_3_class: {features: [prlm_3_class], learner: svm}
  european: {features: [prlm_european], learner: svm}
  telephone: {features: [prlm_telephone], learner: svm}
  languages: {features: [prlm_european, prlm_telephone], learner: svm}
  gop: {features: [gop], learner: svm}
  ngop: {features: [ngop], learner: svm}
  ivector_plp: {features: [ivector_plp], learner: svm}
  ivector_mfcc: {features: [ivector_mfcc], learner: svm}
  rate_languages: {features: [speech_rate, prlm_european, prlm_telephone], learner: svm}
  rate_languages_gop: {features: [speech_rate, prlm_european, prlm_telephone, gop], learner: svm}
  rate_languages_ngop: {features: [speech_rate, prlm_european, prlm_telephone, ngop], learner: svm}
  p1_languages_ngop: {features: [prosody_p1, prlm_european, prlm_telephone, ngop], learner: svm}
  p2_languages_gop: {features: [prosody_p2, prlm_european, prlm_telephone, gop], learner: svm}
