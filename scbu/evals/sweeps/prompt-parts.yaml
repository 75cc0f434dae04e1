# The paper's Table VIII.
format: 1
title: Knowledge, experience and emotion
strategy: single
knowledge: [false, true]
experience: [false, true]
emotion: [false, true]
