# The paper's Figure 11. The values are ours, around its 0.175.
format: 1
title: The emotion threshold
strategy: single
threshold: [0.1, 0.125, 0.15, 0.175, 0.2, 0.225, 0.25]
