"""One LangGraph graph for `single`, `vote` and `debate`.

START -> opine (each member, at once) -> close_round -> opine again, or decide -> END
"""

import operator
from collections.abc import Sequence
from typing import Annotated, TypedDict

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from scbu import progress
from scbu.agents.judges import Judge, seat
from scbu.agents.verdict import is_unanimous
from scbu.errors import ScbuError
from scbu.prompts import conversation
from scbu.records import Opinion, Panel, Script


class _State(TypedDict):
    rounds: list[list[Opinion]]
    answers: Annotated[dict[int, Opinion], operator.or_]
    """The latest opinion from each seat."""
    decision: Opinion | None


class _Turn(TypedDict):
    seat: int
    rounds: list[list[Opinion]]


def deliberate(script: Script, panel: Panel) -> tuple[list[list[Opinion]], Opinion | None]:
    """Each round's opinions in the members' order, and the decider's, if there is one."""
    sitting = _Sitting(script, panel)
    graph = StateGraph(_State)
    graph.add_node("opine", sitting.opine, input_schema=_Turn)
    graph.add_node("close_round", sitting.close_round)
    graph.add_node("decide", sitting.decide)
    graph.add_conditional_edges(START, sitting.next_step, ["opine"])
    graph.add_edge("opine", "close_round")
    graph.add_conditional_edges("close_round", sitting.next_step, ["opine", "decide"])
    graph.add_edge("decide", END)
    # LANGSMITH_TRACING in the user's environment would otherwise upload the state.
    with langsmith.tracing_context(enabled=False):
        final = graph.compile().invoke(
            _State(rounds=[], answers={}, decision=None),
            {"max_concurrency": len(panel.members) + 1, "recursion_limit": 2 * panel.rounds + 10},
        )
    return final["rounds"], final["decision"]


class _Sitting:
    """The graph's nodes, for one panel and one script."""

    def __init__(self, script: Script, panel: Panel) -> None:
        self.script, self.panel = script, panel
        self.judges = seat(panel.members)
        self.decider = seat([panel.decider])[0] if panel.decider else None
        backends = [judge.backend for judge in (*self.judges, self.decider) if judge and judge.backend]
        # A member could quote the context to the others, so one remote member keeps it from all.
        self.share_context = all(backend.on_this_machine for backend in backends)
        can_discuss = panel.method == "debate" and any(judge.backend for judge in self.judges)
        self.discussions = panel.rounds if can_discuss else 0

    def next_step(self, state: _State) -> list[Send] | str:
        rounds = state["rounds"]
        if rounds and (is_unanimous(rounds[-1]) or len(rounds) > self.discussions):
            return "decide"
        return [Send("opine", _Turn(seat=index, rounds=rounds)) for index in range(len(self.judges))]

    def opine(self, state: _Turn) -> dict[str, dict[int, Opinion]]:
        index, rounds = state["seat"], state["rounds"]
        judge = self.judges[index]
        if rounds:
            own, others = rounds[-1][index], rounds[-1][:index] + rounds[-1][index + 1 :]
            messages = conversation.discussion(self.script, judge.member, self.share_context, own, others)
        else:
            messages = conversation.opening(self.script, judge.member, self.share_context)
        return {"answers": {index: judge.answer(self.script, messages, f"round {len(rounds)}")}}

    def close_round(self, state: _State) -> dict[str, list[list[Opinion]]]:
        opinions = [state["answers"][index] for index in range(len(self.judges))]
        if all(opinion.failed for opinion in opinions):
            raise ScbuError(f"no member of the panel replied; {opinions[0].member}: {opinions[0].abstention}")
        stage = f"Round {len(state['rounds'])}" if state["rounds"] else "First opinions"
        progress.log.info("%s: %s", stage, ", ".join(opinion.vote or "abstains" for opinion in opinions))
        return {"rounds": [*state["rounds"], opinions]}

    def decide(self, state: _State) -> dict[str, Opinion | None]:
        opinions = state["rounds"][-1]
        decider = self.decider or self._default_decider(opinions)
        if decider is None or not any(opinion.vote for opinion in opinions):
            return {"decision": None}
        messages = conversation.summing_up(self.script, decider.member, self.share_context, opinions)
        return {"decision": decider.answer(self.script, messages, "decision")}

    def _default_decider(self, opinions: Sequence[Opinion]) -> Judge | None:
        voters = (judge for judge, opinion in zip(self.judges, opinions, strict=True) if judge.backend and opinion.vote)
        return next(voters, None) if self.panel.method == "debate" else None
