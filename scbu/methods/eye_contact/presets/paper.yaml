# The paper's settings. It needs a GPU. The paper does not give the stored size or the stride.
format: 1
backbone: microsoft/resnet-50
sampling: {rate: 25, size: 256, flows: 4, stride: 3}
rgb:
  size: 224
  segments: 10
  dropout: 0.1
  crop: multi_scale
  schedule: {epochs: 300, batch: 10, learning_rate: 3.0e-5, cosine: true}
flow:
  size: 224
  segments: 3
  dropout: 0.6
  crop: random_resized
  schedule: {epochs: 300, batch: 32, learning_rate: 8.0e-6, cosine: true}
