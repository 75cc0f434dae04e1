"""The options that `scbu review` was started with. The server and its worker processes both read them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field

from scbu.formats.visit_yaml import owning_visit
from scbu.records import Record, Settings
from scbu.review.visit_review import VisitReview, connect_panel

if TYPE_CHECKING:
    from scbu.agents.runtime import PanelRuntime


class ReviewOptions(Record):
    """The visits to serve and the panel to run. The panel is chosen here, and never by a page."""

    path: Path
    models: list[str] = Field(default_factory=list)
    panel: str | None = None
    budget: float | None = None
    """The most that each assessment may cost, in US dollars."""
    reviewer: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)

    @property
    def root(self) -> Path:
        """Return what is served: the path, or the visit that owns the file at that path."""
        return owning_visit(self.path, cast(Settings, self.settings))

    def open_review(self, visit: Path) -> VisitReview:
        """Open the review of the `visit` at a path, with nothing read yet."""
        return VisitReview(visit, cast(Settings, self.settings))

    def runtime(self) -> "PanelRuntime":
        """Return the runtime of the chosen panel."""
        return connect_panel(self.models, self.panel, budget=self.budget)
