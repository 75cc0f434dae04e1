"""A table for CSV, and as LaTeX. Names and replies stay text in each."""

import re
from collections.abc import Sequence

from scbu.evals.output.tables import Percent, ResultTable, Row
from scbu.records.cohort import FORMAT
from scbu.report.pages import shown

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After a row's end, LaTeX would read a bracket or a star as an option.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\u2013": "--"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def flat(row: Row) -> dict[str, object]:
    """Return `row` for CSV: shares are fractions, and an interval is two further columns."""
    columns: dict[str, object] = {}
    for heading, cell in row.items():
        name = re.sub(r"\W+", "_", heading.lower())
        columns[name] = cell.value if isinstance(cell, Percent) else shown(cell) if isinstance(cell, str) else cell
        if isinstance(cell, Percent) and cell.bounded:
            columns[f"{name}_low"], columns[f"{name}_high"] = cell.interval or (None, None)
    return columns


def as_latex(table: ResultTable, notice: str) -> str:
    """Return `table` as a `longtable` with booktabs' rules, and with `notice` in its caption."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    first = table.rows[0]
    head = rf"\toprule {line(list(first))} \midrule"
    return "\n".join(
        [
            f"% SCBU table, format {FORMAT}.",
            r"% Needs \usepackage{booktabs,longtable}. With long names, set it in landscape.",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{''.join('l' if isinstance(cell, str) else 'r' for cell in first.values())}}}",
            rf"\caption{{{f'{table.label} {notice}'.replace('`', '').translate(_LATEX)}}} \\",
            rf"{head}\endfirsthead",
            rf"{head}\endhead",
            *(line(list(map(shown, row.values()))) for row in table.rows),
            r"\bottomrule",
            "\\end{longtable}\n\\endgroup\n",
        ]
    )
