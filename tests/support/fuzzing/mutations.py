"""Changes that keep most of a file's structure, so that a run gets past the first check."""

import re

NUMBERS = [
    "0",
    "-1",
    "-0",
    "0.0004",
    "1e9",
    "1e999",
    "nan",
    "inf",
    "86400",
    "86401",
    "9" * 30,
    "9" * 5000,
    "1,5",
    "1_0",
]
NUMBERS += ["\u0663", "\u00b2", "\uff11", "1:60", "99:59:59", "0x10", ".", "1.", "", "0.5", "1", "2", "17", "59.9996"]
ODD = [
    "\n",
    "\r",
    "\r\n",
    "\t",
    " ",
    "\u00a0",
    "\u2028",
    "\x85",
    "\x0b",
    "\x1b[2J",
    "\ufeff",
    "\u202e",
    "\uffff",
    '"',
    "'",
]
ODD += [
    ",",
    ";",
    "|",
    "#",
    "=1+1",
    "<fuzz>",
    "&amp;",
    "{{ 7 }}",
    "\\",
    "\\ud800",
    "%",
    "%ff",
    "(",
    ")",
    "[",
    "{",
    "}",
    "*",
    "@",
]
ODD += ["\u0130", "\u00df", "\u017f", "\u5b69\u5b50", "\U0001f600", "None", "NA", "null", "-", " / ", ":", ".", " #2"]
_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|\s+|.", re.DOTALL)


def text_of(data):
    return data.decode(errors="replace")


def mutate_text(text, rng, words=()):
    """One change to a line, a word, a number or a mark."""
    if rng.random() < 0.25:
        return "".join(mutate_list(text.splitlines(keepends=True), rng))
    pieces = _PIECE.findall(text) or [""]
    at, kind = rng.randrange(len(pieces)), rng.random()
    if kind < 0.25 and (numbers := [index for index, piece in enumerate(pieces) if piece[:1].isdigit()]):
        pieces[rng.choice(numbers)] = rng.choice([rng.choice(NUMBERS), pieces[rng.choice(numbers)]])
    elif kind < 0.55 and (named := [index for index, piece in enumerate(pieces) if piece.isalpha()]):
        at, word = rng.choice(named), rng.choice([*words, *(pieces[index] for index in named[:: len(named) // 20 + 1])])
        pieces[at] = rng.choice([word, word, f"{word} {pieces[at]}", pieces[at].swapcase(), ""])
    elif kind < 0.8:
        pieces[at] = rng.choice(ODD) + rng.choice(["", pieces[at]])
    elif kind < 0.85:
        # A long run of one thing shows a regular expression that backtracks.
        run = "".join(pieces[at : at + rng.randint(1, 4)])
        pieces[at] = run * (rng.choice([30, 900, 9000]) // (len(run) + 1)) + pieces[at]
    else:
        pieces = mutate_list(pieces, rng)
    return "".join(pieces)


def mutate_list(items, rng):
    """An item dropped, repeated or moved, or the list cut short."""
    if not (items := list(items)):
        return items
    at, to = rng.randrange(len(items)), rng.randrange(len(items))
    match rng.randrange(7):
        case 0 | 1:
            del items[at]
        case 2 | 3:
            items.insert(to, items[at])
        case 4 | 5:
            items.insert(to, items.pop(at))
        case _:
            del items[at:]
    return items


def mutate_tree(tree, rng, words=()):
    """One change somewhere in JSON's or YAML's values."""
    if isinstance(tree, dict | list) and tree and rng.random() < 0.85:
        key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
        changed = tree.copy()
        changed[key] = mutate_tree(tree[key], rng, words)
        return changed
    if rng.random() < 0.3:
        return rng.choice([None, True, -1, 0, 1e308, float("nan"), 10**30, "", [], {}, [tree], {"x": tree}, [[], []]])
    if isinstance(tree, dict):
        more = [(rng.choice([*words, *ODD]), value) for value in list(tree.values())[:1] if rng.random() < 0.4]
        return dict(mutate_list([*tree.items(), *more], rng))
    if isinstance(tree, list):
        return mutate_list(tree, rng)
    return rng.choice([mutate_text(str(tree), rng, words), rng.choice([*words, *NUMBERS]), rng.randint(0, 40)])
