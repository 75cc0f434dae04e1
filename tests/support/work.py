"""The fixture that gives each piece of work in turn."""

import pytest

from scbu.evals.simulation import simulate
from tests.support import disturbed


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("sim"), 5, 4, seed=1)


@pytest.fixture(scope="session")
def clip(clips, tmp_path_factory):
    from tests.support import room

    smiler = room.man(clips, 0.9, (0.5, 1), room.during((1.5, 2.5), then=1.5, otherwise=0))
    return room.film(tmp_path_factory.mktemp("clip") / "clip.mp4", 3, [smiler], size=(320, 180), fps=8)


@pytest.fixture(params=["perception", "debate", "sweep", "review"])
def work(request, server):
    return {
        "perception": lambda: disturbed.Perception(request.getfixturevalue("clip")),
        "debate": lambda: disturbed.Debate(server),
        "sweep": lambda: disturbed.Sweep(server, request.getfixturevalue("cohort")),
        "review": disturbed.Saving,
    }[request.param]()
