# The paper's Table VI.
format: 1
title: Few-shot learning from video captions
strategy: single
input: captions
train: 20
shots: [0, 4, 8, 12, 16, 20]
