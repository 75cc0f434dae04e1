"""Writes events as labs' tools would, without SCBU's own writers."""

import csv
import datetime
import gzip
import zipfile
from pathlib import Path

import pympi
import xlsxwriter


def marks(events):
    """(time, event, START | STOP | POINT), in time order."""
    rows = []
    for event in events:
        instant = event.start == event.end
        rows += (
            [(event.start, event, "POINT")] if instant else [(event.start, event, "START"), (event.end, event, "STOP")]
        )
    return sorted(rows, key=lambda row: row[0])


def table(name, rows, delimiter=",", encoding="utf-8"):
    with Path(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return Path(name)


def workbook(name, **sheets):
    with xlsxwriter.Workbook(name, {"default_date_format": "hh:mm:ss.000", "strings_to_formulas": False}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return Path(name)


def plain_rows(events, spell=lambda time: time):
    rows = ([spell(e.start), spell(e.end), e.actor, e.behavior, e.target] for e in events)
    return [["Start", "End", "Actor", "Behaviour", "Target"], *rows]


def time_cell(seconds):
    return (datetime.datetime.min + datetime.timedelta(seconds=seconds)).time()


def boris_old_rows(events):
    top = [["Observation id", "visit 1"], [], ["Time offset (s)", "0.0"], [], ["variable", "value"], []]
    header = [
        "Time",
        "Media file path",
        "Total length",
        "FPS",
        "Subject",
        "Behavior",
        "Modifier 1",
        "Comment",
        "Status",
    ]
    rows = ([f"{t:.3f}", "a.mp4", "999", "25", e.actor, e.behavior, e.target, "", kind] for t, e, kind in marks(events))
    return [*top, header, *rows]


def boris_new_rows(events, observation="visit 1"):
    header = [
        "Observation id",
        "Time offset (s)",
        "Subject",
        "Behavior",
        "Modifier #1",
        "Behavior type",
        "Time",
        "Comment",
    ]
    rows = ([observation, 0, e.actor, e.behavior, e.target or "None", kind, t, ""] for t, e, kind in marks(events))
    return [header, *rows]


def boris_aggregated_rows(events):
    header = [
        "Observation id",
        "Subject",
        "Behavior",
        "Modifiers",
        "Behavior type",
        "Start (s)",
        "Stop (s)",
        "Duration (s)",
    ]
    kinds = {True: "POINT", False: "STATE"}
    return [
        header,
        *(["v", e.actor, e.behavior, e.target, kinds[e.start == e.end], e.start, e.end, "NA"] for e in events),
    ]


def observer_rows(events):
    header = [
        "Date_dmy",
        "Time_Relative_sf",
        "Duration_sf",
        "Observation",
        "Subject",
        "Behavior",
        "Modifier_1",
        "Event_Type",
    ]
    kinds = {"START": "State start", "STOP": "State stop", "POINT": "Point"}
    rows = (
        [
            "01-02-2020",
            t,
            round(e.end - e.start, 3) * (kind == "START"),
            "v",
            e.actor,
            e.behavior,
            e.target,
            kinds[kind],
        ]
        for t, e, kind in marks(events)
    )
    return [header, *rows]


def elan(name, events, origin=0):
    """A tier per actor and behaviour, with the target on a reference tier."""
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///a.mp4", time_origin=origin or None)
    eaf.add_linguistic_type("ref", "Symbolic_Association", timealignable=False)
    for event in events:
        tier = f"{event.behavior}@{event.actor}"
        if tier not in eaf.tiers:
            eaf.add_tier(tier)
            eaf.add_tier(f"target@{tier}", "ref", parent=tier)
        eaf.add_annotation(tier, round(event.start * 1000) - origin, round(event.end * 1000) - origin)
        eaf.add_ref_annotation(f"target@{tier}", tier, round((event.start + event.end) * 500) - origin, event.target)
    eaf.to_file(name)
    return Path(name)


def packed(path):
    Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
    return Path(f"{path}.gz")


def stamp(seconds):
    return time_cell(seconds).isoformat("milliseconds").replace(".", ":")


def opf(name, db):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project", "!project\nversion: 5\n")
        archive.writestr("db", db)
    return Path(name)


def datavyu(name, events):
    lines = ["#4"]
    for actor in dict.fromkeys(event.actor for event in events):
        lines.append(f"{actor} (MATRIX,true,)-behavior|NOMINAL,target|NOMINAL")
        lines += [f"{stamp(e.start)},{stamp(e.end)},({e.behavior},{e.target})" for e in events if e.actor == actor]
    return opf(name, "\n".join(lines) + "\n")


def datavyu_wide_rows(events):
    actors = list(dict.fromkeys(event.actor for event in events))
    header = [f"{actor}.{name}" for actor in actors for name in ("ordinal", "onset", "offset", "behavior", "target")]
    cells = ([1, stamp(e.start), stamp(e.end), e.behavior, e.target] for e in events)
    return [header, *([""] * 5 * actors.index(e.actor) + own + [""] for e, own in zip(events, cells, strict=True))]


WAYS = {
    "TSV": lambda events: table("v.tsv", plain_rows(events), "\t"),
    "milliseconds": lambda events: table(
        "v.csv",
        [
            ["onset_ms", "duration_ms", "subject", "code", "modifier"],
            *([round(e.start * 1000), round((e.end - e.start) * 1000), e.actor, e.behavior, e.target] for e in events),
        ],
    ),
    "xlsx": lambda events: workbook("v.xlsx", Notes=[["Fictional"]], Events=[["Title"], [], *plain_rows(events)]),
    "xlsx with time cells": lambda events: workbook("v.xlsx", Events=plain_rows(events, time_cell)),
    "old BORIS": lambda events: table("v.csv", boris_old_rows(events)),
    "new BORIS": lambda events: table("v.tsv", boris_new_rows(events), "\t"),
    "new BORIS, xlsx": lambda events: workbook("v.xlsx", Events=boris_new_rows(events)),
    "aggregated BORIS": lambda events: table("v.csv", boris_aggregated_rows(events)),
    "Observer XT, xlsx": lambda events: workbook("v.xlsx", Events=observer_rows(events)),
    "Observer XT, text": lambda events: table(
        "v.txt", [[str(cell).replace(".", ",") for cell in row] for row in observer_rows(events)], ";", "utf-16"
    ),
    "ELAN": lambda events: elan("v.eaf", events),
    "ELAN with an origin, packed": lambda events: packed(elan("v.eaf", events, origin=2500)),
    "Datavyu": lambda events: datavyu("v.opf", events),
    "Datavyu export": lambda events: table("v.csv", datavyu_wide_rows(events)),
}
