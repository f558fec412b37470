"""A real relay, and stand-ins for what lies between it and a site: a proxy, a gateway, a wire tap."""

import re
import socket
import socketserver
import subprocess
import threading
import uuid
from contextlib import contextmanager, suppress

from fedcli.network.fanout import Network
from fedcli.network.sites import load_sites
from fedcli.relay.folder import RelayFolder
from tests.commands import BIN, command
from tests.network import Agent, count_of, until


class RunningRelay:
    def __init__(self, folder, *options, fed=(BIN / "fed",)):
        self.folder = RelayFolder(folder).made()
        self._command = [*fed, "relay", "serve", folder, *options]
        self._log = folder / "log"
        self.port = 0
        self.start()

    def start(self):
        """Again on the same port."""
        with self._log.open("wb") as log:
            self._process = subprocess.Popen([*self._command, "--port", str(self.port)], stderr=log)
        until(lambda: "\n" in self.log)
        self.url, self.port = re.search(r"Relaying at (\w+://[^:]+:(\d+)\S*)", self.log).groups()
        self.port = int(self.port)

    @property
    def log(self):
        return self._log.read_text()

    def admit(self, site):
        (site / "relay.token").write_text(self.folder.add_site(site.name, 1) + "\n")

    def stop(self):
        self._process.terminate()
        assert self._process.wait(30) == 0 and "Traceback" not in self.log, self.log


@contextmanager
def running(folder, *options, **how):
    agent = Agent(folder, folder.parent / f"{folder.name}.log", options, **how)
    try:
        until(lambda: "Serving" in agent.stderr or agent.process.poll() is not None)
        assert "Serving" in agent.stderr, agent.stderr
        yield agent
    finally:
        agent.stop()
    assert agent.process.returncode == 0 and "Traceback" not in agent.stderr, agent.stderr


def joins(agent):
    return agent.stderr.count("Joined the relay")


def invited(folder, *options):
    """A sites file with the one entry that the site gives out."""
    done = command("site-agent", "invite", folder, "ann@example.org", *options)
    assert done.returncode == 0, done.stderr
    path = folder.parent / f"{folder.name}.invite"
    path.write_text(done.stdout)
    return path


def asked(site):
    """The answer of a site, or of the one in a sites file, to a count of diabetics."""
    with Network(load_sites(site) if hasattr(site, "suffix") else [site]) as network:
        (answer,) = network.submit(count_of(), uuid.uuid4().hex)
    return answer


@contextmanager
def listening(handle, port=0):
    """Calls `handle` with each connection on loopback, in a thread."""

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = allow_reuse_address = True

        def finish_request(self, connection, _):
            with suppress(OSError):
                handle(connection)

    with Server(("127.0.0.1", port), None) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def forward(connection, port, tap):
    """To a port on loopback, until one side closes. `tap` is given every chunk."""

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                tap(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    with socket.create_connection(("127.0.0.1", port)) as onward:
        threading.Thread(target=pump, args=(onward, connection), daemon=True).start()
        pump(connection, onward)
