"""What backends that call a server share: its address, its key, and what may be sent to it."""

import ipaddress
import os
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import urlsplit

from scbu.agents.backends import Backend, BackendError
from scbu.errors import InputError
from scbu.records import Member

_PLAIN_HEADERS = ("host", "accept", "connection", "content-", "user-agent", "anthropic-version")


class HttpBackend(Backend):
    """A model behind an HTTP API."""

    default_url: ClassVar[str]
    variable_prefix: ClassVar[str]
    """`OPENAI` for `OPENAI_API_KEY` and `OPENAI_BASE_URL`."""
    needs_key: ClassVar[bool] = True

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        own_url = os.environ.get(f"{self.variable_prefix}_BASE_URL") or self.default_url
        self.url = self.identity = (member.base_url or own_url).rstrip("/")
        address = urlsplit(self.url)
        self.on_this_machine = _is_loopback(address.hostname or "")
        # A provider's key goes to that provider's address only.
        self._is_own = address[:2] == urlsplit(own_url)[:2]
        variable = member.key_env or (f"{self.variable_prefix}_API_KEY" if self._is_own else "")
        self.key = os.environ.get(variable, "").strip()
        if not self.key and (member.key_env or (self.needs_key and self.url == self.default_url)):
            raise InputError(f"{member.model} needs an API key in the environment variable {variable}")
        # Hosted reasoning models spend most of their allowance before the answer begins.
        self.max_tokens = member.max_tokens or (1000 if self.on_this_machine else 4000)

    def client_options(self) -> dict[str, Any]:
        """Settings for the SDK's HTTP client: no proxy to this machine, and no redirect to another."""
        return {
            "trust_env": not self.on_this_machine,
            "follow_redirects": False,
            "event_hooks": {"request": [] if self._is_own else [self._drop_ambient_headers]},
        }

    def failure(self, error: Exception) -> BackendError:
        """An SDK's error as one line, without the key, which some servers echo."""
        status = getattr(error, "status_code", None)
        problem = f"answered {status}: {error}" if status else f"could not be reached ({error.__cause__ or error})"
        line = " ".join((problem.replace(self.key, "[key]") if self.key else problem).split())
        return BackendError(f"{urlsplit(self.url).netloc.rpartition('@')[2]} {line[:300]}")

    def _drop_ambient_headers(self, request: Any) -> None:
        # The SDKs add account ids and custom headers from the environment, whatever the address.
        for name in [name for name in request.headers if not name.startswith(_PLAIN_HEADERS)]:
            del request.headers[name]
        if self.key:
            request.headers["authorization"] = f"Bearer {self.key}"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
