"""What a search of PubMed found, and the files that keep it."""

import datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from specs.support.files import make_folder, write_whole
from specs.support.home import fed_home

# NCBI asks that software which uses its E-utilities makes this evident.
NOTICE = "NCBI's disclaimer and copyright notice applies: https://www.ncbi.nlm.nih.gov/About/disclaimer.html"


class Paper(BaseModel, frozen=True):
    pmid: str
    title: str | None
    authors: list[str]
    journal: str | None
    year: int | None
    doi: str | None
    types: list[str]

    @property
    def url(self) -> str:
        return f"https://pubmed.ncbi.nlm.nih.gov/{self.pmid}/"

    @property
    def retracted(self) -> bool:
        return "Retracted Publication" in self.types


class PaperSearch(BaseModel, frozen=True):
    version: Literal[1] = 1
    query: str
    fetched: AwareDatetime
    total: int
    translation: str  # the query as PubMed understood it
    ignored: list[str]
    papers: list[Paper]

    @property
    def age(self) -> datetime.timedelta:
        return datetime.datetime.now(datetime.UTC) - self.fetched


def literature_folder() -> Path:
    return fed_home() / "literature"


def kept(name: str) -> PaperSearch | None:
    """A stored search, or None if it is missing, damaged or of another version: it can always be made again."""
    try:
        return PaperSearch.model_validate_json((literature_folder() / f"{name}.json").read_bytes())
    except (OSError, ValueError):
        return None


def keep(name: str, found: PaperSearch) -> None:
    make_folder(literature_folder())
    write_whole(literature_folder() / f"{name}.json", found.model_dump_json())


def name_for_run(run_id: str) -> str:
    return f"run-{run_id}"
