"""OpenAI's chat API, and the servers that speak it."""

from typing import cast

import openai
from openai.types.chat import ChatCompletionMessageParam

from scbu.agents.backends import BackendError, Completion
from scbu.agents.backends.http import HttpBackend
from scbu.prompts.conversation import Message
from scbu.records import Member

_UNFINISHED = {"length": "the reply was cut off", "content_filter": "the reply was blocked by a filter"}


class OpenAIBackend(HttpBackend):
    """`openai:model[@base_url]`."""

    default_url = "https://api.openai.com/v1"
    variable_prefix = "OPENAI"

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        self._client = openai.OpenAI(
            api_key=self.key or "none",
            base_url=self.url,
            http_client=openai.DefaultHttpxClient(**self.client_options()),
        )

    def complete(self, messages: list[Message]) -> Completion:
        """One chat completion, which the provider is asked not to store."""
        try:
            reply = self._client.chat.completions.create(
                model=self.member.model_name,
                messages=cast(list[ChatCompletionMessageParam], [message.model_dump() for message in messages]),
                max_completion_tokens=self.max_tokens,
                # Some models refuse any temperature, so none is sent unless the panel sets one.
                temperature=openai.omit if self.member.temperature is None else self.member.temperature,
                store=False,
            )
            choice = reply.choices[0]
            ending = choice.finish_reason or "stop"
            unfinished = None if ending == "stop" else _UNFINISHED.get(ending, f"the reply ended early ({ending})")
            return Completion(
                text=choice.message.content or choice.message.refusal or "",
                unfinished="the model refused" if choice.message.refusal else unfinished,
                input_tokens=(reply.usage and reply.usage.prompt_tokens) or 0,
                output_tokens=(reply.usage and reply.usage.completion_tokens) or 0,
            )
        except openai.OpenAIError as error:
            raise self.failure(error) from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDK does not validate what a server returns.
            raise BackendError("the server's answer is not a chat completion") from error


class VllmBackend(OpenAIBackend):
    """`vllm:model[@base_url]`: a server started with `vllm serve`."""

    default_url = "http://127.0.0.1:8000/v1"
    variable_prefix = "VLLM"
    needs_key = False
