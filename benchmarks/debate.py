"""A five-member debate that never agrees, through both SDKs, on a scripted server with a fixed latency."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import scbu
from benchmarks.timing import EXAMPLE, ROOT, command, row, timed
from scbu.paradigms.protocol_files import load_protocol
from scbu.pipeline.assess import first_prompt
from scbu.pipeline.script import script_of
from scbu.records import CHILD_BEHAVIORS, Coding, Script, Visit
from tests.support.scripted import ScriptedServer, claims

_ROUNDS = 5
CLAIMS = [
    ("She pointed at the flower and the balloon (trials 7 and 9), but not at the tree.", [7, 8, 9], "A2", "point", 2)
]


def main() -> None:
    """Print the tables."""
    row("Latency", "Critical path", "`scbu.assess()`", "Ratio", "`scbu assess`", "Ratio", header=True)
    for latency in (0.2, 1.0, 5.0):
        with ScriptedServer() as server, tempfile.TemporaryDirectory() as out:
            members = [
                server.member(
                    f"m{index}",
                    lambda _, index=index, wait=latency: (
                        time.sleep(wait) or claims(["ASD", "TD"][index % 2], *CLAIMS * 8)
                    ),
                    provider=["openai", "anthropic"][index % 2],
                )
                for index in range(5)
            ]
            path = (_ROUNDS + 2) * latency  # First opinions, each round, and the decider.
            timed(lambda members=members: scbu.assess(EXAMPLE, members, rounds=0))
            call = timed(lambda members=members: scbu.assess(EXAMPLE, members, rounds=_ROUNDS, out=out), 3)
            whole = command("assess", EXAMPLE, *(f"--model={member}" for member in members), "--out", out)
            row(latency, path, call, f"{call / path:.2f}", whole, f"{whole.seconds / path:.2f}")
            server.shutdown()

    print()
    row("File", "Changes of expression", "Authors", "SCBU", "Share", header=True)
    for name in ("asd-26mo.txt", "asd-26mo-with-emotion.txt"):
        file = ROOT.parent / "shared" / "data" / "published" / name
        script = with_valence(file)
        theirs, ours = len(file.read_text()), len(first_prompt(script))
        row(f"`{name}`", len(script.emotion), f"{theirs:,}", f"{ours:,}", f"{ours / theirs:.0%}")


def with_valence(file: Path) -> Script:
    """Return the published script in `file` with our longest description of each change, from made-up valences."""
    valences = {"valence_before": -0.45, "valence_peak": -0.05, "valence_after": -0.35}
    events = [replace(e, **valences) if e.behavior == "emotion" else e for e in scbu.read_events(file).events]
    coding, protocol = Coding(events=events, coded=frozenset(CHILD_BEHAVIORS)), load_protocol()
    return script_of(Visit(child=scbu.script(file).child), coding, protocol)
