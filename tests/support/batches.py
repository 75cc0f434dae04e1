"""The scripted server, with OpenAI's and Anthropic's batch interfaces as their SDKs call them."""

import json
from email import message_from_bytes

from tests.support.scripted import Request, ScriptedServer, _Handler


class BatchServer(ScriptedServer):
    """A batch ends when it has been polled twice, unless `held`. Requests at the `lost` positions fail."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _BatchHandler
        self.files, self.batches, self.polls, self.batched = {}, {}, {}, []
        self.held, self.lost, self.refuses, self.results_at = False, set(), False, self.url


class _BatchHandler(_Handler):
    def do_POST(self):
        server = self.server
        if not self.path.endswith(("/files", "/batches")):
            return super().do_POST()
        data = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/v1/files":
            form = message_from_bytes(f"content-type: {self.headers['content-type']}\n\n".encode() + data)
            content = next(part for part in form.walk() if part.get_filename()).get_payload(decode=True)
            server.files[name := f"file-{len(server.polls)}"] = content
            return self._send({"id": name})
        body, name = json.loads(data), f"batch-{len(server.polls)}"
        if "requests" in body:
            items = [(item["custom_id"], item["params"]) for item in body["requests"]]
            server.batches[name] = b"\n".join(self._lines(items, "/v1/messages"))
        else:
            lines = list(map(json.loads, server.files[body["input_file_id"]].splitlines()))
            assert {line["url"] for line in lines} == {body["endpoint"]}
            items = [(line["custom_id"], line["body"]) for line in lines]
            server.files[f"{name}-out"] = b"\n".join(self._lines(items, body["endpoint"]))
        server.polls[name] = 0
        return self._send({"id": name})

    def _lines(self, items, endpoint):
        self.path = endpoint
        for at, (key, body) in reversed(list(enumerate(items))):
            assert len(key) <= 64
            self.server.batched.append(request := Request(endpoint, {}, body, json.dumps(body).encode(), 0))
            reply, lost = self._payload(self.server.replies[body["model"]](request)), at in self.server.lost
            if endpoint.endswith("messages"):
                line = {"result": {"type": "expired"} if lost else {"type": "succeeded", "message": reply}}
            else:
                line = {"response": None if lost else {"status_code": 200, "body": reply}}
            yield json.dumps({"custom_id": key, **line}).encode()

    def do_GET(self):
        server, (*_, parent, name) = self.server, self.path.split("/")
        if name in ("content", "results"):
            return self._send({**server.files, **server.batches}[parent])
        server.polls[name] += 1
        ended = server.polls[name] > 1 and not server.held
        return self._send(
            {
                "id": name,
                "status": "in_progress" if not ended else "failed" if server.refuses else "completed",
                "errors": {"data": [{"message": "over quota"}]} if server.refuses else None,
                "input_file_id": name.replace("batch", "file"),
                "output_file_id": f"{name}-out",
                "processing_status": "ended" if ended else "in_progress",
                "results_url": f"{server.results_at}/v1/messages/batches/{name}/results",
            }
        )

    def do_DELETE(self):
        name = self.path.rpartition("/")[2]
        del (self.server.files if "/files/" in self.path else self.server.batches)[name]
        self._send({"id": name})

    def _send(self, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
