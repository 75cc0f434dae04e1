"""`plugins: {nods: on}` in a visit adds the column `nodding` to its log."""

import polars as pl

from scbu.perception.plugin import Frame, FramePlugin, Row


class Nodding(FramePlugin):
    """Marks a head that has dipped within the last second, by as many degrees as the `options` say."""

    needs = ("pitch", "_track")
    writes = {"nodding": pl.Boolean}

    class Options(FramePlugin.Options):
        """The settings that `visit.yaml` may give under `nods:`."""

        degrees: float = 15

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.recent: dict[int, list[tuple[float, float]]] = {}

    def see(self, frame: Frame, people: list[Row]) -> None:
        """Compare the pitch of each of the `people` in the `frame` with its highest in the last second."""
        for person in people:
            if person["pitch"] is not None:
                seen = self.recent.setdefault(person["_track"], [])
                seen.append((frame.time, person["pitch"]))
                highest = max(pitch for time, pitch in seen if time > frame.time - 1)
                person["nodding"] = highest - person["pitch"] > self.options.degrees
