"""ATLAS's start and end windows, as the `days` and `ends` of a `has`."""

from fedcli.atlas.reader import Data, JsonPart
from specs.language.model import offset
from specs.language.model.base import day_from

Day = int | str


def windows(criterion: JsonPart, anywhere: bool) -> Data | None:
    """The `days` and `ends` of a criterion's windows, or None if no event can fall in them."""
    bounds: dict[str, tuple[list[Day], list[Day]]] = {"days": ([], []), "ends": ([], [])}
    for key in ["StartWindow", *["EndWindow"] * criterion.has("EndWindow")]:
        window = criterion.need(key).part(key).need("Start", "End")
        on_end = window.flag("UseEventEnd") or (key == "EndWindow" and window.is_null("UseEventEnd"))
        origin = "end" if window.flag("UseIndexEnd") else "start"
        first, last = (_point(window.part(side), origin, anywhere) for side in ("Start", "End"))
        opens, closes = bounds["ends" if on_end else "days"]
        # A match starts in the observation period, so only its end can pass it.
        opens += [first] if first is not None and first != "observation_start" else []
        closes += [last] if last is not None and (on_end or last != "observation_end") else []
    found = {
        key: [_tightest(criterion, opens, 1), _tightest(criterion, closes, -1)]
        for key, (opens, closes) in bounds.items()
        if opens or closes
    }
    return None if any(_backwards(*window) for window in found.values()) else found


def _point(point: JsonPart, origin: str, anywhere: bool) -> Day | None:
    sign = point.choice("Coeff", {"-1": -1, "1": 1})
    if point.has("Days"):
        return day_from(origin, sign * point.days("Days", signed=True))
    return None if anywhere else "observation_start" if sign < 0 else "observation_end"


def _never_after(one: Day, other: Day) -> bool:
    first, second = offset(one), offset(other)
    start_to_end = first.origin == "start" and second.origin in ("end", "observation_end")
    return (first.origin == second.origin or start_to_end) and first.days <= second.days


def _tightest(criterion: JsonPart, days: list[Day], sign: int) -> Day | None:
    for one in days:
        if all(_never_after(*(other, one)[::sign]) for other in days):
            return one
    if days:
        problem = "both windows limit the same date, from different days; that cannot be translated"
        criterion.refuse("EndWindow", problem)
    return None


def _backwards(first: Day | None, last: Day | None) -> bool:
    if first is None or last is None:
        return False
    return offset(first).origin == offset(last).origin and offset(first).days > offset(last).days
