"""The records of sweeps, evaluations and their manifests."""
