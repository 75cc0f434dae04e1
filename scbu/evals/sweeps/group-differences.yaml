# The paper's Table IV. No model is called.
format: 1
title: Group differences
strategy: none
