"""`fed schedule history` with 1,000 runs, against 10. Run: uv run python -m benchmarks.history_speed"""

import json
import os
import subprocess
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.timing import medians, verdict
from fedcli.runs.database import transaction
from fedcli.runs.store import load_run, write_run
from fedcli.schedules import history
from tests.commands import BIN

CRITERIA = "Inclusion:\n- Age 40 to 75\n- Type 2 diabetes\n- Hypertension\nExclusion:\n- Heart failure\n"


def fed(home: Path, *words: object) -> bytes:
    env = os.environ | {"FED_HOME": str(home)}
    return subprocess.run([BIN / "fed", *map(str, words)], check=True, capture_output=True, env=env).stdout


def fill(home: Path, asked: object, sites: Path, runs: int) -> None:
    """One real run, and copies of it."""
    fed(home, "schedule", "add", "weekly", asked, "--cron", "@weekly", "--sites", sites)
    fed(home, "schedule", "run", "weekly")
    os.environ["FED_HOME"] = str(home)
    real = load_run("last")
    with transaction(write=True) as database:
        for week in range(1, runs):
            write_run(database, replace(real, run_id=f"{real.run_id}-{week}"))
            history.enter(database, "weekly", f"{real.run_id}-{week}", datetime.now(UTC) + timedelta(weeks=week))
        database.execute("UPDATE scheduled SET asked = started")
    history.entries("weekly")  # makes the summaries, as each run does for itself


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sites, criteria = folder / "sites.toml", folder / "trial.txt"
        sites.write_bytes(subprocess.check_output([BIN / "site-agent", "demo", folder / "demo"]))
        criteria.write_text(CRITERIA)
        for study, asked in {"count": "How many patients have hypertension?", "feasibility": criteria}.items():
            homes = {runs: folder / f"{study}-{runs}" for runs in (10, 1000)}
            for runs, home in homes.items():
                fill(home, asked, sites, runs)
            words = ("schedule", "history", "weekly", "--format")
            printed = fed(homes[1000], *words, "json")
            print(f"{study}: the JSON has {len(json.loads(printed)):,} runs in {len(printed) / 1e6:.0f} MB")
            for output in ("table", "json"):
                few, many = medians(*(partial(piped, home, *words, output) for home in homes.values()), rounds=15)
                verdict(f"{study}, {output}: {many:.3f} s over {few:.3f} s", many / few, at_most=2)


def piped(home: Path, *words: str) -> None:
    """The output is read from a pipe and dropped."""
    env = os.environ | {"FED_HOME": str(home)}
    with subprocess.Popen([BIN / "fed", *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env) as process:
        while process.stdout and process.stdout.read(2**16):
            pass
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)


if __name__ == "__main__":
    main()
