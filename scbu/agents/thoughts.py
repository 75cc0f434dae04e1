"""Separates a reasoning model's answer from its thoughts, for servers that return both as one text."""

import re

_MAX_CHARACTERS = 2_000_000
_TAGS = ("think", "thinking", "thought", "thoughts", "reasoning", "analysis", "scratchpad", "draft", "seed:think")
# How a thought starts and ends. Some servers drop special tokens, which leaves only the lower-case words between them.
_MARKERS = [
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    (r"\[think\]", r"\[/think\]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),  # Command
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<unused94>|<\|channel>|(?-i:\Athought)", r"<unused95>|<channel\|>"),  # MedGemma and Gemma
    ("Here(?: is|'s) my thought process:", "Here(?: is|'s) my response:"),  # Granite
    ("Here are my reasoning steps:", r"\[begin final response\]"),  # Apriel
    (r"\Athinking\.\.\.", r"\.\.\.done thinking\."),  # Ollama's command line
    ("<!--", "-->"),
    (  # gpt-oss
        r"(?-i:(?:<\|channel\|>|\A|assistant\s?)(?:analysis|commentary))",
        r"(?-i:(?:<\|channel\|>|assistant\s?)final|\Afinal(?! ?verdict))(?: ?(?:<\|constrain\|>)?json)?",
    ),
]
_MARKER = re.compile(
    "|".join(f"(?P<start_{kind}>{start})|(?P<end_{kind}>{end})" for kind, (start, end) in enumerate(_MARKERS)),
    re.IGNORECASE,
)
_END_OF_TURN = re.compile(
    r"<\|(?:im_end|eot|eot_id|endoftext|end_of_text|end_of_turn_token|return)\|>|<(?:end_of_turn|turn\||eos|/s)>"
    r"|<\uff5cend▁of▁sentence\uff5c>"
    r"|<\|end\|>(?!\s*(?:(?:<\|start\|>)?assistant|<\|channel\|>))",  # gpt-oss ends each channel so.
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"<\|start\|>assistant|<\|\w+\|>|</?(?:answer|response)>|\[end final response\]", re.IGNORECASE)


def without_thoughts(text: str) -> str:
    """Return the first turn of the reply `text` without its thoughts, or nothing if a thought never ends."""
    if len(text) > _MAX_CHARACTERS:  # No model writes this much, and searching it would be slow.
        return ""
    text = _END_OF_TURN.split(text, maxsplit=1)[0].strip()
    outside: list[str] = []
    position = 0
    open_kind = None
    for marker in _MARKER.finditer(text):
        edge, kind = str(marker.lastgroup).split("_")
        if open_kind is None and marker[0] == "-->":
            continue  # Outside a comment, this is an arrow.
        if open_kind is None and edge == "start":
            outside.append(text[position : marker.start()])
            open_kind = kind
        elif open_kind is None:
            # The chat template opened this thought in the prompt, so everything before is part of it.
            outside.clear()
        elif (edge, kind) == ("end", open_kind):
            open_kind = None
        position = marker.end()
    if open_kind is not None:
        return ""
    return _WRAPPER.sub("", "\n".join([*outside, text[position:]])).strip()
