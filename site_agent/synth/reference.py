"""The tables that do not grow with the number of persons: vocabulary, providers and CDM source."""

from collections.abc import Iterator

from site_agent.synth.catalogue import CONCEPTS, ID, lineage
from site_agent.synth.events import day_of
from site_agent.synth.hospitals import VERSION, Hospital
from site_agent.synth.output import Columns
from site_agent.synth.people import LAST_DAY

GENERALIST, SPECIALIST, ONCOLOGIST = 1, 2, 3
SPECIALTIES = {GENERALIST: "General practice", SPECIALIST: "Physician", ONCOLOGIST: "Radiation oncology"}

_RELEASE = f"fed demo {VERSION}"
_ALWAYS_VALID = {"valid_start_date": day_of(1970, 1, 1), "valid_end_date": day_of(2099, 12, 31)}


def reference_tables(hospital: Hospital, seed: int) -> Iterator[tuple[str, Columns]]:
    yield "concept", _concepts()
    yield "concept_ancestor", _ancestors()
    yield "concept_relationship", _mappings()
    yield "concept_synonym", _synonyms()
    yield "vocabulary", _vocabularies()
    yield (
        "provider",
        {
            "provider_id": list(SPECIALTIES),
            "specialty_concept_id": [ID[name] for name in SPECIALTIES.values()],
        },
    )
    yield "cdm_source", _source(hospital, seed)


def _concepts() -> Columns:
    concepts = CONCEPTS.values()
    return {
        "concept_id": [c.id for c in concepts],
        "concept_name": [c.name for c in concepts],
        "domain_id": [c.kind.domain for c in concepts],
        "vocabulary_id": [c.kind.vocabulary for c in concepts],
        "concept_class_id": [c.kind.concept_class for c in concepts],
        "standard_concept": [c.kind.standard for c in concepts],
        "concept_code": [c.code for c in concepts],
        **_ALWAYS_VALID,
    }


def _ancestors() -> Columns:
    standard = [c.id for c in CONCEPTS.values() if c.kind.standard]
    rows = [(ancestor, c, levels) for c in standard for levels, ancestor in enumerate(lineage(c))]
    ancestors, descendants, levels = map(list, zip(*rows, strict=True))
    return {
        "ancestor_concept_id": ancestors,
        "descendant_concept_id": descendants,
        "min_levels_of_separation": levels,
        "max_levels_of_separation": levels,
    }


def _mappings() -> Columns:
    targets = {c.id: c.id for c in CONCEPTS.values() if c.kind.standard == "S"}
    targets |= {c.id: c.parent for c in CONCEPTS.values() if c.parent and not c.kind.standard}
    return {
        "concept_id_1": list(targets),
        "concept_id_2": list(targets.values()),
        "relationship_id": "Maps to",
        **_ALWAYS_VALID,
    }


def _synonyms() -> Columns:
    return {
        "concept_id": [c.id for c in CONCEPTS.values() for _ in c.synonyms],
        "concept_synonym_name": [name for c in CONCEPTS.values() for name in c.synonyms],
        "language_concept_id": 0,
    }


def _vocabularies() -> Columns:
    names = sorted({c.kind.vocabulary for c in CONCEPTS.values()})
    return {
        "vocabulary_id": names,
        "vocabulary_name": names,
        "vocabulary_version": _RELEASE,
        "vocabulary_concept_id": 0,
    }


def _source(hospital: Hospital, seed: int) -> Columns:
    return {
        "cdm_source_name": [f"Synthetic hospital {hospital.name}"],
        "cdm_source_abbreviation": hospital.name,
        "cdm_holder": "fed",
        "source_description": f"Invented patients: site-agent synth, version {VERSION}, seed {seed}.",
        "source_release_date": LAST_DAY,
        "cdm_release_date": LAST_DAY,
        "cdm_version": "5.4",
        "cdm_version_concept_id": ID["CDM 5.4"],
        "vocabulary_version": _RELEASE,
    }
