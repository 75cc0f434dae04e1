"""Four pieces of work to disturb, and what must hold whatever happens to them."""

import json
import re
import shutil
import stat
import time
from functools import partial
from pathlib import Path

from scbu.records import Assessment, Event
from scbu.review import visit_setup
from scbu.review.visit_review import VisitReview, connect_panel
from scbu.util.cache import Cached
from tests.conftest import TYPICAL
from tests.support.cohorts import by_chance
from tests.support.forked import scbu_command
from tests.support.scripted import says


class Work:
    """`run` does it in the working folder, and `outcome` reads what must not depend on its being disturbed."""

    in_flight = 0
    """The most calls that can be under way."""

    def prepare(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def check(self, folder, said=""):
        """No file is half written, whenever the work stopped."""
        assert [file for file in entries(folder) if not is_whole(file)] == []
        assert open_to_others(folder / "cache", folder / "out", folder / "visit" / "review") == []
        if (folder / self.last).exists():
            self.outcome(folder)


class Debate(Work):
    """Three members who never agree, two rounds of discussion and a decision: ten calls through both SDKs."""

    last, in_flight = "out/result.json", 3

    def __init__(self, server, pause=0.02):
        def member(name, vote, provider):
            return server.member(name, lambda r: time.sleep(pause) or says(vote, f"{len(r.text)}."), provider=provider)

        members = [member("a", "TD", "openai"), member("b", "ASD", "anthropic"), member("c", "TD", "openai")]
        self.arguments = ["assess", TYPICAL, "--rounds=2", "--out=out", *(f"--model={each}" for each in members)]
        self.run = partial(scbu_command, *self.arguments)

    def check(self, folder, said=""):
        super().check(folder)
        assert all(file.read_text().rstrip().endswith("</html>") for file in folder.glob("out/report.html"))
        assert all("Trial 16" in file.read_text() for file in folder.glob("out/script.txt"))

    def outcome(self, folder):
        result = Assessment.model_validate_json((folder / self.last).read_bytes())
        assert (folder / "out/script.txt").read_text() == result.script
        assert result.audit.hashes["script.txt"][:8] in (folder / "out/report.html").read_text()
        return result.model_dump(exclude={"usage": True, "audit": {"exchanges": {"__all__": {"at", "seconds"}}}})


class Sweep(Work):
    """Nine simulated children, with no examples and with two."""

    last, in_flight = "out/results.json", 4

    def __init__(self, server, cohort, pause=0.03):
        model = server.member("a", lambda request: time.sleep(pause) or by_chance(request))
        self.arguments = [
            "eval",
            cohort,
            f"--model={model}",
            "--shots=0,2",
            "--train=2",
            "--concurrency=2",
            "--out=out",
        ]
        self.run = partial(scbu_command, *self.arguments)

    def check(self, folder, said=""):
        super().check(folder)
        for file in visible(folder / "out"):
            ending = {".html": "</html>", ".svg": "</svg>", ".json": "}", ".tex": "endgroup", ".csv": ""}[file.suffix]
            assert file.stat().st_size and file.read_text().rstrip().endswith(ending), file

    def outcome(self, folder):
        found = json.loads((folder / self.last).read_bytes())
        files = {str(file.relative_to(folder)): file for file in visible(folder / "out")}
        tables = {name: file.read_text() for name, file in files.items() if name.endswith(".csv")}
        return sorted(files), tables, found["configurations"], found["baselines"], found["comparisons"]


class Perception(Work):
    """A staged clip of 3 s, in stretches of 1 s, so that a short run has several."""

    last = "out/log.parquet"

    def __init__(self, video):
        self.run = partial(_in_short_stretches, "perceive", video, "--out=out")

    def outcome(self, folder):
        import polars as pl

        table = pl.read_parquet(folder / self.last)
        assert table["smile"].max() > 0.5
        return table.write_json()


def _in_short_stretches(*arguments):
    from scbu.perception.video import measure

    measure.CHUNK_SECONDS = 1
    scbu_command(*arguments)


class Saving(Work):
    """Each kind of save in a review. It prints each as saved, and a rerun does what is missing, as a person would."""

    last = "visit/review/review.json"

    def __init__(self):
        self.run = _save_all

    def prepare(self, folder):
        shutil.copytree(TYPICAL, folder / "visit")
        return folder

    def check(self, folder, said=""):
        super().check(folder)
        assert len(_kinds(folder)) >= len(said.split())

    def outcome(self, folder):
        review = VisitReview(folder / "visit", {})
        scripts = [result.script for result in review.results()]
        return _kinds(folder), review.status, review.preview.events, review.visit.child, scripts


def _kinds(folder):
    """A set-up is recorded before visit.yaml changes, so one that was cut short and made again stands twice."""
    return list(dict.fromkeys((each.kind, each.words) for each in VisitReview(folder / "visit", {}).review.entries))


def _save_all():
    def smile(start):
        return lambda review: review.correct(
            review.revision, "A reviewer", [], [Event(start, start + 1, "child", "smile")]
        )

    saves = [
        smile(1),
        smile(3),
        lambda review: review.undo(review.revision, "A reviewer"),
        set_up := lambda review: visit_setup.set_up(review, review.revision, "A reviewer", {"child.age_months": "19"}),
        smile(5),
        lambda review: review.assess("A reviewer", connect_panel(["rubric"], None)),
        lambda review: review.sign(review.revision, "A clinician", "TD"),
    ]
    for number, save in enumerate(saves):
        review = VisitReview(Path("visit"), {})
        if number >= len(_kinds(Path())) or (save is set_up and review.visit.child.age_months != 19):
            save(review)
        print("saved", flush=True)


def visible(folder):
    """The files, less drafts and locks."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and file.suffix != ".lock")
    return [file for file in files if ".scbu-" not in str(file)]


def entries(folder):
    """The cache's, less its index."""
    return [file for file in visible(folder / "cache") if "origins" not in file.parts[-3:]]


def replies(folder):
    return [file for file in entries(folder) if re.search(r"replies/[0-9a-f]{64}\.json$", str(file))]


def is_whole(file):
    kind, name = str(file).rpartition("/cache/")[2].split("/", 1)
    entry = Cached(kind, name)
    entry.path = file
    return entry.is_whole()


def drafts(folder):
    """The files in draft folders."""
    return [file for file in folder.rglob(".scbu-*/**/*") if file.is_file()]


def open_to_others(*folders):
    """Whatever another user could read or change. What is in a private draft folder, they cannot reach."""
    paths = [path for folder in folders if folder.exists() for path in (folder, *folder.rglob("*"))]
    return [path for path in paths if ".scbu-" not in str(path.parent) and stat.S_IMODE(path.stat().st_mode) & 0o077]


def fit_gaze():
    """One short fit of the gaze LSTM on a made-up cohort, and its weights."""
    from scbu.formats.cohort import read_cohort
    from scbu.methods.gaze import lstm, simulate
    from scbu.methods.gaze.cohort import read_children
    from scbu.methods.gaze.records import GazeOptions, LstmSweep

    if not Path("cohort.csv").exists():
        simulate(Path("cohort.csv"))
    children = read_children([row for at, row in enumerate(read_cohort("cohort.csv")) if at % 6 == 0], GazeOptions())[0]
    sweep = LstmSweep(
        rate=2, windows=5, shifts=5, hidden=2, schedule={"epochs": 1, "batch": 256, "learning_rate": 0.03}
    )
    model, card = lstm.fitted(children[:6], children[6:], sweep, 5, 5, 0)
    return card, [tensor.tolist() for tensor in model.state_dict().values()]
