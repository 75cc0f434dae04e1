"""The summary that `scbu assess` prints."""

import textwrap
from collections import defaultdict

from scbu.records import Assessment
from scbu.report.findings import Quote, quotes, worded_by_code
from scbu.report.wording import (
    HEADLINES,
    agreement,
    dollars,
    model_check_result,
    observation,
    refused_settings,
    repeat_tally,
)

_WIDTH = 100
_MOST_NOTES = 8


def render_summary(assessment: Assessment) -> str:
    """Return the result of `assessment`, its grounds and the next step, as plain text."""
    code = "" if assessment.result == "inconclusive" else f" ({assessment.result})"
    statuses = {sign.domain: sign.status for sign in assessment.rubric.signs}
    lines = [HEADLINES[assessment.result] + code, ""]
    for count in assessment.counts:
        tally = f"{count.shown} of {count.judged}" if count.judged else "-"
        lines.append(f"  {count.name:<30} {tally:>8}  {statuses.get(count.domain, 'described only')}")
    lines.append("")
    lines += [
        textwrap.fill(text, _WIDTH, initial_indent=f"{label:<10}", subsequent_indent=" " * 10)
        for label, text in grounds(assessment)
    ]
    return "\n".join([*lines, "", assessment.notice])


def grounds(assessment: Assessment) -> list[tuple[str, str]]:
    """Return the reasons for the result of `assessment`, who dissents, and what to do next, as labelled texts."""
    assessment = worded_by_code(assessment)
    last = assessment.rounds[-1] if assessment.rounds else []
    usage = assessment.usage
    checks: defaultdict[str, list[str]] = defaultdict(list)
    for each in assessment.audit.seats:
        checks[model_check_result(each)].append(each.member)
    forced = assessment.audit.panel.forced and assessment.leaning and assessment.result == "inconclusive"
    at_most = "at most " if usage.unmetered and usage.cost else ""
    fields = [
        ("Why", " ".join(assessment.causes) or assessment.rationale),
        ("Panel", agreement(assessment)),
        *(("Dissent" if quote.dissents else "Quoted", _quoted(quote)) for quote in quotes(assessment)),
        *(("Abstained", f"{o.member}: {o.abstention}") for o in last if o.abstention and o.counted and not o.by_rubric),
        *(("Changed", f"{c.member}: {c.before} to {c.after} in round {c.round}") for c in assessment.changes),
        ("Repeats", _repeats(assessment)),
        ("Leaning", f"{assessment.leaning}, if an answer is forced" if forced else ""),
        *(("Check", f"{', '.join(members)}: {words}") for words, members in checks.items()),
        ("Cost", f"{at_most}{dollars(usage.cost)} for {usage.calls} call(s)" if usage.cost != 0 else ""),
        ("Rubric", f"{assessment.rubric.result} (unvalidated rules)"),
        ("Observed", observation(assessment)),
        ("Next", assessment.next_step),
        *(("Note", note) for note in [*refused_settings(assessment), *assessment.notes[:_MOST_NOTES]]),
    ]
    if len(assessment.notes) > _MOST_NOTES:
        fields.append(("Note", f"{len(assessment.notes) - _MOST_NOTES} more notes are in the report."))
    return [(label, text) for label, text in fields if text]


def _repeats(assessment: Assessment) -> str:
    if assessment.stability is None:
        return ""
    return f"The panel ran {repeat_tally(assessment.stability.results)}. The first run is shown."


def _quoted(quote: Quote) -> str:
    opinion = quote.opinion
    speaker = f"{quote.who} ({opinion.vote})"
    if opinion.by_rubric:
        return f"{speaker}: {opinion.reasons}"
    if not opinion.own_words:
        return speaker
    return f'{speaker}, in its own unchecked words: "{opinion.own_words}"'
