"""What the app's routes share."""

from dataclasses import dataclass, field
from typing import cast

from flask import abort, current_app

from scbu.review.jobs import Jobs
from scbu.review.options import ReviewOptions
from scbu.review.visit_index import VisitIndex
from scbu.review.visit_review import VisitReview


@dataclass(frozen=True)
class State:
    """It lasts as long as the server."""

    options: ReviewOptions
    shelf: VisitIndex
    panel_words: str
    """Who judges, and what leaves this machine."""
    jobs: Jobs = field(default_factory=Jobs)


def state() -> State:
    """The running app's."""
    return cast(State, current_app.extensions["scbu"])


def desk_of(key: str) -> VisitReview:
    """The visit that a page names."""
    return state().options.desk(state().shelf.get(key) or abort(404))
