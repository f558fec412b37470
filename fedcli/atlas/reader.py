"""Reads ATLAS's JSON key by key, so that any key left unread can be refused by name and place."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from specs.errors import InvalidInput
from specs.language.model.base import MAX_DAYS
from specs.support.concept_ids import whole_number

T = TypeVar("T")
Data = dict[str, Any]

_MEND = "Change that in ATLAS and export again, or write the spec by hand. docs/atlas.md lists what is translated."
_WHOLE, _NUMBER, _FLAG = TypeAdapter(int), TypeAdapter(FiniteFloat), TypeAdapter(bool)


def is_off(value: object) -> bool:
    return value is None or value is False or value in ("", [], {})


def _hollow(value: object) -> bool:
    return all(map(_hollow, value.values())) if isinstance(value, dict) else value in (None, [])


def one_line(text: str, most: int = 500) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text)).split())[:most]


def _shown(value: object) -> str:
    return "a list" if isinstance(value, list) else "an object" if isinstance(value, dict) else repr(value)[:60]


class JsonPart:
    """One JSON object. Like ATLAS, it takes numbers and flags that are written as text."""

    def __init__(self, data: object, source: str, place: str = "", family: "list[JsonPart] | None" = None) -> None:
        self.source, self.place = source, place
        if not isinstance(data, dict):
            self.refuse("", f"should be an object, not {_shown(data)}")
        self.data: Data = data
        self._read: set[str] = set()
        self._family = [] if family is None else family
        self._family.append(self)

    def _at(self, key: str) -> str:
        return ".".join(filter(None, (self.place, one_line(key, 60))))

    def _fault(self, key: str, problem: str) -> str:
        return f"{self.source}{f', at {self._at(key)}' if self._at(key) else ''}: {problem}."

    def refuse(self, key: str, problem: str) -> NoReturn:
        raise InvalidInput(self._fault(key, problem), _MEND)

    def finish(self) -> None:
        """Refuses every key in use that was not read, in any part of the file."""
        faults = [
            part._fault(key, f"{_shown(key)} cannot be translated")
            for part in self._family
            for key, value in part.data.items()
            if key not in part._read and not is_off(value)
        ]
        if faults:
            raise InvalidInput("\n".join(faults[:20] + [f"And {len(faults) - 20} more."] * (len(faults) > 20)), _MEND)

    def skip(self, keys: Iterable[str]) -> None:
        self._read.update(keys)

    def has(self, key: str) -> bool:
        return not is_off(self.data.get(key))

    def is_null(self, key: str) -> bool:
        return self.data.get(key) in (None, {}, [])

    def need(self, *keys: str) -> "JsonPart":
        for key in keys:
            if not self.has(key):
                self.refuse("", f"'{key}' is missing")
        return self

    def _take(self, key: str) -> Any:
        self._read.add(key)
        return self.data[key] if self.has(key) else None

    def _typed(self, key: str, kind: TypeAdapter[T], noun: str) -> T | None:
        value = self._take(key)
        if isinstance(value, str) and (whole := whole_number(value)) is not None:
            value = whole
        if value is True and kind is not _FLAG:
            self.refuse(key, f"should be {noun}, not true")
        try:
            return None if value is None else kind.validate_python(value)
        except ValidationError:
            self.refuse(key, f"should be {noun}, not {_shown(value)}")

    def whole(self, key: str) -> int | None:
        return self._typed(key, _WHOLE, "a whole number")

    def number(self, key: str) -> float:
        value = self.need(key)._typed(key, _NUMBER, "a number") or 0
        return value if abs(value) < 1e12 else self.refuse(key, f"{value:g} is too large")

    def flag(self, key: str) -> bool:
        return bool(self._typed(key, _FLAG, "true or false"))

    def days(self, key: str, signed: bool = False) -> int:
        """More days than a life holds, such as 99999, become the most that a spec allows."""
        days = self.whole(key) or 0
        if days < 0 and not signed:
            self.refuse(key, f"a negative number of days ({days}) cannot be translated")
        return max(-MAX_DAYS, min(days, MAX_DAYS))

    def text(self, key: str) -> str:
        value = self._take(key)
        if isinstance(value, list | dict):
            self.refuse(key, f"should be text, not {_shown(value)}")
        return "" if value is None else one_line(f"{value:g}" if isinstance(value, float) else str(value))

    def date(self, key: str) -> str:
        text = self.need(key).text(key)
        found = re.fullmatch(r"(1[89]\d\d|2\d\d\d)-(\d\d?)-(\d\d?)", text)
        try:
            return datetime.date(*map(int, found.groups() if found else (0, 0, 0))).isoformat()
        except ValueError:
            self.refuse(key, f"should be a date from 1800 to 2999, such as 2024-03-31, not {_shown(text)}")

    def choice(self, key: str, options: Mapping[str, T], default: str = "") -> T:
        text = self.text(key) or default or self.need(key).text(key)
        meanings = {option.lower(): meaning for option, meaning in options.items()}
        if text.lower() not in meanings:
            self.refuse(key, f"{_shown(text)} cannot be translated; these can: {', '.join(options)}")
        return meanings[text.lower()]

    def part(self, key: str) -> "JsonPart":
        value = self._take(key)
        return JsonPart({} if value is None else value, self.source, self._at(key), self._family)

    def parts(self, key: str) -> "list[JsonPart]":
        items = self._take(key)
        if not isinstance(items, list | None):
            self.refuse(key, f"should be a list, not {_shown(items)}")
        place = self._at(key)
        return [JsonPart(item, self.source, f"{place}[{n}]", self._family) for n, item in enumerate(items or (), 1)]

    def kind(self, known: Iterable[str]) -> "tuple[str, JsonPart]":
        """The type and the content of a wrapped object: ATLAS writes the type as the wrapper's only key."""
        # From R, the other types may stand beside it with nothing in them, and {} may be [].
        given = [key for key, value in self.data.items() if value in ({}, []) or not is_off(value)]
        keys = [key for key in given if not _hollow(self.data[key])] or given
        if len(keys) != 1:
            self.refuse("", f"should hold one type, and holds {', '.join(map(_shown, keys[:5])) or 'none'}")
        if keys[0] not in known:
            self.refuse(keys[0], f"{_shown(keys[0])} cannot be translated")
        self.skip(given)
        return keys[0], self.part(keys[0])
