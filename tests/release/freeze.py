"""Keeps this version's interface and a sample of each stored format: python -m tests.release.freeze

Run it once a release. Later versions are tested against every folder that it has made, so never make one again.
"""

import datetime
import json
import os
import shutil
import tarfile
import tempfile
from contextlib import chdir
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from fedcli.knowledge import configured, papers
from fedcli.knowledge.backend import NodeConcept
from fedcli.knowledge.bolt import Server
from specs import resolve
from specs.language.load import load
from tests.commands import CASES, command
from tests.network import DIABETES, serving, tiny_site
from tests.release.interface import interface
from tests.steward import configure
from tests.ward_console import console

FROZEN = Path(__file__).parent
AS_OF = datetime.date(2026, 1, 1)
WRITTEN = {
    "sites.toml": '[sites.north]\ncommand = ["site-agent", "serve", "north", "--stdio"]\n',
    "home/model.toml": 'model = "none"\nmax_steps = 8\n',
    "graph/nodes.tsv": "id\tname\tkind\nD1\tdiabetes\tDisease\nD2\tgout\tDisease\nG1\tGENE1\tGene\n",
    "graph/edges.tsv": "source\tmetaedge\ttarget\nD1\tDaG\tG1\nD2\tDaG\tG1\n",
    "native/members.csv": "id,born,sex,joined,left\nA,1960-01-01,F,2010-01-01,2020-12-31\n",
    "mapping.yaml": """version: 1
source: native
persons: [{table: members, person: id, birth_date: born, sex: {column: sex, values: {F: female}}}]
periods: [{table: members, person: id, start: joined, end: left}]
""",
}
# Each prints JSON from what is stored, and asks no site.
READINGS = (
    "fed runs --format json",
    "fed show last --format json",
    "fed schedule list --format json",
    "fed schedule history weekly --format json",
    "fed graph shared diabetes gout --format json",
)


def ran(line, exits=0):
    done = command(*line.split())
    assert done.returncode == exits, done.stderr
    return done.stdout


def make_samples():
    """In the present folder: a site of 100 persons, 30 with diabetes, and a hub and a relay that have been used."""
    for name, text in WRITTEN.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    site = tiny_site(Path("north"), 30, public=False)
    rules = {"policy": {"console": True}, "limits": {"keep_days": 100_000.0}}
    Path("specs").mkdir()
    for spec in (*CASES.glob("*.yaml"), *files("specs.library").joinpath("studies").iterdir()):
        copy = Path(shutil.copy(spec, f"specs/{spec.parent.name}_{spec.name}"))
        copy.with_suffix(".resolved.json").write_text(json.dumps(resolve(load(spec), AS_OF).as_data()))
    Path("protocol.yaml").write_text(ran("fed replicate glp1_dementia --show"))

    with serving(site):
        Path("north.invite").write_text(ran("site-agent invite north ann"))
    ran("site-agent token revoke north ann")
    configure(site, **rules, access={"review": "before_run"})
    ran("fed run specs/cases_diabetes_count.yaml", exits=1)
    configure(site, access={})
    ran("fed schedule add weekly specs/cases_diabetes_count.yaml --cron @weekly --timezone UTC")
    ran("fed schedule run weekly")
    ran("fed schedule pause weekly")
    ran("fed saved cohort my_diabetics specs/cases_diabetes_count.yaml")
    ran("fed graph import graph")
    ran("fed relay add-site relay north")
    with console(site, "--allow-writes") as session:
        session("add_note", patient_id=1, note_type="chart_review", text="Confirmed.", author="Reviewer")
    found = {"query": "diabetes", "fetched": "2026-01-01T00:00Z", "total": 0, "translation": "", "ignored": []}
    papers.keep("sample", papers.Found(**found, papers=[]))
    Path("readings.json").write_text(json.dumps({line: json.loads(ran(line)) for line in READINGS}))
    os.environ["FED_HOME"] = str(Path("connected").absolute())
    configured.connect(Server("bolt://127.0.0.1:9"), {"D1": [NodeConcept(DIABETES, "Type 2 diabetes", "")]})


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name.endswith((".lock", ".key")) else member


def main():
    folder = FROZEN / version("fed")
    folder.mkdir()
    for part, schemas in interface().items():
        (folder / f"{part}.json").write_text(json.dumps(schemas, separators=(",", ":")).replace('},"', '},\n"') + "\n")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["FED_HOME"] = str(Path("home").absolute())
        make_samples()
        with tarfile.open(folder / "stored.tar.xz", "w:xz") as archive:
            archive.add(".", filter=anonymous)


if __name__ == "__main__":
    main()
