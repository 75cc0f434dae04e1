"""What `scbu review` was started with."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field

from scbu.formats.visit_yaml import owning_visit
from scbu.records import Record, Settings
from scbu.review.visit_review import VisitReview, connect_panel

if TYPE_CHECKING:
    from scbu.agents.runtime import PanelRuntime


class ReviewOptions(Record):
    """The panel is chosen here, and never by a page."""

    path: Path
    models: list[str] = Field(default_factory=list)
    panel: str | None = None
    budget: float | None = None
    """For each assessment."""
    reviewer: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)

    @property
    def root(self) -> Path:
        """What is served: the path, or the visit that it is a file of."""
        return owning_visit(self.path, cast(Settings, self.settings))

    def open_review(self, visit: Path) -> VisitReview:
        """One of its visits, as it now stands."""
        return VisitReview(visit, cast(Settings, self.settings))

    def runtime(self) -> "PanelRuntime":
        """Its panel."""
        return connect_panel(self.models, self.panel, budget=self.budget)
