"""One LangGraph graph for `single`, `vote` and `debate`.

START -> ask_member (each member, at once) -> close_round -> ask_member again, or decide -> END
"""

from typing import cast

import langsmith
from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from scbu.agents.debate import DebateRun, DebateState, Turn


def run_graph(run: DebateRun) -> DebateState:
    """Run the steps of `run` as a graph, and return the state in which it ends."""

    def next_step(state: DebateState) -> list[Send] | str:
        return [Send("ask_member", turn) for turn in run.next_turns(state)] or "decide"

    runtime = run.runtime
    graph = StateGraph(DebateState)
    graph.add_node("ask_member", run.ask_member, input_schema=Turn)
    graph.add_node("close_round", run.close_round)
    graph.add_node("decide", run.decide)
    graph.add_conditional_edges(START, next_step, ["ask_member"])
    graph.add_edge("ask_member", "close_round")
    graph.add_conditional_edges("close_round", next_step, ["ask_member", "decide"])
    graph.add_edge("decide", END)
    config = RunnableConfig(max_concurrency=len(runtime.agents), recursion_limit=2 * runtime.discussions + 10)
    # LANGSMITH_TRACING in the user's environment would otherwise upload the state.
    with langsmith.tracing_context(enabled=False):
        return cast(DebateState, graph.compile().invoke(DebateState(answers=[], decision=None), config))
