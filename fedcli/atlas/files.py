"""Tells apart the files that ATLAS exports: a cohort or a concept set, bare or wrapped."""

import json
import re
from pathlib import Path
from typing import Any

from fedcli.atlas.cohort import translate
from fedcli.atlas.concept_set import concept_set_study, from_table
from fedcli.atlas.concepts import refuse_rounded_ids
from fedcli.atlas.reader import Data, JsonPart, one_line
from specs.errors import InvalidInput
from specs.language.model import Study
from specs.support.files import read_bytes, text_of
from specs.support.workbooks import is_workbook

_EXPORT = "In ATLAS, open the definition's Export tab and save its JSON."
_JSON = re.compile(r"\s*[{[]")


def import_file(path: Path) -> Study:
    saved, source, title = read_bytes(path), str(path), one_line(path.stem)
    if is_workbook(saved) or not _JSON.match(text := text_of(saved, source)):
        return from_table(saved, title, source)
    data, name = _json(text, source), ""
    if isinstance(inner := _unboxed(data), str):  # R wrote as JSON what already was
        data = _json(inner, source)
    if isinstance(data, dict) and "expression" in data and not {"PrimaryCriteria", "items"} & set(data):
        name, data = JsonPart(data, source).text("name"), data["expression"]  # the rest says who saved it, and when
        data = _json(data, f"{source}, in its expression") if isinstance(data, str) else data
    root = JsonPart({"items": data} if isinstance(data, list) else data, source)
    if "items" not in root.data:
        return translate(root.data, name or root.text("Title") or title, source)
    study = concept_set_study(root.parts("items"), name or title, source)
    root.finish()
    return study


def _json(text: str, source: str) -> Any:
    objects: list[Data] = []

    def kept(pairs: list[tuple[str, Any]]) -> Data:
        found: Data = {}
        for key, written in pairs:
            if found.setdefault(key, value := _unboxed(written)) != value:
                raise ValueError(f"{key[:60]!r} comes twice in one object")
        objects.append(found)
        return found

    try:
        data = json.loads(text, object_pairs_hook=kept, parse_float=_number, strict=False)  # R leaves tabs raw
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{source}, line {error.lineno}: this is not JSON ({error.msg}).", _EXPORT) from None
    except ValueError as error:
        raise InvalidInput(f"{source}: {error}.", _EXPORT) from None
    except RecursionError:
        raise InvalidInput(f"{source} is nested too deeply.", _EXPORT) from None
    refuse_rounded_ids(objects, source)
    return data


def _number(written: str) -> float | str:
    """Reads a JSON number. One with an exponent stays text, which shows how many digits it kept."""
    return written if "e" in written.lower() else float(written)


def _unboxed(value: Any) -> Any:
    """R writes 365 as [365], and a missing value as "NA". Nothing in ATLAS's JSON is a list of plain values."""
    if isinstance(value, list) and len(value) == 1 and not isinstance(value[0], list | dict):
        [value] = value
    return None if value == "NA" else value
