"""An export of 30 persons that a test can change."""

from site_agent.config import Policy
from site_agent.creation import create_site
from tests.network import DIABETES
from tests.site_agent.warehouse.sources import CONDITION, write

PERIOD = "person_id,observation_period_start_date,observation_period_end_date\n"


def diagnoses(persons, day="2015-06-01"):
    return {"condition_occurrence.csv": CONDITION + "".join(f"{p},{DIABETES},{day}\n" for p in range(persons))}


def export(folder, **files):
    tables = {
        "person.csv": "person_id,gender_concept_id,year_of_birth\n" + "".join(f"{p},8532,1960\n" for p in range(30)),
        "observation_period.csv": PERIOD + "".join(f"{p},2010-01-01,2020-12-31\n" for p in range(30)),
        "concept.csv": f"concept_id,concept_name,domain_id,standard_concept\n{DIABETES},Diabetes,Condition,S\n",
        "cdm_source.csv": "source_release_date,cdm_version\n2024-03-01,5.4\n",
    }
    return write(folder, tables | diagnoses(12) | {f"{name}.csv": text for name, text in files.items()})


def site_in(folder, date_format=None, **files):
    source = export(folder / "cdm", **files)
    create_site(folder / "north", "north", str(source), policy=Policy(public_data=True), date_format=date_format)
    return folder / "north"
