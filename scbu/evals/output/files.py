"""An evaluation's folder. Every file in it is its owner's alone."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

import jinja2

from scbu import report, templating
from scbu.errors import InputError
from scbu.evals.output.formats import as_csv, as_latex
from scbu.evals.output.tables import Row, shown, tables_of
from scbu.files import check_output, write_private
from scbu.records.evaluation import Evaluation
from scbu.records.manifest import Manifest

_TEMPLATES = [Path(__file__).parent / "templates", *templating.SHIPPED]
_TABLES = "differences|results|in-use|repeats|comparisons|subgroups|usage|mistakes"
_OURS = re.compile(
    rf"reports/\d+-row-\d+\.html|tables/({_TABLES})\.(csv|tex)|figures/(differences|shots|threshold|results)\.svg"
)


def check_folder(folder: Path, cohort: Path | None) -> None:
    """Refuse a folder that cannot be written, or whose page is someone else's, before any slow work."""
    page = folder / "index.html"
    check_output([page, folder / "tables" / "results.csv", folder / "reports" / "any"], [cohort])
    if page.exists() and b"<title>SCBU evaluation" not in page.read_bytes():
        raise InputError(f"{page}: not an evaluation's page, and it would be replaced; write somewhere else")


def write_evaluation(folder: Path, found: Evaluation, manifest: Manifest, reports: Mapping[str, str]) -> None:
    """The results come last, so that where they are, the rest is too. An earlier run's leftovers are removed."""
    from scbu.evals.output.figures import figures_of

    figures, tables = figures_of(found), tables_of(found)
    files: dict[str, str | bytes] = {**reports, **{f"figures/{name}.svg": svg for name, (_, svg) in figures.items()}}
    for table in tables:
        files[f"tables/{table.name}.csv"] = as_csv(table.rows, found.simulated)
        files[f"tables/{table.name}.tex"] = as_latex(table, found.notice)
    rows = [*found.configurations, *found.baselines]
    mistakes: list[Row] = [{"method": row.name, **dict(mistake)} for row in rows for mistake in row.mistakes]
    if mistakes:
        files["tables/mistakes.csv"] = as_csv(mistakes, found.simulated)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters.update(shown=shown, dollars=report.dollars, base64=lambda data: base64.b64encode(data).decode())
    page = environment.get_template("page.html.j2")
    files["index.html"] = page.render(found=found, manifest=manifest, tables=tables, figures=figures, rows=rows)
    files["manifest.json"] = manifest.model_dump_json(indent=2) + "\n"
    files["results.json"] = found.model_dump_json(indent=2) + "\n"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    (folder / "results.json").unlink(missing_ok=True)
    for file in list(folder.glob("*/*")):
        if _OURS.fullmatch(name := file.relative_to(folder).as_posix()) and name not in files:
            file.unlink()
    for name, content in files.items():
        write_private(folder / name, content)
