# For two cores. With fewer layers, or a higher learning rate, it learned far less.
format: 1
backbone: facebook/dinov2-small
layers: 7
frozen_layers: 4
scales: [84, 42]
dropout: 0.1
schedule: {epochs: 2, batch: 32, learning_rate: 0.00005, cosine: true, mixed_precision: true}
keep_heads: 0.84
keep_channels: 0.625
fine_tuning: {epochs: 1, batch: 32, learning_rate: 0.00002, cosine: true, mixed_precision: true}
calibration_images: 512
