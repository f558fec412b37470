import email
import email.policy
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from site_agent.config import Policy
from site_agent.creation import create_site
from tests.fedcli.schedules.team import PASSWORD, Team, export
from tests.network import serving
from tests.steward import configure


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="package")
def agents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hospitals")
    for name in ("north", "south"):
        create_site(folder / name, name, str(export(folder / f"{name}-files", 32)), policy=Policy())
    with serving(folder / "north", folder / "south") as running:
        yield running


@pytest.fixture
def team(agents, tmp_path, monkeypatch):
    """Both sites round their counts, and start with 32 diabetics."""
    for agent in agents:
        monkeypatch.setenv(agent.token_env, agent.token)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        team = Team(tmp_path, *agents, closed.getsockname()[1])
        yield team
    for agent in agents:
        configure(agent.folder, access={})
    for agent in set(team.refreshed):
        team.refresh(agent, 32)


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
