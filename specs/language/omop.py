"""The OMOP tables that a study can read, the fields of each, and the demographic concepts."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    cdm_name: str
    noun: str  # one record, in plain English
    domain: str | None  # the vocabulary domain whose concepts belong here
    record_id: str
    start: str
    end: str | None
    columns: dict[str, str] = field(default_factory=dict)  # the spec's name of a field: its column

    @property
    def fields(self) -> frozenset[str]:
        """Those that a study can name."""
        linked = {name for name, (link, _, _, _) in LINKED_FIELDS.items() if link in self.columns}
        return frozenset(self.columns) - SIGN_FIELDS | linked


# A field that is read from another table: the linking field, that table, its key and its column.
LINKED_FIELDS = {
    "specialty": ("provider", "provider", "provider_id", "specialty_concept_id"),
    "visit_type": ("visit", "visit_occurrence", "visit_occurrence_id", "visit_concept_id"),
}
PERSONAL = ("visit_occurrence",)  # the linked tables whose rows each belong to one person


def _clinical(prefix: str, **more: str) -> dict[str, str]:
    return {
        "concept": f"{prefix}_concept_id",
        "source_concept": f"{prefix}_source_concept_id",
        "type": f"{prefix}_type_concept_id",
        "visit": "visit_occurrence_id",
        "provider": "provider_id",
        **more,
    }


_RESULT = {
    "value": "value_as_number",
    "value_concept": "value_as_concept_id",
    "unit_concept": "unit_concept_id",
    "value_text": "value_source_value",
}
SIGN_FIELDS = frozenset({"operator", "value_text", "value_string"})  # read only for the sign of a result such as ">60"
OPERATORS = {"<": 4171756, "<=": 4171754, "=": 4172703, ">=": 4171755, ">": 4172704}

# fmt: off
TABLES = {
    "condition": Table(
        "condition_occurrence", "diagnosis", "Condition", "condition_occurrence_id",
        "condition_start_date", "condition_end_date",
        _clinical("condition", status="condition_status_concept_id")),
    "drug": Table(
        "drug_exposure", "drug record", "Drug", "drug_exposure_id",
        "drug_exposure_start_date", "drug_exposure_end_date",
        _clinical("drug", route="route_concept_id", supply="days_supply", quantity="quantity",
                  refills="refills")),
    "procedure": Table(
        "procedure_occurrence", "procedure", "Procedure", "procedure_occurrence_id",
        "procedure_date", "procedure_end_date", _clinical("procedure", quantity="quantity")),
    "measurement": Table(
        "measurement", "measurement", "Measurement", "measurement_id", "measurement_date", None,
        _clinical("measurement", **_RESULT, operator="operator_concept_id", range_low="range_low",
                  range_high="range_high")),
    "observation": Table(
        "observation", "observation", "Observation", "observation_id", "observation_date", None,
        _clinical("observation", **_RESULT, operator="qualifier_concept_id", value_string="value_as_string")),
    "device": Table(
        "device_exposure", "device record", "Device", "device_exposure_id",
        "device_exposure_start_date", "device_exposure_end_date", _clinical("device", quantity="quantity")),
    "visit": Table(
        "visit_occurrence", "visit", "Visit", "visit_occurrence_id", "visit_start_date", "visit_end_date",
        _clinical("visit", discharged_to="discharged_to_concept_id")),
    "visit_detail": Table(
        "visit_detail", "part of a visit", "Visit", "visit_detail_id",
        "visit_detail_start_date", "visit_detail_end_date",
        _clinical("visit_detail", discharged_to="discharged_to_concept_id")),
    "specimen": Table(
        "specimen", "specimen", "Specimen", "specimen_id", "specimen_date", None,
        {"concept": "specimen_concept_id", "type": "specimen_type_concept_id", "quantity": "quantity"}),
    "note": Table(
        "note", "note", None, "note_id", "note_date", None,
        {"concept": "note_class_concept_id", "type": "note_type_concept_id", "visit": "visit_occurrence_id",
         "provider": "provider_id"}),
    "death": Table(
        "death", "death", None, "person_id", "death_date", None,
        {"concept": "cause_concept_id", "source_concept": "cause_source_concept_id",
         "type": "death_type_concept_id"}),
    "condition_era": Table(
        "condition_era", "condition era", "Condition", "condition_era_id",
        "condition_era_start_date", "condition_era_end_date",
        {"concept": "condition_concept_id", "records": "condition_occurrence_count"}),
    "drug_era": Table(
        "drug_era", "drug era", "Drug", "drug_era_id", "drug_era_start_date", "drug_era_end_date",
        {"concept": "drug_concept_id", "records": "drug_exposure_count"}),
    "dose_era": Table(
        "dose_era", "dose era", "Drug", "dose_era_id", "dose_era_start_date", "dose_era_end_date",
        {"concept": "drug_concept_id", "value": "dose_value", "unit_concept": "unit_concept_id"}),
    "observation_period": Table(
        "observation_period", "observation period", None, "observation_period_id",
        "observation_period_start_date", "observation_period_end_date", {"type": "period_type_concept_id"}),
    "payer_plan_period": Table(
        "payer_plan_period", "insurance period", None, "payer_plan_period_id",
        "payer_plan_period_start_date", "payer_plan_period_end_date", {"concept": "payer_concept_id"}),
}
# fmt: on

STUDIED = ("person", "provider", *(table.cdm_name for table in TABLES.values()))  # the CDM tables that a study can read

# Each group is its top concept and the narrower ones that sites record in its place.
DEMOGRAPHICS: dict[str, dict[str, tuple[int, ...]]] = {
    "sex": {"female": (8532,), "male": (8507,)},
    "race": {
        "white": (8527, *range(38003614, 38003617)),
        "black": (8516, *range(38003598, 38003610)),
        "asian": (8515, *range(38003574, 38003598)),
        "american_indian": (8657, 38003572, 38003573),
        "pacific_islander": (8557, *range(38003610, 38003614)),
    },
    "ethnicity": {"hispanic": (38003563,), "not_hispanic": (38003564,)},
}

FIRST_LOCAL_CONCEPT = 2_000_000_000  # a site's own concepts start here, and their names may be free text

# The tables among which a concept moves when a vocabulary release changes its domain.
HOMES = {
    str(TABLES[table].domain): table
    for table in ("condition", "drug", "procedure", "measurement", "observation", "device")
}

# The relationships between concepts that studies follow.
MAPS_TO, MAPS_TO_VALUE = "Maps to", "Maps to value"
REPLACED_BY = ("Concept replaced by", "Concept same_as to")

# The answers No, Negative, Absent and Not detected, each in SNOMED and in LOINC; Never smoked, in both; and
# Never used tobacco.
DENIALS = (4188540, 45878245, 9189, 45878583, 4132135, 45884086, 9190, 45880296, 4144272, 45879404, 45765920)
# Questions about tobacco whose answer, such as "Former smoker", is itself a finding about the person.
STATUS_QUESTIONS = frozenset({43054909, 3012697, 4275495, 4005823, 903652, 903654})
