"""The tables that do not grow with the number of persons: vocabulary, providers and CDM source."""

from site_agent.synth.catalogue import CONCEPTS, ID, lineage
from site_agent.synth.events import day_of
from site_agent.synth.hospitals import VERSION, Hospital
from site_agent.synth.output import Columns
from site_agent.synth.people import LAST_DAY

GENERALIST, SPECIALIST, ONCOLOGIST = 1, 2, 3
SPECIALTIES = {GENERALIST: "General practice", SPECIALIST: "Physician", ONCOLOGIST: "Radiation oncology"}

_RELEASE = f"fed demo {VERSION}"
_ALWAYS_VALID = {"valid_start_date": day_of(1970, 1, 1), "valid_end_date": day_of(2099, 12, 31)}


def reference_tables(hospital: Hospital, seed: int) -> dict[str, Columns]:
    concepts = CONCEPTS.values()
    lineages = [(one, c.id, levels) for c in concepts if c.kind.standard for levels, one in enumerate(lineage(c.id))]
    ancestors, descendants, levels = map(list, zip(*lineages, strict=True))
    targets = {c.id: c.id for c in concepts if c.kind.standard == "S"}
    targets |= {c.id: c.parent for c in concepts if c.parent and not c.kind.standard}
    vocabularies = sorted({c.kind.vocabulary for c in concepts})
    return {
        "concept": {
            "concept_id": [c.id for c in concepts],
            "concept_name": [c.name for c in concepts],
            "domain_id": [c.kind.domain for c in concepts],
            "vocabulary_id": [c.kind.vocabulary for c in concepts],
            "concept_class_id": [c.kind.concept_class for c in concepts],
            "standard_concept": [c.kind.standard for c in concepts],
            "concept_code": [c.code for c in concepts],
            **_ALWAYS_VALID,
        },
        "concept_ancestor": {
            "ancestor_concept_id": ancestors,
            "descendant_concept_id": descendants,
            "min_levels_of_separation": levels,
            "max_levels_of_separation": levels,
        },
        "concept_relationship": {
            "concept_id_1": list(targets),
            "concept_id_2": list(targets.values()),
            "relationship_id": "Maps to",
            **_ALWAYS_VALID,
        },
        "concept_synonym": {
            "concept_id": [c.id for c in concepts for _ in c.synonyms],
            "concept_synonym_name": [name for c in concepts for name in c.synonyms],
            "language_concept_id": 0,
        },
        "vocabulary": {
            "vocabulary_id": vocabularies,
            "vocabulary_name": vocabularies,
            "vocabulary_version": _RELEASE,
            "vocabulary_concept_id": 0,
        },
        "provider": {
            "provider_id": list(SPECIALTIES),
            "specialty_concept_id": [ID[one] for one in SPECIALTIES.values()],
        },
        "cdm_source": {
            "cdm_source_name": [f"Synthetic hospital {hospital.name}"],
            "cdm_source_abbreviation": hospital.name,
            "cdm_holder": "fed",
            "source_description": f"Invented patients: site-agent synth, version {VERSION}, seed {seed}.",
            "source_release_date": LAST_DAY,
            "cdm_release_date": LAST_DAY,
            "cdm_version": "5.4",
            "cdm_version_concept_id": ID["CDM 5.4"],
            "vocabulary_version": _RELEASE,
        },
    }
