# Mean and deviation over time through the upper half of any encoder, for `layer_ridge` to weigh.
stage: pool_encoder
extractor:
  _target_: accentlab.features.LayersByDepth
  source: ${layer_statistics}
  lowest: 0.5  # share of the encoder's depth
  count: 7     # even steps from there to the top; `layer_ridge` needs twice as many `parts`
