"""A site's settings, kept in a file that its staff can read and edit."""

import re
import tomllib
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from specs.errors import InvalidInput

CONFIG_FILE = "site.toml"


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Policy(_Settings):
    """What may leave the site."""

    public_data: bool = False
    min_cell: int = Field(default=11, ge=2, le=1000)
    round_to: int = Field(default=5, ge=1, le=1000)
    share_models: bool = False


class SiteConfig(_Settings):
    version: Literal[1] = 1
    name: str
    source: str
    vocabulary: str | None = None
    policy: Policy = Policy()

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        if name.lower() == "pooled":
            raise ValueError("'pooled' is reserved for the answer of all sites together")
        if not re.fullmatch(r"\w([\w .'-]{0,62}[\w.])?", name):
            raise ValueError("use up to 64 letters, digits, spaces and . _ - ', starting with a letter")
        return name


_COMMENTS = {
    "version": "The format of this file.",
    "name": "How the site introduces itself to researchers.",
    "source": "Where the data was imported from. Studies read only the copy in store.duckdb.",
    "vocabulary": "The Athena download that took the place of the source's vocabulary.",
    "public_data": "true releases exact counts. Only for synthetic or open data.",
    "min_cell": "Counts of fewer persons than this are hidden.",
    "round_to": "Other counts leave as intervals of this width.",
    "share_models": "true lets model fits leave, which give exact event counts away.",
}


def save_config(folder: Path, config: SiteConfig) -> None:
    def commented(values: dict[str, object]) -> list[str]:
        return [f"# {_COMMENTS[key]}\n{tomli_w.dumps({key: value})}" for key, value in values.items()]

    blocks = commented(config.model_dump(exclude={"policy"}, exclude_none=True))
    blocks += ["[policy]", *commented(config.policy.model_dump())]
    (folder / CONFIG_FILE).write_text("\n".join(blocks), encoding="utf-8")


def load_config(folder: Path) -> SiteConfig:
    path = folder / CONFIG_FILE
    if not path.is_file():
        raise InvalidInput(
            f"{folder} is not a site: it has no {CONFIG_FILE}.",
            "Make one with: site-agent init DIR --name NAME --cdm SOURCE",
        )
    try:
        return SiteConfig.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InvalidInput(
            f"{path} cannot be read: {error}.", "It must be a readable TOML file, saved as UTF-8."
        ) from None
    except ValidationError as error:
        raise InvalidInput(
            f"{path}: {describe(error)}.", f"Correct that setting. The settings are: {', '.join(_COMMENTS)}."
        ) from None


def describe(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}" for fault in error.errors()
    )
