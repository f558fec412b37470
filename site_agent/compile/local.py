"""A site's whole tables, as they are now, and the place where facts about them are remembered.

There are two sorts of fact, and neither depends on who is in a cohort.

- A *shortcut* (`once`, `ask`, `any_row`, `is_filled`) may turn on one record, and follows a live warehouse. It may only
  spare the SQL a step that would change nobody's count, so it never shows.
- A fact of the *profile* (`fact`, `reach`) may show, in a status, a warning, the description or the labels of strata.
  It rests on at least `min_persons`, and stays as it is until a refresh or a new declared release.
"""

import datetime
import json
import time
from collections.abc import Callable, Hashable
from functools import cache, cached_property
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter
from sqlglot import exp

from site_agent.compile.results import analytes_in
from site_agent.warehouse.catalog import release_of
from site_agent.warehouse.kept_facts import KeptFacts
from site_agent.warehouse.pulse import Pulse, pulse
from site_agent.warehouse.remote import Remote, Warehouse
from site_agent.warehouse.sql import Sql, sql
from site_agent.warehouse.store import Store
from site_agent.warehouse.wholeness import Incomplete, Watch
from specs.errors import FedError
from specs.language.dates import month_end
from specs.language.model import Quantity
from specs.library.units import Analyte
from specs.protocol.quantities import PERSONS, SETTLED

T = TypeVar("T")
Span = tuple[datetime.date, datetime.date]
Name = tuple[object, ...]  # of a fact. No spec may have more than one name for it, or could learn it anew
_TRUSTED_SECONDS = 600  # for which shortcuts in a warehouse are kept, while the pulse stays the same


class NotWhole(FedError):
    """A warehouse shows only some of its rows, so nothing is learnt from it and no study runs."""

    def __init__(self, why: Incomplete) -> None:
        super().__init__(why.message, why.suggestion)
        self.why = why


class LocalData:
    """`min_persons` is the fewest that a fact of the profile may rest on. Where it is 1, they too follow the data."""

    def __init__(self, store: Store, warehouse: Warehouse, min_persons: int) -> None:
        self.store, self.warehouse, self.min_persons = store, warehouse, min_persons
        is_fixed = isinstance(warehouse, Remote) and min_persons > 1
        self._kept = KeptFacts(store.folder) if is_fixed and store.folder else None
        self._known: dict[Hashable, Any] = {}
        self._read_back: dict[Name, Any] = {}  # for one study, since a refresh in another process forgets them
        self._found: dict[str, str] = {}  # and not yet kept
        self._pulse: Pulse | None = None
        self._watch, self._has_looked = Watch(store.folder, store.catalog), False
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        """Forgets what may no longer hold in a warehouse. A store does not change."""
        if not isinstance(self.warehouse, Remote):
            return
        now, self._read_back, self._found, self._has_looked = pulse(self.warehouse), {}, {}, False
        if now != self._pulse or time.monotonic() > self._trusted_until:
            self._pulse, self._known, self._trusted_until = now, {}, 0.0
            self.warehouse.find_tidy()
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS

    def check_whole(self) -> None:
        """Raises `NotWhole` unless a warehouse has all its rows, and has had them since the first check of a study."""
        if not (self._pulse and isinstance(self.warehouse, Remote)):
            return
        again, self._has_looked = self._has_looked, True
        if why := self._watch.incomplete(self.warehouse, self._pulse, again):
            self._trusted_until = 0.0  # what was learnt meanwhile may be of some of the rows
            raise NotWhole(why)

    @property
    def release(self) -> str:
        catalog = self.store.catalog
        return release_of(self._pulse.released, catalog.imports) if self._pulse else catalog.release

    @property
    def vocabulary_is_stale(self) -> bool:
        return bool(self._pulse and self._pulse.vocabulary != self.store.catalog.vocabulary_mark)

    @cached_property
    def known_analytes(self) -> list[Analyte]:
        return analytes_in(self.store)

    @property
    def persons(self) -> int:
        if self._pulse:
            return self.warehouse.timeline.persons["all"]
        return self.store.catalog.rows["person"] - self.store.catalog.repeated_persons

    @property
    def data_checks(self) -> dict[Quantity, int]:
        """The site's persons, and those whom each group of the timeline's rules touched. No spec can aim them."""
        found, catalog = self.warehouse.timeline.persons, self.store.catalog
        found = found | ({"impossible_record": catalog.misdated_persons} if catalog.timeline else {})
        return {PERSONS: found["all"]} | {one: found[one.name] for one in SETTLED if one.name in found}

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = find()
        return cast(T, self._known[key])

    def ask(self, query: Sql) -> list[Any]:
        return self.once(query, lambda: self.warehouse.fetch(query).column(0).to_pylist())

    def any_row(self, table: str, test: Sql) -> bool:
        """Whether a row `r` passes the test."""
        template = "SELECT 1 FROM :table r WHERE :test LIMIT 1"
        return bool(self.ask(sql(template, table=exp.to_identifier(table), test=test)))

    def is_filled(self, cdm_name: str) -> bool:
        return cdm_name in self._pulse.filled if self._pulse else bool(self.store.catalog.rows.get(cdm_name))

    @property
    def keeps_facts(self) -> bool:
        return self._kept is not None

    def fact(self, name: Name, kind: Any, find: Callable[[], T]) -> T:
        """`kind` is its type. A warehouse's is found when first needed, and must not show until `keep_found`."""
        if not self._kept:
            return self.once(name, find)
        if name not in self._read_back:
            if (text := self._kept.get(self._edition, _spelt(name))) is None:
                if not self._has_looked:
                    self.check_whole()
                text = self._found[_spelt(name)] = _json(kind).dump_json(find()).decode()
            self._read_back[name] = _json(kind).validate_json(text)
        return cast(T, self._read_back[name])

    def keep_found(self) -> None:
        """Keeps the facts that were just found, if the tables were whole meanwhile. One look serves for all of them."""
        found, self._found = self._found, {}
        if found and self._kept:
            self.check_whole()
            for name, text in found.items():
                self._kept.keep(self._edition, name, text)

    def last_known(self, name: Name, kind: Any) -> Any:
        """A warehouse's fact, if it was found earlier. It makes no call to the warehouse."""
        text = self._kept.get(self._edition if self._pulse else None, _spelt(name)) if self._kept else None
        return None if text is None else _json(kind).validate_json(text)

    def reach(self, name: Name, now: Span | None) -> Span | None:
        """Days that the data cover. As a warehouse outgrows them, they widen by whole months, so no stratum is lost."""
        if not (self._kept and now):
            return now or self.last_known(name, Span)
        first, last = kept = self.fact(name, Span, lambda: now)
        wider = now[0].replace(day=1) if now[0] < first else first, month_end(now[1]) if now[1] > last else last
        if wider != kept:
            new, old = (_json(Span).dump_json(one).decode() for one in (wider, kept))
            self._kept.keep(self._edition, _spelt(name), new, replacing=old)
            self._read_back[name] = wider
        return wider

    @property
    def _edition(self) -> str:
        return _spelt((self.store.catalog.imports, self._pulse and self._pulse.released, self.min_persons))


def _spelt(name: Name) -> str:
    return json.dumps(name, default=str)


@cache
def _json(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
