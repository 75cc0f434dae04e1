# The paper's Table VII. Twenty scripts need a context of about 40,000 tokens.
format: 1
title: Few-shot learning
strategy: single
train: 20
shots: [0, 4, 8, 12, 16, 20]
emotion: [false, true]
