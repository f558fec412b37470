"""Real processes of `fed` and `site-agent`, without the seconds that their imports take.

A template process imports everything once, and forks a copy of itself for each command. The copy has the command's
arguments, environment, folder and standard streams, and is a child of the process that asked for it. So it can be
waited for, signalled and killed like any other. It cannot show what a command imports, and `ps` shows the template's
command line. Only Linux can hand a child over; elsewhere every process starts afresh.
"""

import atexit
import ctypes
import gc
import importlib
import os
import pickle
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

_PACKAGES = {"fed": "fedcli", "site-agent": "site_agent"}
_READ_AT_START = ("PYTHON", "LC_", "LANG")  # variables that Python itself reads, and so a copy cannot follow
_SET_CHILD_SUBREAPER = 36  # of Linux's prctl
_MOST_BYTES = 1 << 17
_FIRST_ENV = dict(os.environ)
_Afresh = subprocess.Popen


@contextmanager
def forked(holds=True):
    """Meanwhile, whatever starts one of the two programs gets a copy of the template. With `holds` false, none does."""
    before, subprocess.Popen = subprocess.Popen, _Forked if holds and sys.platform == "linux" else _Afresh
    try:
        yield
    finally:
        subprocess.Popen = before


@dataclass(frozen=True)
class _Command:
    module: str
    argv: list[str]
    env: dict[str, str]
    cwd: str
    new_session: bool


class _Forked(_Afresh):
    def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest):
        pipes, new_session, variables = rest[3:9], rest[14], dict(os.environ if env is None else env)
        module, argv = _program_in(args)
        if not module or preexec_fn or pass_fds or _at_start(variables) != _at_start(_FIRST_ENV):
            return super()._execute_child(args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest)
        command = _Command(module, argv, variables, str(Path(cwd or ".").absolute()), new_session)
        streams = [own if given == -1 else given for own, given in enumerate((pipes[0], pipes[3], pipes[5]))]
        self.pid, self._child_created = _Source.start(command, streams), True
        return self._close_pipe_fds(*pipes)


def _program_in(args):
    """The module that a command line runs, if it is one of ours, and its `sys.argv`."""
    match [os.fspath(word) for word in args] if isinstance(args, list | tuple) else []:
        case [sys.executable, "-P", "-m", module, *words] | [sys.executable, "-m", module, *words]:
            return module.partition(".")[0] in _PACKAGES.values() and module, [module, *words]
        case [program, *words] if Path(program).parent == Path(sys.executable).parent:
            return _PACKAGES.get(Path(program).name), [program, *words]
    return None, []


def _at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


class _Source:
    """Where this process gets its copies from. A template ends when the process that it serves does."""

    template: socket.socket | None = None
    is_a_copy = False
    _one_at_a_time = threading.Lock()

    @classmethod
    def start(cls, command, streams):
        """Gives the id of the new child."""
        if cls.is_a_copy and not cls.template:  # an agent: a template would be taken for one of its workers
            return os.fork() or _become(command, streams)
        with cls._one_at_a_time:
            cls.template = cls.template or _new_template()
            with _adopting_orphans():
                socket.send_fds(cls.template, [pickle.dumps(vars(command))], streams)
                return int(cls.template.recv(_MOST_BYTES))


def _new_template():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        streams = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        os.posix_spawn(sys.executable, [sys.executable, "-P", __file__], _FIRST_ENV, file_actions=streams)
    return ours


def _forked_template():
    """For a hub, which will start its sites from a thread, when forking is no longer safe."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        if not os.fork():
            nowhere = os.open(os.devnull, os.O_WRONLY)
            _keep_only([theirs.fileno(), nowhere, nowhere])
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            _serve_as_template()
    return ours


@contextmanager
def _adopting_orphans():
    """Meanwhile, a descendant whose parent ends becomes a child of this process."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _serve_as_template():
    """Takes requests on stdin. It never returns."""
    requests = socket.socket(fileno=0)
    try:
        while True:
            request, streams, *_ = socket.recv_fds(requests, _MOST_BYTES, 3)
            command, (read, write) = _Command(**pickle.loads(request)), os.pipe()
            if not (parent := os.fork()):  # it ends at once, so that the asking process adopts the copy
                os.write(write, b"%d" % (os.fork() or _become(command, streams)))
                os._exit(0)
            os.waitpid(parent, 0)
            requests.send(os.read(read, _MOST_BYTES))
            for descriptor in (*streams, read, write):
                os.close(descriptor)
    finally:
        os._exit(0)


def _import_everything():
    """But for what only a rare command or an extra needs."""
    rare = ("__main__", ".drivers.", ".assistant.", ".knowledge.", ".html", ".encoder")
    for package in map(importlib.import_module, ("specs", *_PACKAGES.values())):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not any(part in found.name for part in rare):
                importlib.import_module(found.name)
    # Libraries import these at their first use. Arrow does so with pandas, where that is installed.
    for library in ("pandas", "psutil", "anyio._backends._asyncio", "sqlglot.dialects.duckdb"):
        importlib.import_module(library)


def _build_what_waits_for_its_first_use():
    """But no engine: a fork would lose its threads."""
    import pydantic

    from specs.language.definitions import definitions

    definitions()
    models = [pydantic.BaseModel]
    for model in models:
        models += model.__subclasses__()
        if model.__module__.startswith(("specs.", "site_agent.", "fedcli.")):
            model.model_rebuild(raise_errors=False)


def _become(command, streams):
    """Turns a fresh fork into the command's process, and ends as Python would."""
    status = 1
    try:
        _take_over(command, streams)
        warnings.filterwarnings("ignore", ".*found in sys.modules", module="runpy")
        runpy.run_module(command.module, run_name="__main__")
        status = 0
    except SystemExit as ended:
        if isinstance(ended.code, int | None):
            status = ended.code or 0
        else:
            print(ended.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            threading._shutdown()
            atexit._run_exitfuncs()
            for stream in (sys.stdout, sys.stderr):
                with suppress(ValueError):  # it was closed
                    stream.flush()
        except BaseException:
            status = 120
            traceback.print_exc()
        finally:
            os._exit(status)


def _take_over(command, streams):
    gc.freeze()  # an inherited object must not be collected, and close a descriptor whose number is in use again
    if command.new_session:
        os.setsid()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _keep_only(streams)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(command.cwd)
    os.environ.clear()
    os.environ.update(command.env)
    time.tzset()
    tempfile.tempdir = None
    sys.argv = command.argv
    _Source.is_a_copy = True
    _Source.template = _forked_template() if command.module == "fedcli" else None


def _keep_only(streams):
    """These become stdin, stdout and stderr."""
    for own, given in enumerate([os.dup(one) for one in streams]):
        os.dup2(given, own)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))


if __name__ == "__main__":
    gc.disable()
    _import_everything()
    _build_what_waits_for_its_first_use()
    gc.freeze()
    gc.enable()
    with forked():
        _serve_as_template()
