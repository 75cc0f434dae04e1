"""How a record shows itself in Python. Each record's `shown_by` names the function that words it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

_MOST_ROWS = 60
# Jupyter reads text between dollar signs as LaTeX, in HTML too, unless it is in one of these classes.
_PLAIN = "tex2jax_ignore mathjax_ignore"


class OverviewTable(NamedTuple):
    """Rows of values under their headings."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    def html(self) -> str:
        """Return the table as HTML, cut short if it is long."""
        more = f" (the first {_MOST_ROWS} of {len(self.rows):,})" if len(self.rows) > _MOST_ROWS else ""
        rows = _row("th", self.headings) + "".join(_row("td", row) for row in self.rows[:_MOST_ROWS])
        return f'<p><em>{escape(self.caption)}{more}</em></p><table style="margin-left:0">{rows}</table>'


class Overview(NamedTuple):
    """A record at a glance. All of it is plain text, and none of it may name the child, since notebooks get shared."""

    title: str
    gist: Mapping[str, object]
    """What its repr holds."""
    parts: Sequence[str | OverviewTable]
    """Paragraphs and tables. Empty ones are left out."""

    def html(self) -> str:
        """Return the overview as HTML for a notebook."""
        parts = (
            f"<p>{escape(part)}</p>" if isinstance(part, str) else part.html()
            for part in self.parts
            if (part if isinstance(part, str) else part.rows)
        )
        return f'<div class="{_PLAIN}" style="max-width:60em"><h4>{escape(self.title)}</h4>{"".join(parts)}</div>'


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = ("" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts) + "</tr>"
