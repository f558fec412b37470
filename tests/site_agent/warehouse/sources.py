"""Small sources for the import tests."""

import sqlglot

from site_agent.creation import create_site
from site_agent.importing.build import drafting
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.load import create_table
from site_agent.warehouse.origin import DataOrigin
from site_agent.warehouse.progress import SILENT
from site_agent.warehouse.store import Store

PERSON = "person_id,gender_concept_id,year_of_birth\n1,8507,1950\n2,8532,1960\n"
CONDITION = "person_id,condition_concept_id,condition_start_date\n"
MEASUREMENT = "person_id,measurement_concept_id,measurement_date,value_as_number\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def imported(tmp_path, files, **options):
    """A site made from these files, with two persons unless the files have their own."""
    if not any(name.lower().startswith("person") for name in files):
        files = {"person.csv": PERSON, **files}
    create_site(tmp_path / "site", "north", str(write(tmp_path / "cdm", files)), **options)
    return tmp_path / "site"


def read(tmp_path, files, sql):
    """From the tables as an import copies them. It takes a fifth of the time of making a site."""
    origin = DataOrigin(write(tmp_path / "cdm", {"person.csv": PERSON, **files}))
    with drafting(tmp_path, origin) as draft:
        for name in draft.copied:
            create_table(draft._store, TABLES[name])
            draft.copy(name, SILENT)
        return draft._store.execute(sql).fetchall()


def select(site, sql):
    with Store.open(site) as warehouse:
        return [tuple(row.values()) for row in warehouse.fetch(sqlglot.parse_one(sql, "duckdb")).to_pylist()]
