"""Anthropic's messages API."""

from typing import cast

import anthropic
from anthropic.types import MessageParam

from scbu.agents.backends import BackendError, Completion
from scbu.agents.backends.http import HttpBackend
from scbu.prompts.conversation import Message
from scbu.records import Member

_FINISHED = ("end_turn", "stop_sequence", None)
_UNFINISHED = {"max_tokens": "the reply was cut off", "refusal": "the model refused"}


class AnthropicBackend(HttpBackend):
    """`anthropic:model[@base_url]`."""

    default_url = "https://api.anthropic.com"
    variable_prefix = "ANTHROPIC"

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        self._client = anthropic.Anthropic(
            api_key=self.key or "none",
            base_url=self.url.removesuffix("/v1"),  # The SDK adds it.
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(**self.client_options()),
        )

    def complete(self, messages: list[Message]) -> Completion:
        """One message."""
        temperature = self.member.temperature
        try:
            reply = self._client.messages.create(
                model=self.member.model_name,
                system="\n\n".join(message.content for message in messages if message.role == "system"),
                messages=cast(list[MessageParam], [m.model_dump() for m in messages if m.role != "system"]),
                max_tokens=self.max_tokens,
                # The SDK has no argument for it, but older models and other servers take it.
                extra_body=None if temperature is None else {"temperature": temperature},
            )
            ending = reply.stop_reason
            return Completion(
                text="".join(block.text for block in reply.content if block.type == "text"),
                unfinished=None
                if ending in _FINISHED
                else _UNFINISHED.get(str(ending), f"the reply ended early ({ending})"),
                input_tokens=reply.usage.input_tokens + (reply.usage.cache_read_input_tokens or 0),
                output_tokens=reply.usage.output_tokens,
            )
        except anthropic.AnthropicError as error:
            raise self.failure(error) from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDK does not validate what a server returns.
            raise BackendError("the server's answer is not a message") from error
