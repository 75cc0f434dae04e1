"""Finding, tracking and naming people, and measuring their faces, bodies and positions."""
