"""A model server on this machine that replies from a script, in OpenAI's formats, and keeps what it was sent."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_IN, TOKENS_OUT = 1000, 50  # of each request
SILENCE = object()


@dataclass
class Failure:
    status: int
    body: dict
    headers: dict = field(default_factory=dict)


def call(tool, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


def submit(spec, *choices, **more):
    return call("submit_plan", spec=spec, choices=choices, **more)


class Scripted(ThreadingHTTPServer):
    """A reply is a `call`, plain text, a `Failure` or `SILENCE`. The last one is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.name = f"compatible:scripted@{self.url}"
        self.closing = threading.Event()
        self.will()

    def will(self, *replies):
        self.replies, self.requests, self.headers, self.paths = replies or [Failure(400, {})], [], [], []

    def told(self, request):
        """The last message of that request, counted from 0: what its previous reply led to."""
        return self.requests[request]["messages"][-1]["content"]

    def offered(self):
        return {tool["function"]["name"] for tool in self.requests[0]["tools"]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        reply = server.replies[min(len(server.requests), len(server.replies) - 1)]
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        server.paths.append(self.path.removeprefix("/v1/"))
        if reply is SILENCE:
            server.closing.wait(120)
        elif isinstance(reply, Failure):
            self._send(reply.status, reply.body, {"retry-after-ms": "1"} | reply.headers)
        else:
            form = _response if self.path.endswith("/responses") else _completion
            self._send(200, form(reply, len(server.requests)), {})

    def _send(self, status, body, headers):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _completion(reply, number):
    said = isinstance(reply, str)
    message = (
        {"content": reply} if said else {"tool_calls": [{"id": f"c{number}", "type": "function", "function": reply}]}
    )
    return {
        "id": f"r{number}",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [
            {"index": 0, "finish_reason": "stop" if said else "tool_calls", "message": {"role": "assistant"} | message}
        ],
        "usage": {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT},
    }


def _response(reply, number):
    thought = {"type": "reasoning", "id": f"rs{number}", "summary": [], "encrypted_content": f"thought {number}"}
    called = {"type": "function_call", "id": f"fc{number}", "call_id": f"c{number}"} | reply
    return {"id": f"r{number}", "object": "response", "created_at": 1, "model": "scripted", "output": [thought, called]}


@contextmanager
def scripted():
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
