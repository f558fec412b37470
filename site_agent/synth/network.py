"""Builds the demo's sites once. Finding them already built must need no heavy import."""

import math
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import tomlkit

from site_agent.synth.hospitals import HOSPITALS, VERSION
from specs.errors import InvalidInput

STAMP = "demo.version"  # empty while a build is under way; it also marks the sites as ours to replace


def ensure_sites(folder: Path, tell: Callable[[str], None]) -> None:
    try:
        if _built(folder):
            return
        from filelock import FileLock

        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "demo.lock"):
            if not _built(folder):
                _build(folder, tell)
    except OSError as error:
        raise InvalidInput(
            f"{error.filename or folder}: {error.strerror or error}.",
            "The demo needs a folder that you can write to.",
        ) from None


def sites_file(folder: Path) -> str:
    serve = [sys.executable, "-P", "-m", "site_agent", "serve"]
    sites = {name: {"command": [*serve, str(folder.resolve() / name), "--stdio"]} for name in HOSPITALS}
    return tomlkit.dumps({"sites": sites})


def _built(folder: Path) -> bool:
    stamp = folder / STAMP
    current = stamp.is_file() and stamp.read_bytes() == b"%d" % VERSION
    return current and all((folder / name).is_dir() for name in HOSPITALS)


def _build(folder: Path, tell: Callable[[str], None]) -> None:
    from site_agent.config import Access, Policy
    from site_agent.creation import create_site
    from site_agent.synth.generate import generate

    parquet = folder / ".demo-parquet"
    old = [path for path in (parquet, *(folder / name for name in HOSPITALS)) if path.exists()]
    if old and not (folder / STAMP).exists():
        raise InvalidInput(f"{old[0]} exists, and the demo did not make it.", "Give the demo a folder of its own.")
    (folder / STAMP).write_bytes(b"")
    for path in old:
        shutil.rmtree(path)
    for name, hospital in HOSPITALS.items():
        tell(f"Building the synthetic hospital {name} ({hospital.persons:,} persons; first use only)")
        generate(parquet, hospital, hospital.persons)
        policy = Policy(console=True, synthetic=True, seed=1)
        create_site(folder / name, name, cdm=str(parquet), policy=policy, access=Access(allowance=math.inf))
        shutil.rmtree(parquet)
    (folder / STAMP).write_bytes(b"%d" % VERSION)
