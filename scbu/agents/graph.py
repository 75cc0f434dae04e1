"""One LangGraph graph for `single`, `vote` and `debate`.

START -> opine (each member, at once) -> close_round -> opine again, or decide -> END
"""

import operator
from contextlib import nullcontext
from typing import Annotated, NamedTuple, TypedDict, cast

import langsmith
from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from scbu import progress
from scbu.agents.audit import fingerprint
from scbu.agents.bench import Bench
from scbu.agents.checkpoints import checkpoints
from scbu.agents.judges import Answer
from scbu.agents.verdict import is_unanimous
from scbu.errors import ScbuError
from scbu.prompts import conversation
from scbu.records import Exchange, Opinion, Script


class Deliberation(NamedTuple):
    """Each round's opinions in the members' order, the decider's if there is one, and every call."""

    rounds: list[list[Opinion]]
    decision: Opinion | None
    exchanges: list[Exchange]

    @property
    def last(self) -> list[Opinion]:
        """The last round, if the panel sat."""
        return self.rounds[-1] if self.rounds else []


class _State(TypedDict):
    answers: Annotated[list[Answer], operator.add]
    """Round by round. LangGraph adds those of one step in the order of their sending."""
    decision: Answer | None


class _Turn(TypedDict):
    seat: int
    round: int
    last: list[Opinion]


def deliberate(script: Script, bench: Bench, repeat: int = 0, result_only: bool = False) -> Deliberation:
    """One sitting. A debate that was killed goes on from its checkpoint.

    `result_only` is for many visits: no progress is logged, no decider is paid for a rationale that nobody will
    read, and the cached replies serve as the checkpoint.
    """
    if not script.can_be_judged:
        return Deliberation([], None, [])
    sitting = _Sitting(script, bench, repeat, result_only)
    final = sitting.alone() if len(bench.judges) == 1 and not bench.discussions else _run(sitting)
    return Deliberation(
        sitting.rounds(final["answers"]),
        final["decision"].opinion if final["decision"] else None,
        [exchange for answer in (*final["answers"], final["decision"]) if answer for exchange in answer.exchanges],
    )


def _run(sitting: "_Sitting") -> _State:
    bench = sitting.bench
    graph = StateGraph(_State)
    graph.add_node("opine", sitting.opine, input_schema=_Turn)
    graph.add_node("close_round", sitting.close_round)
    graph.add_node("decide", sitting.decide)
    graph.add_conditional_edges(START, sitting.next_step, ["opine"])
    graph.add_edge("opine", "close_round")
    graph.add_conditional_edges("close_round", sitting.next_step, ["opine", "decide"])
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
        start = None if resuming else _State(answers=[], decision=None)
        return cast(_State, graph.compile(checkpointer=saver).invoke(start, config))


class _Sitting:
    """The graph's nodes, for one panel and one script."""

    def __init__(self, script: Script, bench: Bench, repeat: int, result_only: bool) -> None:
        self.script, self.bench, self.repeat, self.result_only = script, bench, repeat, result_only

    def alone(self) -> _State:
        """A lone member's path has no branch, and running the graph for it would take longer than a fast call."""
        state = _State(answers=self.opine(_Turn(seat=0, round=0, last=[]))["answers"], decision=None)
        self.close_round(state)
        return _State(answers=state["answers"], decision=self.decide(state)["decision"])

    def rounds(self, answers: list[Answer]) -> list[list[Opinion]]:
        size = len(self.bench.judges)
        return [[answer.opinion for answer in answers[at : at + size]] for at in range(0, len(answers), size)]

    def next_step(self, state: _State) -> list[Send] | str:
        rounds = self.rounds(state["answers"])
        if rounds and (len(rounds) > self.bench.discussions or _is_settled(rounds)):
            return "decide"
        last = rounds[-1] if rounds else []
        return [Send("opine", _Turn(seat=seat, round=len(rounds), last=last)) for seat in range(len(self.bench.judges))]

    def opine(self, state: _Turn) -> dict[str, list[Answer]]:
        seat, last = state["seat"], state["last"]
        judge, share = self.bench.judges[seat], self.bench.share_context
        if last:
            others = [opinion for index, opinion in enumerate(last) if index != seat and opinion.counted]
            messages = conversation.discussion(
                self.script, judge.member, share, last[seat], others, self.bench.briefing
            )
        else:
            messages = self.bench.opening(self.script, judge)
        return {"answers": [judge.answer(self.script, messages, f"round {state['round']}", self.repeat)]}

    def close_round(self, state: _State) -> None:
        *earlier, opinions = self.rounds(state["answers"])
        asked = [opinion for opinion in opinions if opinion.counted]
        if asked and all(opinion.failed for opinion in asked):
            raise ScbuError(f"no member of the panel replied; {asked[0].member}: {asked[0].abstention}")
        if asked and not self.result_only:
            stage = f"Round {len(earlier)}" if earlier else "First opinions"
            progress.log.info("%s: %s", stage, ", ".join(opinion.vote or "abstains" for opinion in asked))

    def decide(self, state: _State) -> dict[str, Answer | None]:
        last = self.rounds(state["answers"])[-1]
        chair = self.bench.chair(last)
        opinions = [opinion for opinion in last if opinion.counted]
        votes = [opinion.vote for opinion in opinions]
        sets_the_leaning = self.bench.panel.forced or votes.count("ASD") == votes.count("TD")
        if chair is None or (self.result_only and not sets_the_leaning):
            return {"decision": None}
        messages = conversation.summing_up(
            self.script, chair.member, self.bench.share_context, opinions, self.bench.briefing
        )
        return {"decision": chair.answer(self.script, messages, "decision", self.repeat, opinions)}


def _is_settled(rounds: list[list[Opinion]]) -> bool:
    """Unanimous, or agreed twice running by all but the same abstainers, whom more rounds would not bring back."""
    votes = [[opinion.vote for opinion in opinions] for opinions in rounds[-2:]]
    stalled = len(votes) == 2 and votes[0] == votes[1] and len(set(votes[1]) - {None}) <= 1
    return stalled or is_unanimous(rounds[-1])
