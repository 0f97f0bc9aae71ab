# The same over the frames of each recognised phone (DNN stats #2).
defaults: [posterior_stats, _self_]
extractor:
  by_phone: true
