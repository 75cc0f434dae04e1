# The paper gives the ranges of window and shift, the optimiser and the batch. The rest is ours.
format: 1
rate: 25
windows: [50, 100, 200, 500]
shifts: [10, 50, 100]
hidden: 64
schedule: {epochs: 10, batch: 5, learning_rate: 0.001, patience: 3}
