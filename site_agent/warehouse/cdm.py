"""The tables of OMOP CDM 5.4 that a store holds, and how CDM 5.3 and 6 differ."""

import re
from dataclasses import dataclass

from specs.errors import InvalidInput

_VISIT_LINKS = "provider_id visit_occurrence_id visit_detail_id"

# Columns in the standard's order. "~" is the table's prefix; "!" marks a column that no study can do
# without, "+" one that is new in 5.4, and "*" one of CDM 6. A column's type follows from its name.
_TABLES = {
    "person": """person_id! gender_concept_id! year_of_birth! month_of_birth day_of_birth birth_datetime
        death_datetime* race_concept_id ethnicity_concept_id location_id provider_id care_site_id ~source_value
        gender_source_value gender_source_concept_id race_source_value race_source_concept_id
        ethnicity_source_value ethnicity_source_concept_id""",
    "person_name": "person_id! given_name family_name",  # not in the CDM: only the console reads it
    "observation_period": "~id person_id! ~start_date! ~end_date! period_type_concept_id",
    "visit_occurrence": """~occurrence_id person_id! ~concept_id! ~start_date! ~start_datetime ~end_date
        ~end_datetime ~type_concept_id provider_id care_site_id ~source_value ~source_concept_id
        admitted_from_concept_id admitted_from_source_value discharged_to_concept_id
        discharged_to_source_value preceding_visit_occurrence_id""",
    "visit_detail": """~id person_id! ~concept_id! ~start_date! ~start_datetime ~end_date ~end_datetime
        ~type_concept_id provider_id care_site_id ~source_value ~source_concept_id admitted_from_concept_id
        admitted_from_source_value discharged_to_source_value discharged_to_concept_id
        preceding_visit_detail_id parent_visit_detail_id visit_occurrence_id""",
    "condition_occurrence": f"""~occurrence_id person_id! ~concept_id! ~start_date! ~start_datetime ~end_date
        ~end_datetime ~type_concept_id ~status_concept_id stop_reason {_VISIT_LINKS} ~source_value
        ~source_concept_id ~status_source_value""",
    "drug_exposure": f"""~exposure_id person_id! ~concept_id! ~exposure_start_date! ~exposure_start_datetime
        ~exposure_end_date ~exposure_end_datetime verbatim_end_date ~type_concept_id stop_reason refills
        quantity days_supply sig route_concept_id lot_number {_VISIT_LINKS} ~source_value ~source_concept_id
        route_source_value dose_unit_source_value""",
    "procedure_occurrence": f"""~occurrence_id person_id! ~concept_id! ~date! ~datetime ~end_date+
        ~end_datetime+ ~type_concept_id modifier_concept_id quantity {_VISIT_LINKS} ~source_value
        ~source_concept_id modifier_source_value""",
    "device_exposure": f"""~exposure_id person_id! ~concept_id! ~exposure_start_date! ~exposure_start_datetime
        ~exposure_end_date ~exposure_end_datetime ~type_concept_id unique_device_id production_id+ quantity
        {_VISIT_LINKS} ~source_value ~source_concept_id unit_concept_id+ unit_source_value+
        unit_source_concept_id+""",
    "measurement": f"""~id person_id! ~concept_id! ~date! ~datetime ~time ~type_concept_id operator_concept_id
        value_as_number value_as_concept_id unit_concept_id range_low range_high {_VISIT_LINKS} ~source_value
        ~source_concept_id unit_source_value unit_source_concept_id+ value_source_value ~event_id+
        meas_event_field_concept_id+""",
    "observation": f"""~id person_id! ~concept_id! ~date! ~datetime ~type_concept_id value_as_number
        value_as_string value_as_concept_id qualifier_concept_id unit_concept_id {_VISIT_LINKS} ~source_value
        ~source_concept_id unit_source_value qualifier_source_value value_source_value+ ~event_id+
        obs_event_field_concept_id+""",
    "death": """person_id! ~date! ~datetime ~type_concept_id cause_concept_id cause_source_value
        cause_source_concept_id""",
    "note": f"""~id person_id! ~date! ~datetime ~type_concept_id ~class_concept_id ~title ~text
        encoding_concept_id language_concept_id {_VISIT_LINKS} ~source_value ~event_id+
        ~event_field_concept_id+""",
    "note_nlp": """~id note_id! section_concept_id snippet offset lexical_variant ~concept_id
        ~source_concept_id nlp_system nlp_date nlp_datetime term_exists term_temporal term_modifiers""",
    "specimen": """~id person_id! ~concept_id! ~type_concept_id ~date! ~datetime quantity unit_concept_id
        anatomic_site_concept_id disease_status_concept_id ~source_id ~source_value unit_source_value
        anatomic_site_source_value disease_status_source_value""",
    "fact_relationship": """domain_concept_id_1 fact_id_1! domain_concept_id_2 fact_id_2!
        relationship_concept_id""",
    "condition_era": "~era_id person_id! ~concept_id! ~era_start_date! ~era_end_date! ~occurrence_count",
    "drug_era": "~era_id person_id! ~concept_id! ~era_start_date! ~era_end_date! ~exposure_count gap_days",
    "dose_era": "~era_id person_id! drug_concept_id! unit_concept_id ~value ~era_start_date! ~era_end_date!",
    "episode": """~id person_id! ~concept_id! ~start_date! ~start_datetime ~end_date ~end_datetime ~parent_id
        ~number ~object_concept_id ~type_concept_id ~source_value ~source_concept_id""",
    "episode_event": "episode_id! event_id! ~field_concept_id",
    "payer_plan_period": """~id person_id! ~start_date! ~end_date payer_concept_id payer_source_value
        payer_source_concept_id plan_concept_id plan_source_value plan_source_concept_id sponsor_concept_id
        sponsor_source_value sponsor_source_concept_id family_source_value stop_reason_concept_id
        stop_reason_source_value stop_reason_source_concept_id""",
    "location": """~id! address_1 address_2 city state zip county ~source_value country_concept_id+
        country_source_value+ latitude+ longitude+""",
    "care_site": """~id! ~name place_of_service_concept_id location_id ~source_value
        place_of_service_source_value""",
    "provider": """~id! ~name npi dea specialty_concept_id care_site_id year_of_birth gender_concept_id
        ~source_value specialty_source_value specialty_source_concept_id gender_source_value
        gender_source_concept_id""",
    "cdm_source": """~name ~abbreviation cdm_holder source_description source_documentation_reference
        cdm_etl_reference source_release_date cdm_release_date cdm_version cdm_version_concept_id+
        vocabulary_version""",
    "concept": """~id! ~name! domain_id! vocabulary_id ~class_id standard_concept! ~code valid_start_date
        valid_end_date invalid_reason""",
    "concept_ancestor": """ancestor_concept_id! descendant_concept_id! min_levels_of_separation
        max_levels_of_separation""",
    "concept_relationship": """concept_id_1! concept_id_2! relationship_id! valid_start_date valid_end_date
        invalid_reason""",
    "concept_synonym": "concept_id! ~name! language_concept_id",
    "vocabulary": "~id! ~name ~reference ~version ~concept_id",
}

VOCABULARY_TABLES = ("concept", "concept_ancestor", "concept_relationship", "concept_synonym", "vocabulary")

# The standard's other tables: no study reads them, so they are not imported.
UNUSED_TABLES = frozenset(
    {"attribute_definition", "cohort", "cohort_attribute", "cohort_definition", "concept_class", "cost"}
    | {"domain", "drug_strength", "metadata", "relationship", "source_to_concept_map"}
)

RENAMED = {
    "admitting_source_concept_id": "admitted_from_concept_id",
    "admitting_source_value": "admitted_from_source_value",
    "discharge_to_concept_id": "discharged_to_concept_id",
    "discharge_to_source_value": "discharged_to_source_value",
    "visit_detail_parent_id": "parent_visit_detail_id",
}

# Releases of 5.3 end these tables with the same columns in other orders.
_OTHER_ENDINGS = {
    "condition_occurrence": ["condition_status_source_value condition_status_concept_id"],
    "visit_detail": [
        """admitted_from_source_value admitted_from_concept_id discharged_to_source_value discharged_to_concept_id
        preceding_visit_detail_id parent_visit_detail_id visit_occurrence_id""",
        """admitted_from_concept_id discharged_to_concept_id preceding_visit_detail_id visit_detail_source_value
        visit_detail_source_concept_id admitted_from_source_value discharged_to_source_value parent_visit_detail_id
        visit_occurrence_id""",
    ],
}

_TYPES = {
    "(domain|vocabulary|concept_class|relationship|unique_device|production|specimen_source)_id": "VARCHAR",
    r".*_id(_\d)?": "BIGINT",
    ".*_date": "DATE",
    ".*_datetime": "TIMESTAMP",
    ".*(_of_birth|_count|_of_separation)|refills|days_supply|gap_days|episode_number": "INTEGER",
    "value_as_number|range_low|range_high|quantity|dose_value|latitude|longitude": "DOUBLE",
    ".*": "VARCHAR",
}


@dataclass(frozen=True)
class CdmTable:
    name: str
    types: dict[str, str]
    essential: tuple[str, ...]
    layouts: tuple[tuple[str, ...], ...]  # the column orders that a file without a header can have

    @property
    def concept(self) -> str | None:
        """The column that says what an event is."""
        if self.name == "person" or "person_id" not in self.types:
            return None
        return next((column for column in self.essential if column.endswith("_concept_id")), None)

    @property
    def sort_key(self) -> tuple[str, ...]:
        return (self.concept, "person_id") if self.concept else self.essential[:1]


def _table(name: str, text: str) -> CdmTable:
    prefix = re.sub("_(occurrence|exposure|era)$", "", name)
    marked = {word.rstrip("!+*"): word[-1] for word in text.replace("~", f"{prefix}_").split()}
    version_54 = [column for column, mark in marked.items() if mark != "*"]
    version_53 = [column for column in version_54 if marked[column] != "+"]
    endings = map(str.split, _OTHER_ENDINGS.get(name, ()))
    others = [[column for column in version_53 if column not in ending] + ending for ending in endings]
    return CdmTable(
        name,
        types={c: next(kind for like, kind in _TYPES.items() if re.fullmatch(like, c)) for c in marked},
        essential=tuple(column for column, mark in marked.items() if mark == "!"),
        layouts=tuple(dict.fromkeys(map(tuple, (version_54, version_53, *others, marked)))),
    )


TABLES = {name: _table(name, text) for name, text in _TABLES.items()}


def check_columns(table: CdmTable, place: str, names: list[str]) -> None:
    for column in table.types:
        if names.count(column) > 1:
            raise InvalidInput(f"{place} has the column {column} twice.", "Remove one of them.")
    if missing := [c for c in table.essential if c not in names and f"{c}time" not in names]:
        raise InvalidInput(
            f"{place} has no column {', '.join(missing)}.",
            f"Give {table.name} the CDM's column names. It has: {', '.join(names)}.",
        )


def standard_name(heading: str) -> str:
    """The CDM 5.4 name of a source's column."""
    name = re.sub(r"\s+", "_", heading.strip().lower())
    return RENAMED.get(name, name)
