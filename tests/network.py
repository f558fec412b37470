"""Real site agents for tests: a tiny site, agents served over HTTP, and the sites file that reaches them."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path

import psutil
import tomlkit

from fedcli.network.sites import LocalSite, RemoteSite
from site_agent.config import Access, Policy
from site_agent.creation import create_site
from site_agent.server.tokens import add_token
from specs import resolve
from specs.language.load import parse

SITE_AGENT = [sys.executable, "-P", "-m", "site_agent"]
DIABETES, METFORMIN = 201826, 1503297


def tiny_site(folder, diabetics, public=True, trusted=True):
    """100 persons, of whom the first `diabetics` have type 2 diabetes and take metformin."""
    everyone, ill = range(1, 101), range(1, diabetics + 1)
    tables = {
        "person": ["person_id,gender_concept_id,year_of_birth", *(f"{p},8532,1960" for p in everyone)],
        "observation_period": [
            "observation_period_id,person_id,observation_period_start_date,observation_period_end_date",
            *(f"{p},{p},2010-01-01,2020-12-31" for p in everyone),
        ],
        "condition_occurrence": [
            "condition_occurrence_id,person_id,condition_concept_id,condition_start_date",
            *(f"{p},{p},{DIABETES},2015-06-01" for p in ill),
        ],
        "drug_exposure": [
            "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date",
            *(f"{p},{p},{METFORMIN},2015-06-01,2015-06-30" for p in ill),
        ],
        "concept": [
            "concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,standard_concept,concept_code",
            f"{DIABETES},Type 2 diabetes mellitus,Condition,SNOMED,Disorder,S,44054006",
            f"{METFORMIN},metformin,Drug,RxNorm,Ingredient,S,6809",
        ],
    }
    if diabetics < Policy().min_cell and not public:  # others keep the tables in use
        tables["condition_occurrence"] += [f"{p},{p},1,2015-06-01" for p in everyone[-20:]]
        tables["drug_exposure"] += [f"{p},{p},2,2015-06-01,2015-06-30" for p in everyone[-20:]]
        tables["concept_ancestor"] = ["ancestor_concept_id,descendant_concept_id", "1,2"]
    with tempfile.TemporaryDirectory() as source:
        for name, lines in tables.items():
            Path(source, f"{name}.csv").write_text("\n".join(lines) + "\n")
        create_site(folder, folder.name, source, policy=Policy(public_data=public), access=Access(trusted=trusted))
    return folder


def count_of(table="condition", concept=DIABETES):
    """A resolved study that counts the persons with a concept."""
    spec = {
        "version": 1,
        "concepts": {"wanted": {"include": [concept]}},
        "events": {"records": {"table": table, "concepts": "wanted"}},
        "cohort": {"entry": "records"},
        "analyses": [{"kind": "count"}],
    }
    return resolve(parse(spec), date(2024, 1, 1))


def counted(cells):
    (cell,) = [cell for cell in cells if cell.analysis == "count"]
    return cell.persons.low, cell.persons.high


class Agent:
    """`site-agent serve --port 0`, with a token for the requester `tester`."""

    def __init__(self, folder, log, options=("--port", "0"), env=None, before=()):
        self.folder, self.name, self._log = folder, folder.name, log
        self.token = add_token(folder, "tester")
        self.token_env = re.sub(r"\W", "_", self.name).upper() + "_TOKEN"
        with log.open("wb") as stderr:
            self.process = psutil.Popen(
                [*before, *SITE_AGENT, "serve", str(folder), *map(str, options)],
                stdin=subprocess.DEVNULL,
                stderr=stderr,
                env=os.environ | (env or {}),
            )

    @property
    def url(self):
        until(lambda: "/mcp" in self.stderr or self.process.poll() is not None)
        assert "/mcp" in self.stderr, self.stderr
        return re.search(r"https?://\S+/mcp", self.stderr)[0]

    @property
    def stderr(self):
        return self._log.read_text()

    @property
    def env(self):
        return {self.token_env: self.token}

    @property
    def site(self):
        return RemoteSite(self.name, self.url, self.token_env)

    def workers(self):
        return self.process.children()

    @contextmanager
    def stalled(self):
        """Its workers stand still, as they would in a long query."""
        workers = self.workers()
        for worker in workers:
            worker.suspend()
        try:
            yield workers
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)


@contextmanager
def serving(*folders):
    """One listening agent for each site folder. Put each agent's `env` in the environment of the hub."""
    with ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        agents = []
        for number, folder in enumerate(folders):
            agents.append(Agent(folder, logs / f"{number}.log"))
            stack.callback(agents[-1].stop)
        assert all(agent.url for agent in agents)
        yield agents


def local_site(folder):
    return LocalSite(folder.name, (*SITE_AGENT, "serve", str(folder), "--stdio"), folder.parent)


def write_sites(path, *sites):
    """Each site is an Agent, reached over HTTP, or a site's folder, served over stdio."""
    entries = {
        site.name: {"url": site.url, "token_env": site.token_env}
        if isinstance(site, Agent)
        else {"command": local_site(site).command}
        for site in sites
    }
    path.write_text(tomlkit.dumps({"sites": entries}), encoding="utf-8")
    return path


def until(condition, seconds=60):
    """Waits for a change in another process, which has no event to wait on."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
