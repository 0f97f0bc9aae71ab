# Mean and deviation over time of the encoder's last layer.
defaults: [encoder, _self_]
extractor:
  layers: [-1]
