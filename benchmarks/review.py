"""The report and the review app, in Chromium. The visit is simulated, and its debate is scripted."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.debate import CLAIMS
from benchmarks.timing import EXAMPLE, ROOT, row
from tests.support import room
from tests.support.reviewing import REVIEWER, App, reviewing
from tests.support.scripted import ScriptedServer, claims


def simulate(folder: Path, minutes: int) -> None:
    """Write into `folder` a visit of `minutes`, with the example's 16 trials each half hour and a restless valence."""
    folder.mkdir(parents=True)
    events = pl.read_csv(EXAMPLE / "events.csv")
    shifts = (events.with_columns(pl.col("start", "end") + 850 + 1800 * n) for n in range(minutes // 30))
    pl.concat(shifts).write_csv(folder / "events.csv")
    steps = np.random.default_rng(0).normal(0, 0.06, minutes * 60 * 8)
    valence = np.sin(np.cumsum(steps))
    log = {"time": np.arange(len(steps)) / 8, "role": "child", "yaw": 0.0, "valence": valence}
    pl.DataFrame(log).write_parquet(folder / "log.parquet")
    (folder / "visit.yaml").write_text("child: {age_months: 22}\nevents: events.csv\nlog: log.parquet\n")


def median(work: Callable[[], object]) -> float:
    """Return the median seconds of five runs of `work`."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def opening(page: Page, address: str) -> float:
    """Time the opening of `address` in `page`, until it has loaded and been painted."""

    def load() -> None:
        page.goto(address)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    return median(load)


def peak_of(app: App) -> str:
    """Return the most memory that `app` has held."""
    status = Path(f"/proc/{app.process.pid}/status").read_text()
    return f"{int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f} MB"


def assessed(app: App) -> str:
    """Return the path of the one visit in `app`, once it has a result."""
    visit = app.visit()
    app.post(visit, "assess")
    assert app.finish(visit)["state"] == "done"
    return visit


def visits(page: Page, folder: Path) -> None:
    """Time in `page` the report, the visit's page and a correction, for a usual and a long visit in `folder`."""
    row(
        "Visit",
        "Report",
        "It opens in",
        "The visit's page opens in",
        "A correction is shown in",
        "The app's peak",
        header=True,
    )
    with ScriptedServer() as server:
        members = [server.member(f"m{n}", claims(["ASD", "TD"][n % 2], *CLAIMS * 8)) for n in range(5)]
        for minutes in (30, 300):
            path = folder / str(minutes)
            simulate(path, minutes)
            with reviewing(path, "--reviewer", REVIEWER, *(f"--model={member}" for member in members)) as app:
                file, visit = folder / "report.html", assessed(app)
                size = file.write_bytes(app.call(visit + "report")[1])
                times = [opening(page, file.as_uri()), opening(page, app.address + visit)]
                page.locator("#trials summary").first.click()

                def correct() -> None:
                    button = page.locator("#trials [data-mark]").first
                    words = button.inner_text()
                    button.dispatch_event("click")
                    page.wait_for_function("was => document.querySelector('[data-mark]').innerText != was", arg=words)

                row(f"{minutes} minutes", f"{size / 1000:.0f} KB", *times, median(correct), peak_of(app))
        server.shutdown()


def lists(page: Page, folder: Path) -> None:
    """Time in `page` the lists of signed visits, which are written into `folder`."""
    row(
        "Signed visits",
        "The list opens in",
        "After a copy that changed every file's time",
        "The app's peak",
        header=True,
    )
    signed = folder / "signed"
    shutil.copytree(EXAMPLE, signed)
    with reviewing(signed) as app:
        app.post(assessed(app), "sign", conclusion="TD")
    for count in (1000, 10_000):
        times = []
        for copy in (shutil.copy2, shutil.copy):
            for number in range(count):
                shutil.copytree(signed, folder / "many" / f"visit-{number}", copy_function=copy)
            with reviewing(folder / "many") as app:
                times.append(opening(page, app.address))
                expect(page.locator("td:text-is('Signed')")).to_have_count(count, timeout=60_000)
                peak = peak_of(app)
            shutil.rmtree(folder / "many")
        row(f"{count:,}", *times, peak)


def videos(page: Page, folder: Path) -> None:
    """Time in `page` a jump to a new moment until its picture is shown, for videos in `folder`."""
    row("Staged 1080p at 30 frames/s", "A new moment is shown in", header=True)
    actor = room.signer(ROOT.parent / "shared" / "data" / "clips", 1, (0.5, 1), room.back_and_forth(2))
    for name, codec in (("H.264, played as it is", "libx264"), ("HEVC, converted", "libx265")):
        film = room.film(folder / f"{codec}.mp4", 36, [actor], size=(1920, 1080), fps=30, codec=codec)
        with reviewing(film) as app:
            page.goto(app.address)
            times = []
            for moment in (9, 17, 25):
                page.wait_for_timeout(8000)
                start = time.perf_counter()
                page.locator("#position").fill(str(moment))
                page.wait_for_function("() => !document.querySelector('video').seeking")
                times.append(time.perf_counter() - start)
            row(name, statistics.median(times))


def main() -> None:
    """Print the tables."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for table in (visits, lists, videos):
            table(page, Path(folder))
            print()
