"""The two training commands, with their small presets, on a small input and on ten times that."""

import tarfile
import tempfile
from pathlib import Path

from benchmarks.timing import ROOT, command, row


def main() -> None:
    """Print the table."""
    row("`scbu train`", "Input", "Command", header=True)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(ROOT.parent / "shared/data/faces/smiles.tar.gz") as tar:
        photographs = sorted((member for member in tar if member.isfile()), key=lambda member: member.name)
        for count in (100, 1000):
            faces = Path(folder, str(count))
            tar.extractall(faces, photographs[:: len(photographs) // count], filter="data")
            row("`face`", f"{count:,} photographs", command("train", "face", faces, "--out", f"{faces}-model"))
        for count in (10, 100):
            line = ["train", "eye-contact", "--synthetic", "--children", count, "--out", f"{folder}/contact-{count}"]
            row("`eye-contact`", f"{count} rendered children", command(*line))
