"""Keeps a run store and an audit log that hold draws: python -m tests.release.sample_draws

Make a version's sample again until that version is released, and never afterwards.
"""

import os
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from site_agent.steward.audit import AUDIT_FILE
from specs.protocol.draws import SCHEMA
from tests.network import tiny_site
from tests.release.freeze import WRITTEN, anonymous, ran

SAMPLES = Path(__file__).with_name("draws")
VERSION = int(SCHEMA.metadata[b"fed.draws"])
MEMBERS = 80  # all are women, who take a drug on the day that they enter
STUDY = """version: 1
events: {ill: {table: condition}, drug: {table: drug}}
cohort: {entry: ill}
by: [sex]
analyses: [{kind: count}, {kind: survival, outcome: drug, days: [0, 30], at: [30]}]
"""


def main():
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["FED_HOME"] = str(Path("home").absolute())
        tiny_site(Path("north"), MEMBERS, public=False, trusted=False)
        Path("sites.toml").write_text(WRITTEN["sites.toml"])
        Path("study.yaml").write_text(STUDY)
        ran("fed run study.yaml")
        with tarfile.open(SAMPLES / f"{VERSION}.tar.xz", "w:xz") as archive:
            for name in ("home", f"north/{AUDIT_FILE}"):
                archive.add(name, filter=anonymous)


if __name__ == "__main__":
    main()
