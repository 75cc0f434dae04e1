# Trains in minutes on a CPU. Its frames are too small for people in a real room.
format: 1
backbone: microsoft/resnet-18
sampling: {rate: 5, size: 96, flows: 2}
longest_other: 1.5
balance: true
rgb:
  size: 96
  segments: 2
  stages: 2
  frozen: true
  added: 32
  dropout: 0.1
  schedule: {epochs: 16, batch: 32, learning_rate: 3.0e-3, cosine: true}
flow:
  size: 48
  segments: 2
  stages: 0
  added: 16
  dropout: 0.1
  schedule: {epochs: 6, batch: 32, learning_rate: 3.0e-3, cosine: true}
