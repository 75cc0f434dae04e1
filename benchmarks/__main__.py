"""Prints the tables of docs/benchmarks.md. Name parts to run only those: coded, formats, video, smiles, panel."""

import importlib
import sys

for part in sys.argv[1:] or ["coded", "formats", "video", "smiles", "panel"]:
    importlib.import_module(f"benchmarks.{part}").main()
    print()
