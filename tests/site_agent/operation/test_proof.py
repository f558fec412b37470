import ast
import re
from pathlib import Path
from typing import get_args

import duckdb
import pytest
import sqlglot
from sqlglot import exp

import site_agent
from site_agent.operation.doctor import examine
from site_agent.operation.proof import prove
from site_agent.operation.proof.studies import STUDIES, spec_of
from site_agent.operation.warehouse import proof
from site_agent.warehouse.dialects import Dialect
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.origin import URL_FILE
from site_agent.warehouse.sql import sql
from specs.language.model import EventSet, Summary, analysis_kinds, walk
from tests.tiny_site import make_site


class Empty:
    """A DuckDB without a table, which can be given a fault."""

    interrupt = close = None

    def __init__(self, fault=lambda node: None):
        self.dialect, self.asked = Dialect("duckdb", lambda node: fault(node) or DUCKDB.spell(node)), []
        self.connection = duckdb.connect()

    def fetch(self, query):
        self.asked.append(query)
        return self.connection.sql(self.dialect.render(query)).to_arrow_table()


@pytest.fixture(scope="module")
def proved():
    engine = Empty()
    return engine, list(prove(engine))


def kinds_in(tree):
    return {node.name if isinstance(node, exp.Anonymous) else type(node).__name__ for node in tree.walk()}


def test_duckdb_gives_the_known_answers_without_a_table(proved):
    engine, verdicts = proved
    assert [(one.subject, one.faults) for one in verdicts] == [(name, []) for name in ("SQL", *STUDIES, "noisy tables")]
    assert all(one.answers for one in verdicts)
    assert not engine.connection.sql("SHOW ALL TABLES").fetchall()


def test_the_proof_has_every_kind_of_sql_in_the_compilers_source(proved):
    root = Path(site_agent.__file__).parent
    files = [one for one in root.glob("compile/*.py") if one.stem not in ("vocabulary", "family")]  # of the store
    written = set()
    for file in [*files, root / "warehouse/sql.py", root / "warehouse/observed.py"]:
        for node in ast.walk(ast.parse(file.read_text())):
            match node:
                case ast.Call(func=ast.Attribute(value=ast.Name(id="exp"), attr=name)) if name[0].isupper():
                    written.add(name)
                case ast.Constant(value=str(text)) if re.search(r"(^|\W):[a-z]|[A-Z]{3}[ (]", text):
                    try:
                        written |= kinds_in(sqlglot.parse_one(re.sub(r":(\w+)", r"\1_", text)))
                    except sqlglot.errors.SqlglotError:
                        continue  # prose, or the end of a template
    assert {"Lag", "Floor", "Exists", "Concat", "add_days"} <= written
    assert written - set().union(*map(kinds_in, proved[0].asked)) <= {"Anonymous"}


def test_the_studies_use_every_analysis_summary_and_step():
    nodes = [node for entry in STUDIES.values() for node in walk(spec_of(entry))]
    assert {node.kind for node in nodes if hasattr(node, "kind")} == set(analysis_kinds())
    assert {node.take for node in nodes if isinstance(node, Summary)} == set(
        get_args(Summary.model_fields["take"].annotation)
    )
    steps = {key for node in nodes if isinstance(node, EventSet) for key, value in node if value}
    assert steps >= EventSet.model_fields.keys() - {"name", "optional"}


@pytest.mark.parametrize(
    ("kind", "template", "told"),
    [
        (exp.Div, "CAST(FLOOR(:x / :y) AS INT)", "division gave 3.0, not 3.5."),
        (exp.Round, "(:x)", "ROUND gave 0, not 1."),
        (exp.Sum, "CAST(SUM(:x) AS INT)", "SUM past 32 bits could not run. Conversion Error"),
        (exp.Sqrt, "(:x)", "In 'noisy tables': sums gave"),
        (exp.Least, "CAST(NULL AS INT)", "LEAST past a null gave None, not 2."),
    ],
)
def test_a_wrong_function_is_named(monkeypatch, kind, template, told):
    monkeypatch.setattr("site_agent.operation.proof.STUDIES", {})
    engine = Empty(lambda n: sql(template, x=n.this, y=n.args.get("expression")) if isinstance(n, kind) else None)
    checks = list(proof(engine))
    assert {check.level for check in checks} == {"failure"}
    assert any(told in check.finding for check in checks)


def test_a_wrong_window_names_the_operators_that_it_spoils(monkeypatch):
    monkeypatch.setattr("site_agent.operation.proof.STUDIES", {"records": STUDIES["records"]})
    (check,) = proof(Empty(lambda node: exp.Lead(this=node.this) if isinstance(node, exp.Lag) else None))
    assert (check.level, check.finding) == ("failure", "In 'records': gap gave 0, not 20. change gave 1.0, not 2.")


def test_doctor_examines_a_postgresql_site(postgres, tmp_path):
    people = {"person": [(1, 8507, 1700, 1, 1)], "observation_period": [(1, "2020-01-01", "2020-12-31")]}
    make_site(tmp_path, server=postgres, **people).close()
    site, name = tmp_path / "site", postgres.made[-1]

    def told(quick=True):
        return "\n".join(f"{one.subject} {one.level} {one.finding}" for one in examine(site, quick))

    sound = told(quick=False)
    assert all(f"{subject} ok" in sound for subject in ("warehouse", "login", "operators")), sound
    assert "years before its end (1)" in sound
    with postgres.connect(dbname=name) as owner:
        owner.execute(f"GRANT UPDATE (year_of_birth) ON cdm.person TO {name}")
        assert "login warning It could change cdm.person." in told()
        owner.execute(f"ALTER ROLE {name} NOLOGIN")
    refused = told(quick=False)
    assert "warehouse failure" in refused
    assert "operators" not in refused
    assert re.findall(r":(\w+)@", (site / URL_FILE).read_text())[0] not in refused
