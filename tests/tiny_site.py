"""A site made from a few rows written in a test, and its answers without the wire."""

import datetime
from textwrap import dedent

import specs
from site_agent.config import Access, Policy
from site_agent.creation import create_site
from site_agent.study import Site
from site_agent.warehouse.sql import sql
from site_agent.warehouse.store import Store
from specs.language.load import loads
from specs.protocol.cells import from_arrow

EXACT = Policy(public_data=True, share_models=True)
TRUSTED = Access(trusted=True)  # so that a site that is not exact rounds, and adds no noise
TODAY = datetime.date(2026, 1, 1)

HEADERS = {
    "person": "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth",
    "observation_period": "person_id,observation_period_start_date,observation_period_end_date",
    "condition_occurrence": "condition_occurrence_id,person_id,condition_concept_id,condition_start_date",
    "drug_exposure": "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,"
    "days_supply",
    "measurement": "measurement_id,person_id,measurement_concept_id,measurement_date,value_as_number,unit_concept_id",
    "death": "person_id,death_date",
    "concept": "concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,standard_concept,concept_code",
    "concept_ancestor": "ancestor_concept_id,descendant_concept_id",
    "concept_relationship": "concept_id_1,concept_id_2,relationship_id",
}


def make_site(folder, policy=EXACT, server=None, access=TRUSTED, **tables):
    """Each table is CSV text or a list of tuples, under the header above unless the text starts with its own.

    With a `server`, the tables are put there, and the site queries it.
    """
    (folder / "cdm").mkdir(parents=True)
    tables.setdefault("concept_ancestor", [(999_998, 999_999)])  # a site without any hierarchy declines most studies
    for name, rows in tables.items():
        text = dedent(rows).strip() if isinstance(rows, str) else "\n".join(",".join(map(str, row)) for row in rows)
        header = "" if text[:1].isalpha() else HEADERS[name] + "\n"
        (folder / "cdm" / f"{name}.csv").write_text(f"{header}{text}\n")
    source = str(folder / "cdm")
    if server:
        create_site(folder / "typed", "typed", source)
        source = server.host(tables_of(folder / "typed"))
    create_site(folder / "site", "tiny", source, policy=policy, access=access)
    return Site(folder / "site")


def tables_of(site):
    """{name: Arrow table} of those that were imported into a site."""
    with Store.open(site) as store:
        return {name: store.fetch(sql(f"SELECT * FROM {name}")) for name in store.catalog.files}


def study_of(text):
    return specs.resolve(loads("version: 1\n" * ("version:" not in text) + dedent(text)), TODAY)


def ask(site, text):
    return site.answer(study_of(text).as_data(), "tester", "study-1")


def cells_of(site, text):
    """{(analysis, quantity, *stratum values): cell} of a study that must be answered."""
    answer = ask(site, text)
    assert answer.reply.status == "ok", answer.reply.error
    return {(c.analysis, c.quantity, *c.stratum.values()): c for c in from_arrow(answer.release.arrow)}
