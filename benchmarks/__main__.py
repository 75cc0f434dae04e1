"""Prints the tables of docs/benchmarks.md. Name some of the modules beside this one to run only those."""

import importlib
import sys

for part in sys.argv[1:] or [
    "coded",
    "formats",
    "video",
    "smiles",
    "panel",
    "controls",
    "debate",
    "evidence",
    "review",
    "evaluation",
    "face",
    "gaze",
    "eye_contact",
]:
    importlib.import_module(f"benchmarks.{part}").main()
    print()
