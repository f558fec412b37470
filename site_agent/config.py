"""A site's settings, kept in a file that its staff can read and edit."""

import math
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from specs.errors import InvalidInput
from specs.language.omop import TABLES
from specs.support.channels import Channels
from specs.support.files import read_text
from specs.support.limits import MAX_CELLS
from specs.support.registry import kinds_in

CONFIG_FILE = "site.toml"


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Policy(_Settings):
    """What may leave the site."""

    public_data: bool = False
    min_cell: int = Field(default=11, ge=2, le=1000)
    round_to: int = Field(default=5, ge=1, le=1000)
    share_models: bool = False
    console: bool = False
    synthetic: bool = False
    seed: int | None = None

    @model_validator(mode="after")
    def _seed_needs_made_up_data(self) -> Self:
        if self.seed is not None and not self.synthetic:
            raise ValueError("a seed makes the noise predictable, so only a site with `synthetic = true` may have one")
        return self

    @property
    def fewest(self) -> int:
        """The fewest persons that a fact without noise may rest on."""
        return 1 if self.public_data else self.min_cell


def _table(name: str) -> str:
    names = {one.cdm_name: key for key, one in TABLES.items()} | {key: key for key in (*TABLES, "provider")}
    if name not in names:
        raise ValueError(f"'{name}' is no table: choose from {', '.join(TABLES)}, provider")
    return names[name]


def _all_or_list(given: object) -> object:
    if isinstance(given, str) and given != "all":
        raise ValueError('write "all", or a list in square brackets')
    return None if given == "all" else given


def _kind(name: str) -> str:
    if name not in (kinds := kinds_in("specs.analyses")):
        raise ValueError(f"'{name}' is no kind of analysis: choose from {', '.join(kinds)}")
    return name


_T = TypeVar("_T")
_AllOr = Annotated[
    list[_T] | None,
    BeforeValidator(_all_or_list),
    PlainSerializer(lambda listed: "all" if listed is None else listed),
]


_Allowance = Annotated[
    float,
    Field(ge=0),
    BeforeValidator(lambda given: math.inf if given == "unlimited" else given),
    PlainSerializer(lambda amount: "unlimited" if math.isinf(amount) else amount),
]


class Access(_Settings):
    """What a requester may ask."""

    trusted: bool = False
    allowance: _Allowance = 1.0
    analyses: _AllOr[Annotated[str, AfterValidator(_kind)]] = None
    tables: _AllOr[Annotated[str, AfterValidator(_table)]] = None
    excluded_concepts: list[Annotated[int, Field(ge=1, lt=2**63)]] = []
    daily_quota: int = Field(default=1000, ge=0)
    review: Literal["none", "before_run", "before_run_and_release"] = "none"


class Limits(_Settings):
    """What studies may cost."""

    seconds: float = Field(default=1800, gt=0, allow_inf_nan=False)
    memory_gb: float = Field(default=4, ge=0.1, le=100_000)
    spill_gb: float = Field(default=20, ge=0, le=100_000)
    cells: int = Field(default=MAX_CELLS, ge=1, le=MAX_CELLS)
    request_kb: int = Field(default=4160, ge=4, le=4160)  # the largest spec, and the call around it
    queue: int = Field(default=500, ge=1)
    queue_per_requester: int = Field(default=100, ge=1)
    keep_days: float = Field(default=14, gt=0, allow_inf_nan=False)
    console_seconds: float = Field(default=30, gt=0, le=86_400)
    console_rows: int = Field(default=1000, ge=1, le=100_000)


class _SiteChannels(Channels):
    def called(self, setting: str) -> str:
        return f"notices.{setting}"


def _in_environment(place: str) -> str:
    if not re.fullmatch(r"env:\w+", place):
        raise ValueError('it is a secret, so write "env:NAME", and set that variable for the agent')
    return place


class Notices(_Settings):
    """Where the steward is told that a study waits."""

    webhook: Annotated[str, AfterValidator(_in_environment)] | None = None
    emails: list[str] = []
    smtp: str | None = None
    smtp_password: Annotated[str, AfterValidator(_in_environment)] | None = None
    sender: str | None = None
    minutes: float = Field(default=15, ge=0, le=10_080)

    @property
    def channels(self) -> Channels:
        return _SiteChannels(**self.model_dump(exclude={"minutes"}))

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        """A secret is looked up only to send, so that a missing one stops no study."""
        try:
            self.channels.check(secrets=False)
        except InvalidInput as error:
            raise ValueError(f"{error.message} {error.suggestion.removesuffix('.')}") from None
        return self


def _site_name(name: str) -> str:
    if name.lower() == "pooled":
        raise ValueError("'pooled' is reserved for the answer of all sites together")
    if not re.fullmatch(r"\w([\w .'-]{0,62}[\w.])?", name):
        raise ValueError("use up to 64 letters, digits, spaces and . _ - ', starting with a letter")
    return name


class SiteConfig(_Settings):
    version: Literal[1] = 1
    name: Annotated[str, AfterValidator(_site_name)]
    source: str
    vocabulary: str | None = None
    policy: Policy = Policy()
    access: Access = Access()
    requesters: dict[str, Access] = {}
    limits: Limits = Limits()
    notices: Notices = Notices()

    def access_of(self, requester: str) -> Access:
        own = self.requesters.get(requester, Access())
        changed = {key: getattr(own, key) for key in own.model_fields_set}
        # One more exclusion for a requester must not lift the common ones.
        changed["excluded_concepts"] = list(dict.fromkeys(self.access.excluded_concepts + own.excluded_concepts))
        return self.access.model_copy(update=changed)

    def rules_of(self, requester: str) -> dict[str, object]:
        """The policy and the access that bind a requester, as the audit log records them."""
        return self.policy.model_dump(exclude={"console", "seed"}) | self.access_of(requester).model_dump()


_COMMENTS = {
    "version": "The format of this file.",
    "name": "How the site introduces itself to researchers.",
    "source": "Where the data come from. Studies read a warehouse in place, and files from their copy.",
    "vocabulary": "The Athena download that took the place of the source's vocabulary.",
    "public_data": "true releases exact counts. Only for synthetic or open data.",
    "min_cell": "In an answer without noise, counts of fewer persons than this are hidden.",
    "round_to": "Other counts leave as intervals of this width.",
    "share_models": "true lets model fits leave, which give exact event counts away.",
    "console": "true lets this machine's staff, and their assistant's model, see patients' rows: site-agent console.",
    "synthetic": "true says that the patients are made up. Studies that would wait for the steward are then approved.",
    "seed": "Makes the noise repeatable. Only for a synthetic site.",
    "trusted": "true gives rounded counts at once, without noise. Crafted studies can then give a patient away.",
    "allowance": 'What a requester may spend on noisy answers until `site-agent allowance` renews it, or "unlimited".',
    "analyses": 'The kinds that may be asked: "all", or a list such as ["count", "prevalence"].',
    "tables": 'The tables that may be read: "all", or a list such as ["condition", "drug", "death"].',
    "excluded_concepts": "Concept ids whose records no study sees, with their descendants and source codes.",
    "daily_quota": "Studies for each requester in a day (UTC).",
    "review": 'When a study waits for `site-agent review`: "none", "before_run" or "before_run_and_release".',
    "seconds": "A study that runs for longer is stopped.",
    "memory_gb": "For each study; two run at once. Work that needs more spills into this folder.",
    "spill_gb": "The most that a study may spill.",
    "cells": "The most numbers in one answer.",
    "request_kb": "A larger request is refused.",
    "queue": "The most studies that wait or run.",
    "queue_per_requester": "The most of one requester.",
    "keep_days": "How long a result can be fetched. The audit log keeps it for good.",
    "console_seconds": "A call to the console that runs for longer is stopped.",
    "console_rows": "The most rows that the console returns for a query.",
    "webhook": 'The variable that holds the URL of a webhook, such as "env:STEWARD_WEBHOOK".',
    "emails": 'Whom to write to, such as ["steward@example.org"].',
    "smtp": 'The mail server: "smtp://[USER@]HOST[:PORT]", or smtps:// for TLS from the start.',
    "smtp_password": 'The variable that holds that user\'s password, such as "env:SMTP_PASSWORD".',
    "sender": "The address that mail comes from. By default the first of `emails`.",
    "minutes": "The least time between two notices. What comes meanwhile is gathered into the next.",
}
_PER_REQUESTER = """\
# For every requester. A table such as [requesters."ann@example.org"] replaces any of these for that name alone,
# except that its excluded_concepts add to these."""

_NOTICES = "# To be told when a study waits, add a table [notices] with some of these:"


def save_config(folder: Path, config: SiteConfig) -> None:
    import tomlkit  # only `init` writes settings

    def commented(values: dict[str, object]) -> list[str]:
        return [f"# {_COMMENTS[key]}\n{tomlkit.dumps({key: value})}" for key, value in values.items()]

    blocks = commented(
        config.model_dump(exclude={"access", "requesters", "limits", "policy", "notices"}, exclude_none=True)
    )
    blocks += ["[policy]", *commented(config.policy.model_dump(exclude_none=True))]
    blocks += [_PER_REQUESTER, "[access]", *commented(config.access.model_dump())]
    if own := {name: one.model_dump(exclude_unset=True) for name, one in config.requesters.items()}:
        blocks.append(tomlkit.dumps({"requesters": own}))
    blocks += ["[limits]", *commented(config.limits.model_dump())]
    if notices := config.notices.model_dump(exclude_defaults=True):
        blocks += ["[notices]", *commented(notices)]
    else:
        blocks += [_NOTICES, *(f"#   {key}: {_COMMENTS[key]}" for key in Notices.model_fields), ""]
    (folder / CONFIG_FILE).write_text("\n".join(blocks), encoding="utf-8")


def load_config(folder: Path) -> SiteConfig:
    path = folder / CONFIG_FILE
    if not path.is_file():
        raise InvalidInput(
            f"{folder} is not a site: it has no {CONFIG_FILE}.",
            "Make one with: site-agent init DIR --name NAME --cdm SOURCE",
        )
    try:
        return SiteConfig.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} cannot be read: {error}.", "It must be a TOML file.") from None
    except ValidationError as error:
        raise InvalidInput(
            f"{path}: {describe(error)}.", f"Correct that setting. The settings are: {', '.join(_COMMENTS)}."
        ) from None


def describe(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}" for fault in error.errors()
    )
