"""The multi-scale face model's small preset, on photographs of adults that the SMILEsmileD project labelled."""

import tarfile
import tempfile
from pathlib import Path

from benchmarks.timing import ROOT, row
from scbu.methods.face.training import train_face
from scbu.records.training import Estimate


def main() -> None:
    """Train the model, and print the table."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(ROOT.parent / "shared/data/faces/smiles.tar.gz") as tar:
        tar.extractall(Path(folder, "faces"), filter="data")
        results = train_face(Path(folder, "faces"), Path(folder, "out"))
    row("Model", "Accuracy", "AUC", "Parameters", "Milliseconds a face", header=True)
    for name, figures in results["models"].items():
        time = results["milliseconds"].get(name)
        accuracy, auc = (str(Estimate(**figures[key])) for key in ("accuracy", "auc"))
        row(name, accuracy, auc, results["parameters"].get(name, ""), f"{time:.2f}" if time else "")
