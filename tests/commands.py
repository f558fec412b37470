"""Runs `fed` and `site-agent` as a user would: in this process, or in one of their own."""

import io
import json
import logging
import os
import subprocess
import sys
import warnings
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

import fedcli.cli
import site_agent.cli

BIN = Path(sys.executable).parent
CASES = Path(__file__).parent / "cases"
_MAINS = {"fed": fedcli.cli.main, "site-agent": site_agent.cli.main}


def command(program, *arguments, env=None, cwd=None):
    """In this process, for a test of what a command prints and does. Its input is empty."""
    words = [program, *map(str, arguments)]
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(3))
    with (
        patch.dict(os.environ, {"COLUMNS": "80"} | {name: str(value) for name, value in (env or {}).items()}),
        chdir(cwd or "."),
        patch.multiple(sys, argv=words, stdin=stdin, stdout=stdout, stderr=stderr),
        patch.object(sys.modules["__main__"], "__package__", None),  # or help would name the program `python -m …`
        _complaining_on_stderr(program),
        pytest.raises(SystemExit) as ended,
    ):
        _MAINS[program]()
    done = subprocess.CompletedProcess(words, ended.value.code or 0, _text_of(stdout), _text_of(stderr))
    assert "Traceback" not in done.stderr, done.stderr
    return done


def process(program, *arguments, env=None, cwd=None):
    """In a process of its own, for a test that must also see what libraries and children write."""
    done = subprocess.run(
        [BIN / program, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=os.environ | {"COLUMNS": "80"} | (env or {}),
        cwd=cwd,
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _text_of(stream):
    stream.seek(0)
    return stream.read()


@contextmanager
def _complaining_on_stderr(program):
    """Warnings and log lines go where they would without pytest. Those of a hub's sites are not the hub's."""

    def show(message, category, filename, lineno, *_):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))

    of_sites = [logging.NullHandler()] if program == "fed" else []
    with (
        patch.object(logging.root, "handlers", []),
        patch.object(logging.getLogger("site_agent"), "handlers", of_sites),
        warnings.catch_warnings(),
    ):
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        warnings.showwarning = show
        yield


def fed_json(*arguments, exits=0, env=None):
    done = command("fed", *arguments, "--format", "json", env=env)
    assert done.returncode == exits, done.stderr + done.stdout[:2000]
    return json.loads(done.stdout)


def row(result, measure, site="pooled", **stratum):
    """The one row of a JSON result with this measure, site and stratum; of the pooled ones, the common effect."""
    (found,) = [
        one
        for one in result["rows"]
        if (one["measure"], one["site"], one["stratum"]) == (measure, site, stratum) and one["pooling"] != "random"
    ]
    return found


def bounds(found, of="count"):
    return found[f"{of}_low"], found[f"{of}_high"]
