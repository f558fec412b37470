"""Runs ATLAS cohorts both ways on generated data: as Circe's SQL, and as imported specs at a site."""

import datetime
import gzip
import json
from typing import NamedTuple

import duckdb

import specs
from fedcli.atlas.cohort import translate
from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.plan import StudyPlan
from site_agent.study import Site
from site_agent.warehouse.sql import sql
from specs.language.load import dumps, loads
from specs.protocol.cells import from_arrow
from tests.circe import circe_rows, circe_sql
from tests.fedcli.atlas.generate import generate, write


class Outcome(NamedTuple):
    circe: list
    ours: list
    persons: int | str  # the count that the site releases, or why it gave none

    @property
    def equal(self):
        return self.ours == self.circe and self.persons == len({row[0] for row in self.circe})


def read_library(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return {cohort["id"]: cohort for cohort in map(json.loads, lines)}


class Bench:
    """One data set for several cohorts. Each is run on all of it, so the others' persons are noise."""

    def __init__(self, expressions, folder, persons=100, seed=0):
        tables = generate(expressions, persons, seed)
        write(tables, folder / "cdm")
        create_site(folder / "site", "generated", str(folder / "cdm"), policy=Policy(public_data=True))
        self.site = Site(folder / "site")
        self.database = duckdb.connect(config={"threads": 1})
        for name, table in tables.items():
            self.database.from_arrow(table).create(name)

    def compare(self, expression):
        study = specs.resolve(loads(dumps(translate(expression))), datetime.date(2026, 1, 1))
        circe = circe_rows(self.database, circe_sql(expression, settle_ties=True))
        return Outcome(circe, self._rows(study), self._persons(study))

    def _rows(self, study):
        statement = StudyPlan(study, self.site.local).statement
        query = sql("SELECT person_id, start_date, end_date FROM :rows", rows=statement.build(study.cohort).table)
        return sorted(tuple(row.values()) for row in self.site.warehouse.fetch(statement.finish(query)).to_pylist())

    def _persons(self, study):
        answer = self.site.answer(study.as_data(), "tester", "study-1")
        if answer.reply.status != "ok":
            return f"{answer.reply.status}: {answer.reply.error.message}"
        return next(cell.persons.low for cell in from_arrow(answer.release.arrow) if cell.analysis == "count")
