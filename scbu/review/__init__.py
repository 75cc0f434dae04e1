"""The review app: pages on loopback, over `scbu.review.visit_review`."""
