"""A table as CSV, as LaTeX and as plain text. Names and replies stay text in each."""

import csv
import io
import re
from collections.abc import Sequence

from tabulate import tabulate

from scbu.evals.output.tables import Cell, Percent, Row, Table, shown
from scbu.formats.cells import as_cell

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After a row's end, LaTeX would read a bracket or a star as an option.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\u2013": "--"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_csv(rows: Sequence[Row], simulated: bool) -> str:
    """Shares are fractions, and an interval is two further columns. Every row says whether it is simulated."""
    flat = [
        {column: value for heading, cell in row.items() for column, value in _columns(heading, cell).items()}
        | {"simulated": str(simulated).lower()}
        for row in rows
    ]
    writer = csv.DictWriter(text := io.StringIO(), list(flat[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def as_latex(table: Table, notice: str) -> str:
    """A `longtable`, with booktabs' rules."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    first = table.rows[0]
    head = rf"\toprule {line(list(first))} \midrule"
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,longtable}. With long names, set it in landscape.",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{''.join('l' if isinstance(cell, str) else 'r' for cell in first.values())}}}",
            rf"\caption{{{f'{table.title}. {table.caption} {notice}'.replace('`', '').translate(_LATEX)}}} \\",
            rf"{head}\endfirsthead",
            rf"{head}\endhead",
            *(line(list(map(shown, row.values()))) for row in table.rows),
            r"\bottomrule",
            "\\end{longtable}\n\\endgroup\n",
        ]
    )


def as_text(table: Table) -> str:
    """For the terminal."""
    cells = [list(map(shown, row.values())) for row in table.rows]
    return f"{table.title}. {table.caption}\n{tabulate(cells, list(table.rows[0]), disable_numparse=True)}"


def _columns(heading: str, cell: Cell) -> dict[str, object]:
    name = re.sub(r"\W+", "_", heading.lower())
    if not isinstance(cell, Percent):
        return {name: as_cell(" ".join(cell.split())) if isinstance(cell, str) else cell}
    low, high = cell.interval or (None, None)
    return {name: cell.value} | ({f"{name}_low": low, f"{name}_high": high} if cell.bounded else {})
