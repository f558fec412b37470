"""How a tool's reply is written, so that text from a site, a graph or a paper stays data."""

import json
from typing import Any

from fedcli.answers import SiteAnswer
from specs.support.terminal import plain

MAX_TEXT = 600  # characters of one text that someone else may have written


def bounded(value: Any, exact: bool = False) -> Any:
    """A value with each text cut to one short line. Unless `exact`, floats are rounded and None values dropped."""
    match value:
        case dict():
            return {bounded(key): bounded(item, exact) for key, item in value.items() if exact or item is not None}
        case list() | tuple():
            return [bounded(item, exact) for item in value]
        case str():
            return plain(value) if len(value) <= MAX_TEXT else f"{plain(value[:MAX_TEXT])}…"
        case float() if not exact:
            return int(value) if value.is_integer() else float(f"{value:.4g}") if abs(value) < 1000 else round(value, 1)
    return value


def status(site: SiteAnswer) -> dict[str, Any]:
    return {"name": site.name, "status": site.status, "message": site.message}


def as_json(**parts: Any) -> str:
    """A tool's reply as JSON, in which outside text can only be a value and never an instruction."""
    return json.dumps(parts, ensure_ascii=False)
