"""`--model unix:PATH` asks a server that listens on a Unix socket, as `llama-server --host PATH.sock` does.

On a shared machine anyone can reach a loopback port, but only you can reach a socket in your own folder.
"""

import http.client
import json
import socket
from contextlib import closing
from pathlib import Path
from typing import Any

from scbu import InputError
from scbu.agents.backends import Backend, BackendError, Completion, ContextError, Member, Request


class UnixBackend(Backend):
    """Asks whichever model is served on the socket that the `member`'s model name gives."""

    on_this_machine = True

    def __init__(self, member: Member) -> None:
        super().__init__(member)
        self.address = str(Path(member.model_name).expanduser().absolute())

    def identify(self) -> None:
        """Identify the model by the age of its socket, so that older replies are not used.

        A server makes its socket anew when it starts, perhaps with another model.
        """
        if Path(self.address).is_socket():
            self.identity = str(Path(self.address).stat().st_mtime_ns)

    def prepare(self) -> None:
        """Raise `InputError` if the socket is missing, which stops the run before any other member is paid."""
        if not Path(self.address).is_socket():
            raise InputError(f"{self.address}: no server's socket is there")

    def body(self, request: Request) -> dict[str, Any]:
        """Return the `request` as a chat in OpenAI's layout."""
        chosen = {"temperature": self.member.temperature, "top_p": self.member.top_p}
        body = super().body(request) | {key: value for key, value in chosen.items() if value is not None}
        if request.reply_schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.reply_schema}}
        return body | {"max_tokens": request.max_tokens}

    def complete(self, request: Request) -> Completion:
        """Send the `request` and return the reply, on a connection of its own since several threads call at once."""
        try:
            connection = http.client.HTTPConnection("localhost")
            with closing(connection):
                connection.sock = socket.socket(socket.AF_UNIX)
                connection.sock.settimeout(self.member.timeout or 900)
                connection.sock.connect(self.address)
                connection.request("POST", "/v1/chat/completions", json.dumps(self.body(request)))
                reply = json.load(connection.getresponse())
            if problem := reply.get("error"):
                too_long = problem.get("type") == "exceed_context_size_error"
                raise (ContextError if too_long else BackendError)(f"The server said: {problem['message']}")
            choice, usage = reply["choices"][0], reply["usage"]
            return Completion(
                text=choice["message"]["content"] or "",
                ending="finished" if choice["finish_reason"] == "stop" else "cut off",
                version=reply["model"],
                input_tokens=usage["prompt_tokens"],
                output_tokens=usage["completion_tokens"],
            )
        except (OSError, http.client.HTTPException, LookupError, ValueError) as error:
            raise BackendError(f"{self.address} gave no reply ({error})") from error
