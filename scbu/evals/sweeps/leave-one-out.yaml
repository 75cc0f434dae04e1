# The paper's Table III: each model alone, their vote and their debate, with and without emotion.
format: 1
title: Each model, vote and debate
strategy: [single, vote, debate]
emotion: [false, true]
