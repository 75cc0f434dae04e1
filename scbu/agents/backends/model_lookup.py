"""Requests a server which model is behind a name, and where that model runs. No prompt is sent."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scbu.agents.backends import ports
from scbu.agents.backends.versions import file_stamps
from scbu.util.files import digest

_PROVIDERS = ("openai", "anthropic", "google", "deepseek", "moonshot", "mistralai", "azure")
Get = Callable[[str], Any]
"""Fetches an address's JSON or text, or None if the server has no such page."""


class Served(NamedTuple):
    """What a server says of the model behind a name."""

    identity: str
    names_weights: bool
    """Whether the identity would change with the weights. Some servers list only the names that they answer to."""
    relayed: bool | None
    """Whether the server passes this model's requests on to another, or None if it may and does not say."""
    is_ollama: bool
    is_gateway: bool = False
    """Whether it lists a hosted provider's models. LiteLLM lists all of its own so."""


def ask_ollama(get: Get, root: str, model: str) -> Served | None:
    """Return what Ollama's list at `root`, fetched with `get`, says of `model`, or None if it is not listed."""
    for entry in _entries(get(f"{root}/api/tags"), "models"):
        if _ollama_name(str(entry.get("name") or entry.get("model"))) == _ollama_name(model):
            host = entry.get("remote_host")
            return Served(digest(entry.get("digest"), host), bool(entry.get("digest")), bool(host), is_ollama=True)
    return None


def ask_server(get: Get, root: str, model: str, models_url: str, on_this_machine: bool) -> Served:
    """Return what the server at `root`, whose list of models is at `models_url`, says of `model`.

    Pages are fetched with `get`. If it is `on_this_machine`, the files that it names are looked at too.
    """
    ollama = ask_ollama(get, root, model)
    if ollama and (ollama.relayed or get(f"{root}/") == "Ollama is running"):  # Other servers imitate its list.
        return ollama
    entries = _entries(get(models_url), "data")
    # llama-server answers to any name.
    entry = entries[0] if len(entries) == 1 else next((each for each in entries if each.get("id") == model), {})
    facts = {key: entry.get(key) for key in ("id", "root", "parent", "digest")}
    weights = facts["root"] if facts["root"] != model else None
    # With a status it is a router, which describes only the models that happen to be loaded.
    if entry.get("owned_by") == "llamacpp" and "status" not in entry:
        settings, meta = _mapping(get(f"{root}/props")), _mapping(entry.get("meta"))
        weights = settings.get("model_path")
        facts |= {key: meta.get(key) for key in ("size", "n_params")}
        facts |= {"template": settings.get("chat_template"), "adapters": get(f"{root}/lora-adapters")}
    path = weights or facts["root"]
    # New weights are often saved over the old.
    file = ports.resolve(str(path), urlsplit(root).port) if path and on_this_machine else None
    files = file_stamps(file) if file else []
    names_weights = bool(weights or files or facts["digest"])
    is_gateway = not names_weights and any(str(each.get("owned_by")).lower() in _PROVIDERS for each in entries)
    return Served(digest(facts, weights, files), names_weights, relayed=False, is_ollama=False, is_gateway=is_gateway)


def _mapping(found: Any) -> dict[str, Any]:
    return found if isinstance(found, dict) else {}


def _entries(listing: Any, key: str) -> list[dict[str, Any]]:
    found = _mapping(listing).get(key)
    return list(map(_mapping, found)) if isinstance(found, list) else []


def _ollama_name(name: str) -> str:
    """Return a name in the one spelling of all those that Ollama takes for it."""
    short = re.sub(r"^(registry\.ollama\.ai/)?(library/)?", "", name.lower())
    return short.removesuffix(":local").removesuffix(":latest")
