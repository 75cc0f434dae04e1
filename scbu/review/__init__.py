"""The review app, in which a clinician checks, corrects and signs visits. It is served on loopback only."""
