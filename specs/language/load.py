"""Reads a spec from YAML, JSON or plain data, and checks it."""

from collections.abc import Callable
from pathlib import Path

import yaml
from pydantic import ValidationError

from specs.errors import Fault
from specs.language.coherence import check_analyses
from specs.language.explanation import explained
from specs.language.model import Study
from specs.language.references import check_references
from specs.language.shorthand import declare_implied
from specs.language.structure import cohort_analysis
from specs.support.documents import check_version, document
from specs.support.files import read_text
from specs.support.limits import check_shape
from specs.support.yaml_text import write_yaml

Declare = Callable[[Study], Study]  # adds definitions that the library lacks

_REFERENCE = "docs/spec.md lists every key, and `fed schema` prints the JSON Schema."


def load(path: Path) -> Study:
    return loads(read_text(path), str(path))


def loads(text: str, source: str = "the spec", declare: Declare | None = None) -> Study:
    with document(text, source) as (data, tree):
        return parse(data, source, tree, declare)


def parse(
    data: object, source: str = "the spec", tree: yaml.Node | None = None, declare: Declare | None = None
) -> Study:
    """A checked study, in which every name that it takes from the library is declared."""
    try:
        if not isinstance(data, dict):
            raise Fault((), "it holds no spec", "A spec has the keys version, cohort and analyses.")
        check_shape(data)
        check_version(data)
        study = Study.model_validate(data)
        study = declare_implied(declare(study) if declare else study)
        if own := cohort_analysis(study):
            study = own.with_implied(study)
        check_references(study)
        check_analyses(study)
    except (ValidationError, Fault) as error:
        raise explained(error, data, source, tree, _REFERENCE) from None
    return study


def dumps(study: Study) -> str:
    return write_yaml(study.as_data())
