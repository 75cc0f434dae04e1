"""The words with which coders say that an act did not happen, or that a row does not count."""

import re

_NEGATION = re.compile(
    r"\b(no|not|non|none|never|nothing|without|cannot|\w+n['\u2019]t|didnt|absent|false|fail\w*|miss(ed|ing)?|unable)\b"
)
_WITHDRAWAL = re.compile(
    r"((this )?(trial|row) )?(to be |was |is )?"
    r"(exclude|excluded|invalid|reject(ed)?|discard(ed)?|deleted?|remove|ignore|omit(ted)?|skip(ped)?|void|unusable|"
    r"aborted|cancell?ed|withdrawn|practice|warm[ -]?up|false (positive|alarm)|"
    r"not (administered|given|run|presented|valid|usable)|(do not|don['\u2019]t|does not) (count|use|score))"
    r"( (this )?(trial|row)| this)?"
)
_SPOILT = re.compile(
    r"\b(exclu\w+|invalid|unusable|aborted|practice|training|warm[ -]?up|fuss\w*|bad|error|interference|interrupted)\b"
)
_DENIAL = (
    r"no|false|absent|never|no response|(not|never) (observed|seen|done|present|shown)|"
    r"(did not|didn['\u2019]?t|does not) (occur|happen|respond|do( it| this| so)?)"
)


def has_negation(text: str) -> bool:
    """Tell whether the `text` holds a word such as `not`, `absent` or `fails`."""
    return bool(_NEGATION.search(text.lower()))


def may_rule_out(text: str) -> bool:
    """Tell whether the `text` has any of this module's words, so that its row deserves a closer look."""
    bare = _bare(text)
    return bool(_NEGATION.search(bare) or _SPOILT.search(bare) or _WITHDRAWAL.fullmatch(bare))


def withdraws(text: str) -> bool:
    """Tell whether the whole `text` says that its row does not count, as `delete` and `not administered` do."""
    return bool(_WITHDRAWAL.fullmatch(_bare(text)))


def spoils(text: str) -> bool:
    """Tell whether the `text` holds a word with which labs set a trial aside, such as `fussy` or `practice`."""
    return bool(_SPOILT.search(_bare(text)))


def denies(text: str, behavior: str = "") -> bool:
    """Tell whether the whole `text` says that an act did not happen, in general words or by naming its `behavior`."""
    named = rf"|(no|did not|didn['\u2019]?t) {re.escape(behavior)}" if behavior else ""
    return bool(re.fullmatch(rf"((the )?child |s?he |it )?({_DENIAL}{named})( in this trial)?", _bare(text)))


def _bare(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").split()).strip(".!()[]")
