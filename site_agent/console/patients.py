"""Who a patient is, and finding patients."""

import datetime
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sqlglot import exp

from site_agent.compile.anchors import age_on
from site_agent.compile.concepts import expand
from site_agent.compile.vocabulary import names_of
from site_agent.console.calls import PAGE, SearchPatients
from site_agent.console.replies import Row, page
from site_agent.console.tables import present
from site_agent.study import Site
from site_agent.warehouse.search import search_concepts
from site_agent.warehouse.sql import Sql, all_of, among, column, sql
from specs.errors import Rejected
from specs.language.model import ConceptSet
from specs.language.omop import DEMOGRAPHICS

# TRANSLATE is the one way to drop accents that every warehouse has.
_ACCENTED, _BARE = "àáâãäåçèéêëìíîïñòóôõöøùúûüýÿ’", "aaaaaaceeeeiiiinoooooouuuuyy'"
_text = exp.Literal.string
_SEXES = {one: sex for sex, ids in DEMOGRAPHICS["sex"].items() for one in ids}


def fetched(site: Site, template: str, **parts: Any) -> list[Row]:
    return site.warehouse.fetch(sql(template, **parts)).to_pylist()


def concept_names(site: Site, ids: Iterable[int | None]) -> dict[int, str]:
    """Names concepts, also the site's own, which staff may see."""
    return names_of(site.store, filter(None, ids))


def label(names: dict[int, str], concept: int | None, source: str | None = None) -> str | None:
    """A concept's name, or else its id and the source's code: a site may lack it, or the whole vocabulary."""
    source = (source or "").strip() or None
    if not concept:
        return source
    if concept in names:
        return names[concept]
    return f"concept {concept}" + (f" ({source})" if source else "")


def identities(site: Site, ids: Collection[int]) -> dict[int, Row]:
    """The ids and the name of each of these patients who exists."""
    test, names = among(column("person_id"), ids), dict[int, str]()
    if "person_name" in present(site):
        template = "SELECT person_id, given_name, family_name FROM person_name WHERE :test ORDER BY 3 DESC, 2 DESC"
        for row in fetched(site, template, test=test):
            names[row["person_id"]] = " ".join(filter(None, (row["given_name"], row["family_name"])))
    template = "SELECT person_id, MIN(person_source_value) AS source_id FROM person WHERE :test GROUP BY person_id"
    return {
        (number := row["person_id"]): {
            "patient_id": str(number),
            "source_id": row["source_id"],
            "name": names.get(number) or None,
        }
        for row in fetched(site, template, test=test)
    }


def patient(site: Site, person_id: int) -> Row:
    if found := identities(site, [person_id]).get(person_id):
        return found
    raise Rejected(
        "patient_not_found",
        f"No patient has the id {person_id}.",
        "Take a patient_id from search_patients, which also finds the hospital's own source_id.",
    )


def search_patients(site: Site, call: SearchPatients) -> Row:
    if call.min_age is not None and call.max_age is not None and call.min_age > call.max_age:
        raise Rejected("invalid_arguments", "min_age is above max_age.", "Swap them.")
    concepts = _condition(site, call.condition) if call.condition else None
    test = all_of(_filters(site, call, concepts))
    template = """SELECT person_id, sex, death_date, :age AS age, COUNT(*) OVER () AS total FROM people
                  WHERE :test ORDER BY person_id LIMIT :n OFFSET :skip"""
    found = fetched(site, template, age=age(), test=test, n=PAGE, skip=call.offset)
    counted = found or (call.offset and fetched(site, "SELECT COUNT(*) AS total FROM people WHERE :test", test=test))
    who = identities(site, [row["person_id"] for row in found])
    shown = [who[row["person_id"]] | demographics(row) for row in found]
    none = "No patient meets every filter. Try fewer, or part of a name; a source_id must be whole."
    reply = page("patients", shown, counted[0]["total"] if counted else 0, call.offset, none)
    if call.min_age is not None or call.max_age is not None:
        ageless = fetched(site, "SELECT COUNT(*) AS n FROM people WHERE :age IS NULL", age=age())[0]["n"]
        if ageless:
            reply["warning"] = f"Patients whom no age matches, as their birth is unknown or after today: {ageless:,}."
    read_as = [{"concept_id": one.id, "name": one.name} for one in concepts.include] if concepts else None
    return reply | ({"condition": read_as} if read_as else {})


def demographics(row: Row) -> Row:
    return {"sex": _SEXES.get(row["sex"]), "age": row["age"], "death_date": row["death_date"]}


def age() -> Sql:
    day = sql("CASE WHEN death_date < :today THEN death_date ELSE :today END", today=datetime.date.today())
    return age_on(day, column("birth_date"))


def _filters(site: Site, call: SearchPatients, concepts: ConceptSet | None) -> Iterator[Sql]:
    def having(table: str, test: Sql) -> Sql:
        return sql("person_id IN (SELECT person_id FROM :table WHERE :test)", table=exp.to_identifier(table), test=test)

    if call.source_id:
        if not fetched(site, "SELECT 1 AS one FROM person WHERE person_source_value <> '' LIMIT 1"):
            raise _lacking("source ids", "If it is a person_id, give it to get_patient.")
        yield having("person", sql("LOWER(TRIM(person_source_value)) = LOWER(:x)", x=_text(call.source_id)))
    if call.name:
        if "person_name" not in present(site):
            raise _lacking("names", "Search by source_id, age, sex or condition.")
        yield having("person_name", all_of(map(_named, call.name.replace(",", " ").split() or [","])))
    if call.sex:
        yield among(column("sex"), DEMOGRAPHICS["sex"][call.sex])
    if call.min_age is not None:
        yield sql(":age >= :n", age=age(), n=call.min_age)
    if call.max_age is not None:
        yield sql(":age <= :n", age=age(), n=call.max_age)
    if concepts:
        tables = [name for name in ("condition_occurrence", "condition_era") if site.store.catalog.rows[name]]
        if not tables:
            raise _lacking("conditions", "Search without one.")
        yield having(tables[0], among(column("condition_concept_id"), expand(site.store, {"": concepts})[""].ids))


def _named(word: str) -> Sql:
    """A test for a word that is part of the given name or of the family name."""
    letters = {"accented": _text(_ACCENTED), "bare": _text(_BARE)}
    texts = {"word": _text(word), "given": column("given_name"), "family": column("family_name")}
    bare = {key: sql("TRANSLATE(LOWER(:text), :accented, :bare)", text=text, **letters) for key, text in texts.items()}
    return sql("STRPOS(:given, :word) > 0 OR STRPOS(:family, :word) > 0", **bare)


def _condition(site: Site, text: str) -> ConceptSet:
    """The condition with exactly this name or id. A near name is offered in the error, and never taken."""
    is_id = text.isascii() and text.isdecimal() and len(text) < 19
    if not site.store.catalog.rows["concept"]:
        if not is_id or not int(text):
            raise _lacking("vocabulary", "Give the condition's concept id. It is matched without descendants.")
        return ConceptSet.model_validate({"include": [{"id": int(text), "name": "this id alone: no vocabulary"}]})
    near = search_concepts(site.store, text, ["Condition"], 20)
    exact = {one.id: one.name for one in near if one.match != "near" and one.standard}
    if is_id:
        template = "SELECT concept_name FROM concept WHERE concept_id = :id AND domain_id = 'Condition' AND :standard"
        named = site.store.fetch(sql(template, id=int(text), standard=sql("standard_concept IN ('S', 'C')")))
        exact = {int(text): row["concept_name"] for row in named.to_pylist()}
    if not exact:
        nearest = "; ".join(f"{one.name} ({one.id})" for one in [one for one in near if one.standard][:8])
        raise Rejected(
            "unknown_condition",
            f"'{text}' is not the name or id of a standard condition in the site's vocabulary.",
            f"The nearest: {nearest}." if nearest else "Try another name for it, or a SNOMED concept's id.",
        )
    return ConceptSet.model_validate({"include": [{"id": number, "name": name} for number, name in exact.items()]})


def _lacking(what: str, suggestion: str) -> Rejected:
    return Rejected("not_in_data", f"This site's data have no {what}.", suggestion)
