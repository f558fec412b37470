"""The console's tools and their arguments. A class's docstring is what the assistant reads."""

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from specs.protocol.tools import Call

PAGE = 50
PREVIEW = 500
LONGEST_SQL = 20_000
SAFE_IN_JSON = 2**53 - 1  # a client that reads numbers as doubles rounds larger ones


def _id(given: object) -> int:
    if isinstance(given, int | float) and abs(given) > SAFE_IN_JSON:
        raise ValueError("a number this large may have been rounded on its way; send the id as a string")
    if not re.fullmatch(r"-?[0-9]{1,19}", text := str(given).strip()) or not -(2**63) <= int(text) < 2**63:
        raise ValueError("an id is a whole number, as another tool gave it. Find a source id with search_patients")
    return int(text)


def _line(text: str) -> str:
    if not (text := " ".join(text.split())) or not text.isprintable():
        raise ValueError("it must be one line of text, and not empty")
    return text


def _prose(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]", text):
        raise ValueError("it must be text, not empty and without control characters")
    return text


def _word(given: object) -> object:
    """ "Progress Note" is progress, and "F" female."""
    if not isinstance(given, str):
        return given
    word = "_".join(given.lower().split()).removesuffix("_note").removesuffix("_summary")
    return {"f": "female", "m": "male"}.get(word, word)


Id = Annotated[int, BeforeValidator(_id, json_schema_input_type=str | int)]
Line = Annotated[str, Field(max_length=200, coerce_numbers_to_str=True), AfterValidator(_line)]
Age = Annotated[int, Field(ge=0, le=150)]
NoteType = Literal["progress", "consultation", "discharge", "procedure", "nursing", "chart_review", "other"]


class Paged(Call):
    offset: int = Field(default=0, ge=0, lt=2**31, description=f"How many to skip. A list stops at {PAGE}.")


class ListTables(Call):
    """The site's OMOP tables, their rows at the last import, and the SQL dialect of query_clinical_records."""

    tool = "list_clinical_tables"


class DescribeTable(Call):
    """A table's columns, its row count, and sample values from its first rows."""

    tool = "describe_table"
    table_name: Line


class Query(Call):
    """Run one read-only SQL query (SELECT, or WITH ... SELECT) on the tables that list_clinical_tables gives.

    It cannot write, read files or reach the network. Time and rows are limited, and `truncated` says if rows were cut.
    A column of whole numbers too large for JSON comes as strings.
    """

    tool = "query_clinical_records"
    sql_query: Annotated[str, Field(max_length=LONGEST_SQL), AfterValidator(_prose)]
    max_rows: int | None = Field(default=None, ge=1, description="By default, and at most, the site's limit.")


class SearchPatients(Paged):
    """Find the patients who meet every given filter. Pass a patient_id from here to the other tools."""

    tool = "search_patients"
    source_id: Line | None = Field(default=None, description="The hospital's own id, such as a record number.")
    name: Line | None = Field(default=None, description="Words or parts of words, where the data have names.")
    min_age: Age | None = Field(default=None, description="In years, inclusive: today, or at death.")
    max_age: Age | None = Field(default=None, description="Inclusive.")
    sex: Annotated[Literal["female", "male"], BeforeValidator(_word)] | None = None
    condition: Line | None = Field(default=None, description="A name or concept id, ever recorded, with descendants.")


class GetPatient(Call):
    """A patient's demographics, observation periods, and number of records in each table."""

    tool = "get_patient"
    patient_id: Id


class ListEncounters(Paged):
    """A patient's visits, newest first, with the diagnoses recorded at each."""

    tool = "list_encounters"
    patient_id: Id


class GetNotes(Paged):
    """A patient's notes, newest first, as previews of 500 characters. With encounter_id or note_id they come whole."""

    tool = "get_notes"
    patient_id: Id
    encounter_id: Id | None = None
    note_id: Line | None = None


class GetMedications(Paged):
    """A patient's current drug records, newest first; with include_ended, all of them."""

    tool = "get_medications"
    patient_id: Id
    include_ended: bool = False
    as_of: datetime.date | None = Field(default=None, description="By default the data's last day, or else today.")


class ListCohort(Paged):
    """This site's members of a study's cohort, with index dates. Give a spec, or the id of a study in the audit log."""

    tool = "list_cohort"
    spec: str | dict[str, Any] | None = Field(default=None, description="A fed study spec: YAML or JSON, not a path.")
    study_id: Line | None = None
    requester: Line | None = Field(default=None, description="Only if several used that study_id.")


class AddNote(Call):
    """Add a note to a patient's chart. It is kept in the site's folder; the hospital's data are never changed.

    It works only if the console was started with --allow-writes. A note cannot be edited or removed here.
    """

    tool = "add_note"
    patient_id: Id
    encounter_id: Id | None = Field(default=None, description="One of this patient's.")
    note_type: Annotated[NoteType, BeforeValidator(_word)]
    text: Annotated[str, Field(max_length=20_000), AfterValidator(_prose)]
    author: Line
