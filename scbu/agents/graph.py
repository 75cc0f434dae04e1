"""One LangGraph graph for `single`, `vote` and `debate`.

START -> opine (each member, at once) -> close_round -> opine again, or decide -> END
"""

from contextlib import nullcontext
from typing import cast

import langsmith
from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from scbu import progress
from scbu.agents.audit import fingerprint
from scbu.agents.checkpoints import checkpoints
from scbu.agents.deliberation import Sitting, State, Turn


def run_graph(sitting: Sitting) -> State:
    """The state in which a sitting ends."""

    def next_step(state: State) -> list[Send] | str:
        return [Send("opine", turn) for turn in sitting.next_turns(state)] or "decide"

    bench = sitting.bench
    graph = StateGraph(State)
    graph.add_node("opine", sitting.opine, input_schema=Turn)
    graph.add_node("close_round", sitting.close_round)
    graph.add_node("decide", sitting.decide)
    graph.add_conditional_edges(START, next_step, ["opine"])
    graph.add_edge("opine", "close_round")
    graph.add_conditional_edges("close_round", next_step, ["opine", "decide"])
    graph.add_edge("decide", END)
    config = RunnableConfig(
        # Checkpoints are written on the same pool of threads.
        max_concurrency=len(bench.judges) + 4,
        recursion_limit=2 * bench.discussions + 10,
        configurable={"thread_id": "debate"},
    )
    saved = bench.discussions and not sitting.result_only
    saving = checkpoints(fingerprint(sitting.script, bench, sitting.repeat)) if saved else nullcontext()
    # LANGSMITH_TRACING in the user's environment would otherwise upload the state.
    with langsmith.tracing_context(enabled=False), saving as saver:
        resuming = saver is not None and saver.get_tuple(config) is not None
        if resuming:
            progress.log.info("Going on with an unfinished debate")
        start = None if resuming else State(answers=[], decision=None)
        return cast(State, graph.compile(checkpointer=saver).invoke(start, config))
