"""Runs the installed commands as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
CASES = Path(__file__).parent / "cases"


def command(program, *arguments, env=None, cwd=None):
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
