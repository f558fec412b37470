"""ATLAS's criteria types: the table that each reads, and the spec's field for each of its attributes."""

from dataclasses import dataclass

from fedcli.atlas.reader import Data


@dataclass(frozen=True)
class Domain:
    table: str
    attributes: dict[str, str]
    source: str = ""  # the attribute that names a set of source concepts
    codeset: str = "CodesetId"


_PERSON = {"Age": "age", "Gender": "sex"}
_RECORD = {"OccurrenceStartDate": "date", **_PERSON}
_CARE = {**_RECORD, "ProviderSpecialty": "specialty", "VisitType": "visit_type"}
_END = {"OccurrenceEndDate": "end_date"}
_RESULT = {"ValueAsNumber": "value", "ValueAsConcept": "value_concept", "Unit": "unit_concept"}
_AGES = {"AgeAtStart": "age", "AgeAtEnd": "age_at_end"}
_ERA = {"EraStartDate": "date", "EraEndDate": "end_date", "EraLength": "length", "Gender": "sex", **_AGES}
_PERIOD = {"PeriodStartDate": "date", "PeriodEndDate": "end_date", "PeriodLength": "length", **_AGES}

DEMOGRAPHIC = {**_RECORD, **_END, "Race": "race", "Ethnicity": "ethnicity"}

# fmt: off
DOMAINS = {
    "ConditionOccurrence": Domain(
        "condition", {**_CARE, **_END, "ConditionType": "type", "ConditionStatus": "status"},
        "ConditionSourceConcept"),
    # Circe compares a drug's OccurrenceEndDate with its start.
    "DrugExposure": Domain(
        "drug", {**_CARE, "OccurrenceEndDate": "date", "DrugType": "type", "RouteConcept": "route",
                 "Refills": "refills", "Quantity": "quantity", "DaysSupply": "supply"},
        "DrugSourceConcept"),
    "ProcedureOccurrence": Domain(
        "procedure", {**_CARE, "ProcedureType": "type", "Quantity": "quantity"}, "ProcedureSourceConcept"),
    "Measurement": Domain(
        "measurement", {**_RESULT, **_CARE, "MeasurementType": "type", "RangeLow": "range_low",
                        "RangeHigh": "range_high", "RangeLowRatio": "times_low", "RangeHighRatio": "times_high",
                        "Abnormal": "abnormal"},
        "MeasurementSourceConcept"),
    "Observation": Domain(
        "observation", {**_RESULT, **_CARE, "ObservationType": "type"}, "ObservationSourceConcept"),
    "DeviceExposure": Domain(
        "device", {**_CARE, **_END, "DeviceType": "type", "Quantity": "quantity"}, "DeviceSourceConcept"),
    "VisitOccurrence": Domain(
        "visit", {**_RECORD, **_END, "VisitType": "type", "VisitLength": "length", "ProviderSpecialty": "specialty"},
        "VisitSourceConcept"),
    # Circe takes the age at the end of a visit detail.
    "VisitDetail": Domain(
        "visit_detail", {"VisitDetailStartDate": "date", "VisitDetailEndDate": "end_date", "VisitDetailType": "type",
                         "VisitDetailLength": "length", "Age": "age_at_end", "Gender": "sex",
                         "ProviderSpecialty": "specialty"},
        "VisitDetailSourceConcept"),
    "Specimen": Domain("specimen", {**_RECORD, "SpecimenType": "type", "Quantity": "quantity"}),
    "Death": Domain("death", {**_RECORD, "DeathType": "type"}, "DeathSourceConcept"),
    "ConditionEra": Domain("condition_era", {**_ERA, "OccurrenceCount": "records"}),
    "DrugEra": Domain("drug_era", {**_ERA, "OccurrenceCount": "records"}),
    "DoseEra": Domain("dose_era", {**_ERA, "DoseValue": "value", "Unit": "unit_concept"}),
    "ObservationPeriod": Domain("observation_period", {**_PERIOD, "PeriodType": "type"}, codeset=""),
    "PayerPlanPeriod": Domain("payer_plan_period", {**_PERIOD, "Gender": "sex", "PayerConcept": "concept"}, codeset=""),
}
# fmt: on

# An abnormal measurement lies outside its own normal range, or is coded as abnormal.
VARIABLES = {
    "result": {"field": "value", "raw": True},
    "lower_limit": {"field": "range_low"},
    "upper_limit": {"field": "range_high"},
    "result_minus_lower_limit": {"subtract": ["result", "lower_limit"]},
    "result_minus_upper_limit": {"subtract": ["result", "upper_limit"]},
}
ABNORMAL: Data = {
    "any": [
        {"name": "Abnormal", "value_concept": [4155142, 4155143]},
        {"variable": "result_minus_lower_limit", "lt": 0},
        {"variable": "result_minus_upper_limit", "gt": 0},
    ]
}
