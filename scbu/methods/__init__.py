"""The three companion methods, each with its own evaluation."""
