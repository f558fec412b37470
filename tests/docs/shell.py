"""As much of a shell as the manual uses. Each command is a process at its first use, and whenever it serves."""

import re
import shlex
import socket
import subprocess
from pathlib import Path

from typer.main import get_command

from fedcli.cli import app as fed
from site_agent.cli import app as site_agent
from tests.commands import BIN, command, process
from tests.network import until

PROGRAMS = {"fed": get_command(fed), "site-agent": get_command(site_agent)}
PROGRAMS["agent"] = PROGRAMS["site-agent"]  # the shell function in site-setup.md
_RUN_AS_A_PROCESS = set()


def lines_of(script):
    return [line.strip() for line in re.sub(r" *\\\n *", " ", script).splitlines() if line.strip()]


def words_of(line):
    """The command's own words, and the file that takes its output."""
    words = shlex.split(line.removeprefix("uv run "), comments=True)
    return (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)


def subcommand(words):
    """The command that the first words name, and the other words."""
    found, rest = PROGRAMS[words[0]], list(words[1:])
    while rest and rest[0] in getattr(found, "commands", ()):
        found = found.commands[rest.pop(0)]
    return found, rest


def parse(line):
    """Raises if the real command line would not take the line. Nothing is run."""
    words, _ = words_of(line)
    if words[0] in PROGRAMS:
        found, rest = subcommand(words)
        assert not hasattr(found, "commands") or found.invoke_without_command, line
        found.make_context(words[0], rest)


class Shell:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self._ports = {}
        self._servers = []

    def run(self, line):
        """Gives what the terminal would show. The line must exit with 0, or as its comment says."""
        if exported := re.fullmatch(r"export (\w+)=\$\((.+)\)", line):
            self._monkeypatch.setenv(exported[1], self._command(exported[2]).stdout.strip())
            return ""
        done = self._command(line)
        return done.stdout + done.stderr

    def close(self):
        for server in reversed(self._servers):
            server.terminate()
            server.wait(30)

    def _command(self, line):
        words, file = words_of(self._on_free_ports(line))
        assert words[0] in ("fed", "site-agent"), f"no rule runs this line: {line}"
        if words[-1] == "&":
            return self._serve(words[:-1])
        name = " ".join(words[: len(words) - len(subcommand(words)[1])])
        done = (command if name in _RUN_AS_A_PROCESS else process)(*words)
        _RUN_AS_A_PROCESS.add(name)
        exits = re.search(r" # .*\bexits (\d)", line)
        assert done.returncode == (int(exits[1]) if exits else 0), f"{line}\n{done.stdout}{done.stderr}"
        if file:
            Path(file).write_text(done.stdout, encoding="utf-8")
            done.stdout = ""
        return done

    def _serve(self, words):
        log = Path(f"server{len(self._servers)}.log")
        with log.open("wb") as stderr:
            server = subprocess.Popen([BIN / words[0], *words[1:]], stdin=subprocess.DEVNULL, stderr=stderr)
        self._servers.append(server)
        ready = "Joined the relay" if "--relay" in words else " at http"
        until(lambda: ready in log.read_text() or server.poll() is not None, 120)
        assert server.poll() is None, log.read_text()
        return subprocess.CompletedProcess(words, 0, "", log.read_text())

    def _on_free_ports(self, line):
        """The page's port may be somebody else's here."""
        for port in re.findall(r"--port (\d+)", line):
            with socket.create_server(("127.0.0.1", 0)) as free:
                self._ports[port] = str(free.getsockname()[1])
        return re.sub(r"(--port |127\.0\.0\.1:)(\d+)", lambda found: found[1] + self._ports[found[2]], line)
