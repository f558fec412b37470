"""Code lists and cohorts that a researcher keeps by name. Each is one YAML file, which can be passed on as it is."""

import datetime
import difflib
import os
import re
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from fedcli.coder.names import library_keys
from specs.errors import Fault, InvalidInput
from specs.language.explanation import explained
from specs.language.load import parse
from specs.language.model import EVERYONE, ConceptSet, EventSet, Node, Study, Variable
from specs.language.model.base import Name, Several, Text
from specs.language.model.events import TableName
from specs.support.documents import check_version, document
from specs.support.files import make_folder, read_text, write_whole
from specs.support.home import fed_home
from specs.support.limits import check_shape
from specs.support.spelling import name_key
from specs.support.terminal import plain
from specs.support.yaml_text import write_yaml

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LONGEST_NAME = 60
_LONGEST_NOTE = 2000


class SavedProvenance(Node):
    source: Text
    saved: Text  # ISO 8601, in UTC
    fed_version: Text | None = None
    vocabularies: dict[Name, Text] = Field(default_factory=dict)  # the release at each site that was asked
    note: Text | None = None

    @classmethod
    def of(cls, source: str, note: str | None = None, vocabularies: dict[str, str] | None = None) -> Self:
        if note and len(note) > _LONGEST_NOTE:
            raise InvalidInput(f"A note takes at most {_LONGEST_NOTE:,} characters.", "Shorten it.")
        releases = {site: plain(release)[:200] for site, release in (vocabularies or {}).items()}
        return cls(
            source=plain(source)[:_LONGEST_NOTE],
            saved=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            fed_version=version("fed"),
            vocabularies=releases,
            note=note and plain(note),
        )


class Saved(Node):
    """A code list has `tables` and `codes`. A cohort has `cohort`, and what that names."""

    version: Literal[1]
    name: str
    provenance: SavedProvenance
    tables: Annotated[Several[TableName], Field(max_length=10)] = ()
    codes: ConceptSet | None = None
    concepts: dict[Name, ConceptSet] = Field(default_factory=dict)
    events: dict[Name, EventSet] = Field(default_factory=dict)
    variables: dict[Name, Variable] = Field(default_factory=dict)
    cohort: EventSet | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        of_cohort = self.cohort or self.concepts or self.events or self.variables
        if not ((self.codes and self.tables and not of_cohort) or (self.cohort and not (self.codes or self.tables))):
            raise ValueError("needs either `tables` and `codes`, or `cohort`")
        return self

    @property
    def kind(self) -> str:
        return "cohort" if self.cohort else "code list"

    @property
    def described(self) -> str:
        return f"your {self.kind} {self.name}, saved on {self.provenance.saved[:10]} from {self.provenance.source}"

    def as_study(self, source: str) -> Study:
        """A study that counts its persons. Building it checks the list or cohort as any spec is checked."""
        parts = {"concepts", "events", "variables", "cohort"}
        data = self.model_dump(mode="json", exclude_defaults=True, include=parts)
        if self.codes:
            data = {
                "concepts": {self.name: self.codes.as_data()},
                "events": {self.name: {"table": list(self.tables), "concepts": self.name}},
                "cohort": {"entry": self.name},
            }
        return parse({"version": 1, **data, "analyses": [{"kind": "count"}]}, source)

    def as_text(self) -> str:
        data = self.as_data()
        return write_yaml({key: data[key] for key in type(self).model_fields if key in data})


def folder() -> Path:
    chosen = os.environ.get("FED_SAVED")
    return Path(chosen).expanduser() if chosen else fed_home() / "saved"


def saved_names() -> list[str]:
    return sorted(path.stem for path in folder().glob("*.yaml") if _is_name(path.stem))


def saved_as(text: str) -> Saved | None:
    """What is saved under this name, which may have spaces or underscores, in any case."""
    name = _as_name(text)
    return read_saved(folder() / f"{name}.yaml", name) if name in saved_names() else None


def every_saved() -> tuple[list[Saved], list[InvalidInput]]:
    """What can be read, and what is wrong with the rest."""
    found, faults = [], []
    for name in saved_names():
        try:
            found.append(read_saved(folder() / f"{name}.yaml", name))
        except InvalidInput as fault:
            faults.append(fault)
    return found, faults


def path_of(text: str) -> Path:
    if (name := _as_name(text)) not in saved_names():
        near = difflib.get_close_matches(name, saved_names(), 3)
        mend = f"The nearest are: {', '.join(near)}." if near else "`fed saved` lists what there is."
        raise InvalidInput(f"Nothing is saved as '{text[:80]}'.", mend)
    return folder() / f"{name}.yaml"


def read_saved(path: Path, name: str | None = None) -> Saved:
    """Reads and checks a file, and writes out its library names. `name` takes the place of the one in the file."""
    mend = "docs/codes.md shows the format."
    with document(read_text(path), str(path)) as (data, tree):
        try:
            if not isinstance(data, dict) or "provenance" not in data:
                spec = "Save a spec's cohort with: fed saved cohort NAME SPEC"
                raise Fault((), "it holds no saved code list or cohort", f"{mend} {spec}")
            check_shape(data)
            check_version(data)
            saved = Saved.model_validate(data | ({"name": name} if name else {}))
        except (ValidationError, Fault) as error:
            raise explained(error, data, str(path), tree, mend) from None
    study = saved.as_study(str(path))
    if saved.codes:
        return saved.replace(codes=study.concepts[saved.name])
    return saved.replace(concepts=study.concepts, events=study.events, variables=study.variables)


def free_name(text: str, replace: bool = False) -> str:
    name = _as_name(text)
    if not _is_name(name):
        raise InvalidInput(
            f"'{text[:80]}' cannot be a name.",
            f"Use at most {_LONGEST_NAME} letters, digits and underscores, and start with a letter: my_stroke.",
        )
    if name in ("death", EVERYONE) or name_key(name.replace("_", " ")) in library_keys():
        raise InvalidInput(f"The library already has the name '{name}'.", f"Choose another, such as my_{name}.")
    if name in saved_names() and not replace:
        raise InvalidInput(f"Something is already saved as '{name}'.", "Choose another name, or add --replace.")
    return name


def keep(saved: Saved, replace: bool = False) -> Path:
    saved = saved.replace(name=free_name(saved.name, replace))
    saved.as_study(saved.name)
    make_folder(folder())
    write_whole(path := folder() / f"{saved.name}.yaml", saved.as_text(), mode=0o666)
    return path


def _as_name(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


def _is_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(_NAME.fullmatch(name))
