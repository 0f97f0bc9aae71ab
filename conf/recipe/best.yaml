# The strongest short list for each kind of target.
augment: true
classes:
  systems:
    encoder: {features: [encoder_layers], learner: layer_ridge, set: {firm: true}}
    # Phones alone do as well within a corpus, and so could be picked as best, but fall further on other sentences.
    phones: {features: [phone_frames, encoder_middle], learner: ridge, set: {firm: true, kernels: [linear]}}
    phones_offset:
      features: [phone_frames, phone_offset, encoder_middle]
      learner: ridge
      set: {firm: true, kernels: [linear]}
  fusions:
    stacked: {systems: [encoder, phones, phones_offset], rule: stacking}
numbers:
  systems:
    encoder: {features: [encoder_layers], learner: layer_ridge}
    phones_offset: {features: [phone_frames, phone_offset], learner: ridge}
    read: {features: [encoder_last, pronunciation], learner: ridge}
  fusions:
    stacked: {systems: [encoder, phones_offset, read], rule: stacking}
