# Mean and deviation over time of the top encoder layers.
stage: pool_encoder
extractor:
  _target_: accentlab.features.PooledLayers
  source: ${layer_statistics}
  layers: [-4, -3, -2, -1]  # 0 is the embedding, -1 the last
  statistics: [mean, deviation]
