"""What backends that call a server share: its address, its key, and the reading of its refusals."""

import ipaddress
import os
import re
from abc import abstractmethod
from contextlib import suppress
from functools import reduce
from typing import Any, ClassVar
from urllib.parse import urlsplit

from scbu.agents.backends import Backend, BackendError, Completion, ContextError, Request
from scbu.errors import InputError
from scbu.records import Member

_PLAIN_HEADERS = ("host", "accept", "connection", "content-", "user-agent", "anthropic-version")
_LONGEST_WAIT = 120
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|prompt is too long|model token limit|max(imum)?[ _](model[ _])?len", re.I
)


class HttpBackend(Backend):
    """A model behind an HTTP API. Its SDK retries 429, 5xx and time-outs, and honours Retry-After."""

    default_url: ClassVar[str]
    variable_prefix: ClassVar[str]
    """`OPENAI` for `OPENAI_API_KEY` and `OPENAI_BASE_URL`."""
    other_hosts: ClassVar[tuple[str, ...]] = ()
    """Further hosts of the same provider."""
    needs_key: ClassVar[bool] = True
    sdk_error: ClassVar[type[Exception]]
    optional: ClassVar[dict[str, str]] = {}
    """Parameters that a request can do without, each with the words by which a refusal names it."""

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        own_url = os.environ.get(f"{self.variable_prefix}_BASE_URL") or self.default_url
        self.url = (member.base_url or own_url).rstrip("/")
        parts = urlsplit(self.url)
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._loopback = self.on_this_machine = _is_loopback(parts.hostname or "")
        # A provider's key goes to that provider's address only.
        hosted = parts[:2] in [urlsplit(self.default_url)[:2], *(("https", host) for host in self.other_hosts)]
        self._is_own = parts[:2] == urlsplit(own_url)[:2] or (hosted and own_url == self.default_url)
        self._variable = member.key_env or (f"{self.variable_prefix}_API_KEY" if self._is_own else "")
        self.key = os.environ.get(self._variable, "").strip()
        self._needs_key = bool(member.key_env) or (self.needs_key and hosted)
        # Hosted reasoning models spend most of their allowance before the answer begins.
        self.max_tokens = 2000 if self.on_this_machine else 8000
        self.rejected: frozenset[str] = frozenset()

    @abstractmethod
    def send(self, body: dict[str, Any]) -> Completion:
        """One call through the SDK."""

    def without(self, body: dict[str, Any], parameter: str) -> dict[str, Any]:
        """A request, less a parameter that the server refuses."""
        return {key: value for key, value in body.items() if key != parameter}

    def prepare(self) -> None:
        """Check for the key."""
        if self._needs_key and not self.key:
            where = f"the environment variable {self._variable}" if self._variable else "a panel file's key_env"
            raise InputError(f"{self.member.model} needs an API key in {where}")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self._variable} holds characters that no API key has")

    def complete(self, request: Request) -> Completion:
        """The reply. A parameter that the server refuses by name is left out, now and in later calls."""
        rejected = self.rejected
        while True:
            body = self.body_without(request, rejected)
            try:
                reply = self.send(body)
            except self.sdk_error as error:
                if "content_filter" in (getattr(error, "type", None), getattr(error, "code", None)):
                    return Completion(text="", ending="refused")
                rejected |= {self._refused_parameter(error, body, rejected)}
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                # The SDKs do not validate what a server returns.
                raise BackendError(f"the answer from {self.address} is not a model's reply") from error
            else:
                self.rejected = rejected
                return self.tidied(reply, rejected)

    def body_without(self, request: Request, rejected: frozenset[str]) -> dict[str, Any]:
        """A request's body, less the parameters that the server has refused."""
        return reduce(self.without, rejected, self.body(request))

    def tidied(self, reply: Completion, rejected: frozenset[str]) -> Completion:
        """A reply without the key, should it be echoed, and with what was left out of its request."""
        texts = {field: self._scrubbed(getattr(reply, field)) for field in ("text", "reasoning", "version")}
        return reply.model_copy(update={"rejected": sorted(rejected), **texts})

    def client_options(self, http_client: Any) -> dict[str, Any]:
        """Settings for either SDK: no proxy to this machine, and no redirect to another."""
        hooks = {"request": [] if self._is_own else [self._drop_ambient_headers], "response": [_refuse_long_waits]}
        return {
            "api_key": self.key or "none",
            "max_retries": self.member.retries,
            "timeout": self.member.timeout or (900 if self.on_this_machine else 300),
            "http_client": http_client(trust_env=not self._loopback, follow_redirects=False, event_hooks=hooks),
        }

    def _refused_parameter(self, error: Exception, body: dict[str, Any], rejected: frozenset[str]) -> str:
        """The parameter that an error blames. Any other error is raised, as one line."""
        status = getattr(error, "status_code", None)
        words = _words(getattr(error, "body", None) or error.__cause__ or error)
        said = " ".join((words.replace(self.key, "[key]") if self.key else words).split())
        if status in (400, 413, 422):
            if _OVERFLOW.search(said):
                raise ContextError(f"The server said: {said[:400]}") from error
            # Some servers quote the whole request after naming what is wrong with it.
            named = [
                (found.start(), parameter)
                for parameter, words in self.optional.items()
                if parameter not in rejected
                and self.without(body, parameter) != body
                and (found := re.search(rf"\b({words})\b", said))
            ]
            if named:
                return min(named)[1]
        problem = f"answered {status}: {said[:300]}" if status else f"could not be reached ({said[:100]})"
        raise BackendError(f"{self.address} {problem}") from error

    def _scrubbed(self, text: str) -> str:
        # A short key is a stand-in, such as "test", and may well be a word of the reply.
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text

    def _drop_ambient_headers(self, request: Any) -> None:
        # The SDKs add account ids and custom headers from the environment, whatever the address.
        for name in [name for name in request.headers if not name.startswith(_PLAIN_HEADERS)]:
            del request.headers[name]
        if self.key:
            request.headers["authorization"] = f"Bearer {self.key}"


def _words(body: object) -> str:
    """A server's own account of an error. OpenAI's SDK leaves out one that is not in OpenAI's layout."""
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return " ".join(filter(None, [_words(inner), body.get("param") and f"({body['param']})"]))
    return str(body)


def _refuse_long_waits(response: Any) -> None:
    """OpenAI's SDK gives up at two minutes. Anthropic's would sleep for days if told to."""
    with suppress(ValueError):
        if float(response.headers.get("retry-after", 0)) > _LONGEST_WAIT:
            response.headers["x-should-retry"] = "false"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
