"""One patient's record: demographics, encounters and medications."""

import datetime
from collections import defaultdict

from site_agent.console import local_notes
from site_agent.console.calls import GetMedications, GetPatient, ListEncounters
from site_agent.console.patients import age, concept_names, demographics, fetched, label, patient
from site_agent.console.replies import Row, id_text, on_page, page
from site_agent.console.tables import present
from site_agent.study import Site
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.facts import counts
from site_agent.warehouse.sql import among, column, sql
from specs.errors import Rejected

_DRUGS = {
    "drug_exposure": """SELECT drug_exposure_id AS id, drug_concept_id, drug_source_value AS source_value,
        drug_exposure_start_date AS start_date, drug_exposure_end_date AS end_date, days_supply, quantity, refills, sig,
        route_concept_id, stop_reason, visit_occurrence_id FROM drug_exposure WHERE person_id = :id""",
    "drug_era": """SELECT drug_era_id AS id, drug_concept_id, drug_era_start_date AS start_date,
        drug_era_end_date AS end_date FROM drug_era WHERE person_id = :id""",
}


def get_patient(site: Site, call: GetPatient) -> Row:
    who, number = patient(site, call.patient_id), call.patient_id
    template = "SELECT sex, race, ethnicity, birth_date, death_date, :age AS age FROM people WHERE person_id = :id"
    person = fetched(site, template, age=age(), id=number)[0]
    template = "SELECT MAX(month_of_birth) AS months, MAX(day_of_birth) AS days FROM person WHERE person_id = :id"
    stated = fetched(site, template, id=number)[0]
    template = "SELECT observation_start, observation_end FROM periods WHERE person_id = :id ORDER BY 1"
    periods = fetched(site, template, id=number)
    names = concept_names(site, (person["race"], person["ethnicity"]))
    tables = [one for one in present(site) if "person_id" in TABLES[one].types and not one.startswith("person")]
    records = counts(site.warehouse.fetch, {name: f"{name} WHERE person_id = {number:d}" for name in tables})
    added, warnings = local_notes.of(site, who)
    return {
        **who,
        **demographics(person),
        "birth_date": _as_far_as_known(person["birth_date"], *stated.values()),
        "race": label(names, person["race"]),
        "ethnicity": label(names, person["ethnicity"]),
        "observation_periods": [{"start": a, "end": z} for a, z in map(dict.values, periods)],
        "record_counts": records | {"added_notes": len(added)},
        **warnings,
    }


def _as_far_as_known(born: datetime.date | None, month: int | None, day: int | None) -> str | None:
    """A birth's date, month or year. A month or day of 1 is left out unless it was recorded."""
    if not born:
        return None
    return born.isoformat()[: 10 if born.day > 1 or (month and day == 1) else 7 if born.month > 1 or month == 1 else 4]


def newest_first(rows: list[Row], date: str) -> list[Row]:
    return sorted(rows, key=lambda row: (str(row[date] or ""), row["id"] or 0), reverse=True)


def list_encounters(site: Site, call: ListEncounters) -> Row:
    who = patient(site, call.patient_id)
    template = """SELECT visit_occurrence_id AS id, visit_concept_id, visit_source_value, visit_start_date,
                  visit_end_date, provider_id, care_site_id FROM visit_occurrence WHERE person_id = :id"""
    visits = newest_first(fetched(site, template, id=call.patient_id), "visit_start_date")
    shown = on_page(visits, call.offset)
    template = """SELECT DISTINCT visit_occurrence_id, condition_concept_id, condition_source_value
                  FROM condition_occurrence WHERE person_id = :id AND :test"""
    test = among(column("visit_occurrence_id"), {row["id"] for row in shown} - {None})
    conditions = fetched(site, template, id=call.patient_id, test=test)
    concepts = [row["visit_concept_id"] for row in shown] + [row["condition_concept_id"] for row in conditions]
    names = concept_names(site, concepts)
    diagnoses = defaultdict(set)
    for visit, concept, source in map(dict.values, conditions):
        diagnoses[visit].add(label(names, concept, source) or "unknown")
    encounters = [
        {
            "encounter_id": id_text(row["id"]),
            "type": label(names, row["visit_concept_id"], row["visit_source_value"]),
            "start_date": row["visit_start_date"],
            "end_date": row["visit_end_date"],
            "provider_id": id_text(row["provider_id"]),
            "care_site_id": id_text(row["care_site_id"]),
            "diagnoses": sorted(diagnoses[row["id"]]),
        }
        for row in shown
    ]
    none = "This patient has no visit on record. get_patient shows which tables hold their records."
    return who | page("encounters", encounters, len(visits), call.offset, none)


def check_encounter(site: Site, person_id: int, encounter_id: int) -> None:
    template = "SELECT 1 AS one FROM visit_occurrence WHERE person_id = :person AND visit_occurrence_id = :visit"
    if not fetched(site, template, person=person_id, visit=encounter_id):
        raise Rejected(
            "encounter_not_found",
            f"Patient {person_id} has no encounter {encounter_id}.",
            "Take an encounter_id from list_encounters for this patient.",
        )


def get_medications(site: Site, call: GetMedications) -> Row:
    who = patient(site, call.patient_id)
    table = next((name for name in _DRUGS if site.store.catalog.rows[name]), "drug_exposure")
    records = newest_first(fetched(site, _DRUGS[table], id=call.patient_id), "start_date")
    day = call.as_of or _last_day(site)
    died = fetched(site, "SELECT death_date AS day FROM people WHERE person_id = :id", id=call.patient_id)[0]["day"]
    for row in records:
        row["status"] = "ended" if died and died <= day else _status(row, day)
    wanted = [row for row in records if call.include_ended or row["status"] in ("current", "unknown")]
    shown = on_page(wanted, call.offset)
    names = concept_names(site, (row.get(key) for row in shown for key in ("drug_concept_id", "route_concept_id")))
    medications = [
        {
            "medication_id": id_text(row.pop("id")),
            "name": label(names, row["drug_concept_id"], row.get("source_value")),
            "encounter_id": id_text(row.pop("visit_occurrence_id", None)),
            "route": label(names, row.pop("route_concept_id", None)),
            **row,
        }
        for row in shown
    ]
    none = f"Nothing is current on {day}. Records that include_ended lists: {len(records):,}."
    if records and records[0]["status"] == "not_started":
        none += f" The latest starts on {records[0]['start_date']}; as_of sets the day."
    listed = page("medications", medications, len(wanted), call.offset, none if records else "No drug is on record.")
    return who | {"as_of": day, "table": table} | listed


def _last_day(site: Site) -> datetime.date:
    """The data's last day. As of today, an export that is a month old would show monthly prescriptions as ended."""
    last = site.warehouse.fetch(sql("SELECT MAX(observation_end) AS day FROM periods"))[0][0].as_py()
    return min(last or datetime.date.max, datetime.date.today())


def _status(row: Row, day: datetime.date) -> str:
    """A record with no end and no supply may be still in force, so it is listed with the current ones."""
    start, end, supply = row["start_date"], row["end_date"], row.get("days_supply")
    if start and start > day:
        return "not_started"
    if end:
        return "current" if end >= day else "ended"
    if start and supply and supply > 0:
        return "current" if (day - start).days < supply else "ended"
    return "unknown"
