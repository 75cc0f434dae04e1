# The paper's input size and schedule. It gives no backbone, depth, scales, dropout, decay or sparsity, so those are ours.
format: 1
backbone: facebook/dinov2-small
layers: 12
scales: [224, 112, 56]
dropout: 0.1
schedule: {epochs: 50, patience: 10, batch: 32, learning_rate: 0.0001, weight_decay: 0.00001}
keep_heads: 0.84
keep_channels: 0.625
fine_tuning: {epochs: 3, batch: 32, learning_rate: 0.00002, weight_decay: 0.00001, cosine: true}
