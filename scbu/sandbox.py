"""Runs users' templates within limits of work and size."""

from collections.abc import Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_STEPS = 5_000_000
MAX_CHARACTERS = 100_000_000
steps: ContextVar[int] = ContextVar("steps")
"""Of this rendering: each turn of a loop, call, filter and operator, and each hundred characters that those make."""


@jinja2.pass_context  # Or Jinja would call it once, while compiling.
def _spend(_: Context, value: Any, looped: bool = False) -> Any:
    if looped and isinstance(value, Iterator):
        value = list(value)
    size = len(value) if isinstance(value, Sized) and not isinstance(value, jinja2.Undefined) else 0
    steps.set(taken := steps.get(0) + 1 + (size if looped else size // 100))
    if taken > MAX_STEPS:
        raise OverflowError(f"it loops or grows past the limit of {MAX_STEPS:,} steps")
    return value


def _check_length(length: float) -> None:
    if length > MAX_CHARACTERS:
        raise OverflowError(f"it grows past the limit of {MAX_CHARACTERS:,} characters")


class _Metering(NodeTransformer):
    """Passes what a template loops over or computes through `_spend`."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        def spent(value: nodes.Node, *looped: nodes.Const) -> nodes.Filter:
            return nodes.Filter(value, "_spend", list(looped), [], None, None, lineno=node.lineno)

        super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = spent(node.iter, nodes.Const(True))
        elif isinstance(node, nodes.CallBlock):
            node.call = next(node.call.find_all(nodes.Call))  # Jinja needs the bare call here.
        return spent(node) if isinstance(node, nodes.Call | nodes.Filter | nodes.Concat | nodes.BinExpr) else node


class _MeteredGenerator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        _Metering().visit(node).set_environment(self.environment)
        super().visit_Template(node, frame)


class Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox keeps a template from running code, but not from filling the memory or running for ever."""

    code_generator_class = _MeteredGenerator
    intercepted_binops = frozenset(["*", "**"])

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.filters["_spend"] = _spend

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """A product or a power, unless it would be huge."""
        if operator == "**":
            float(left) ** right  # A float overflows at once, where a whole number would grow.
        for repeated, times in ((left, right), (right, left)):
            if isinstance(times, int):
                # float() refuses a whole number of over 308 digits.
                _check_length(float(times) * (len(repeated) if isinstance(repeated, Sized) else 0))
        return super().call_binop(context, operator, left, right)

    @staticmethod
    def concat(pieces: Iterable[str]) -> str:
        """The output of a template or a macro."""
        kept, length = [], 0
        for piece in pieces:
            _check_length(length := length + len(piece))
            kept.append(piece)
        return "".join(kept)
