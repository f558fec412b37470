import datetime
from itertools import count
from typing import NamedTuple

import pytest

from fedcli.toolbox import Toolbox
from tests.network import write_sites
from tests.tiny_site import EXACT, make_site

SPEC = {
    "version": 1,
    "concepts": {"vaccine": {"include": [10]}, "illness": {"include": [30]}},
    "events": {"dose": {"table": "drug", "concepts": "vaccine"}, "ill": {"table": "condition", "concepts": "illness"}},
    "cohort": {"entry": "everyone"},
}


class Person(NamedTuple):
    """All but `born` are ages in days."""

    periods: list
    doses: list
    outcomes: list
    born: datetime.date = datetime.date(2010, 1, 1)
    died: int | None = None
    sex: int = 8532

    def on(self, age):
        return self.born + datetime.timedelta(int(age))


def tables_of(persons):
    people, ids = list(enumerate(persons, 1)), count(1)
    tables = {
        "person": [(n, p.sex, p.born.year, p.born.month, p.born.day) for n, p in people],
        "observation_period": [(n, p.on(first), p.on(last)) for n, p in people for first, last in p.periods],
        "drug_exposure": [(next(ids), n, 10, p.on(day), p.on(day), 1) for n, p in people for day in p.doses],
        "condition_occurrence": [(next(ids), n, 30, p.on(day)) for n, p in people for day in p.outcomes],
        "concept": [(10, "Vaccine", "Drug", "V", "V", "S", 10), (30, "Illness", "Condition", "V", "V", "S", 30)],
        "death": [(n, p.on(p.died)) for n, p in people if p.died],
    }
    return {name: rows for name, rows in tables.items() if rows}


@pytest.fixture
def network(tmp_path):
    """Builds a site of each list of persons, and gives a function that runs a case series on them."""

    def build(*sites, policy=EXACT):
        for n, persons in enumerate(sites):
            make_site(tmp_path / str(n), policy, **tables_of(persons)).close()
            (tmp_path / str(n) / "site").rename(tmp_path / f"site{n}")
        file = write_sites(tmp_path / "sites.toml", *(tmp_path / f"site{n}" for n in range(len(sites))))

        def run(study=None, **keys):
            analysis = {"kind": "self_controlled", "exposure": "dose", "outcome": "ill", "days": [1, 28], **keys}
            with Toolbox(file) as toolbox:
                found = toolbox.run(SPEC | (study or {}) | {"analyses": analysis})
            assert all(one.status == "ok" for one in found.answers), found.answers[0].message
            return found

        return run

    return build


def ratios(run, site="pooled"):
    """By the labels of their stratum, and as common effects."""
    rows = (row for row in run.rows.to_pylist() if row["measure"] == "rate_ratio" and row["pooling"] != "random")
    return {
        ", ".join(dict(row["stratum"]).values()): (row["estimate"], row["ci_low"], row["ci_high"])
        for row in rows
        if row["site"] == site
    }
