# For a CPU.
format: 1
rate: 25
windows: [50, 100, 200]
shifts: [25, 100]
hidden: 32
schedule: {epochs: 8, batch: 64, learning_rate: 0.01, patience: 3}
