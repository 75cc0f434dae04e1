# The paper's Table V, beside the script.
format: 1
title: Video captions in place of the script
strategy: single
input: [script, captions]
