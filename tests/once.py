"""Sites and data sets that are built once for a whole run, by whichever of its workers needs them first."""

import os
import shutil

import pytest
from filelock import FileLock

from site_agent.synth.network import ensure_sites


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """The temporary folder that all of the run's workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def built_once(run_folder):
    """`built_once(name, build)` gives the folder that `build(folder)` has filled. To change it, copy it first."""

    def built(name, build):
        folder = run_folder / "built" / name
        with FileLock(run_folder / f"{name}.lock"):
            if not (done := run_folder / f"{name}.done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                build(folder)
                done.touch()
        return folder

    return built


@pytest.fixture(scope="session")
def demo(built_once, fed_home):
    """The folder of the three sites that `--demo` means. Asking writes to a site, so each worker has a copy."""
    return shutil.copytree(built_once("demo", lambda folder: ensure_sites(folder, print)), fed_home / "demo")
