"""A webhook and a mail server on this machine, as fixtures."""

import email
import email.policy
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

PASSWORD = "correct horse"


@pytest.fixture
def webhook():
    hook = SimpleNamespace(status=200, posts=[], keys=[], reached=threading.Event(), open=threading.Event())
    hook.open.set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            hook.reached.set()
            hook.open.wait(60)
            hook.keys.append(self.headers["Idempotency-Key"])
            if hook.status == 200:
                hook.posts.append(body["text"])
            self.send_response(hook.status, self.path)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        hook.url = f"http://127.0.0.1:{server.server_port}/services/SECRETPATH"
        yield hook
        hook.open.set()
        server.shutdown()


@pytest.fixture
def mail():
    from aiosmtpd.controller import Controller
    from aiosmtpd.smtp import AuthResult

    box = SimpleNamespace(messages=[], logins=[])

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("typo"):
                return "550 No such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            box.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    def authenticate(server, session, envelope, mechanism, given):
        box.logins.append(given.login.decode())
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

    with socket.create_server(("127.0.0.1", 0)) as free:
        box.port = free.getsockname()[1]
    controller = Controller(Handler(), "127.0.0.1", box.port, authenticator=authenticate, auth_require_tls=False)
    controller.start()
    yield box
    controller.stop()
