"""Folds dates and spans of time: ranges of days with both ends included, windows, and breakdowns."""

import calendar
import datetime
from contextlib import suppress
from dataclasses import replace

from fedcli.grammar.lexicon import ANY_TABLE, sense
from fedcli.grammar.pieces import Match, Piece, Unclear, becomes, fold, folds, two_readings, unplaced, unwrap, worded
from fedcli.grammar.syntax import Amount, Dates, Tie
from specs.language.dates import add_months

DAYS = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25, "decade": 3652.5, "calendar": 365.25}
_MAX_YEARS = 100
_WINDOW = "(within|prep|past|tie|mark|verb)? mark? (span|limit) period? (tie|prep|from)?"
_IN = ("in", "for", "during", "over", "on", "across", "of", "as of")


def days_in(span: Amount) -> int:
    days = int(span.number * DAYS[span.unit] + 0.49)
    if not 1 <= days <= _MAX_YEARS * DAYS["y"]:
        raise Unclear(f"Could not place '{days} days'.", f"Give a time from 1 day to {_MAX_YEARS} years.")
    return days


def spoken(days: int) -> str:
    years = round(days / DAYS["y"])
    whole = years and days == days_in(Amount(years, "y"))
    number, unit = (years, "year") if whole else (days, "day")
    return f"{number} {unit}s" if number > 1 else f"{number} {unit}"


def past(days: int) -> Dates:
    """The last days of each site's data."""
    return Dates(f"in the past {spoken(days).removeprefix('1 ')}", f"data_end-{days - 1}d", "data_end", back=days)


def moved(day: str | None, days: int) -> str:
    return str(datetime.date.fromisoformat(str(day)) + datetime.timedelta(days))


def with_dates(pieces: list[Piece], today: datetime.date) -> list[Piece]:
    return folds(
        pieces,
        ("month num link? year | num? (month|quarter)? year | date", _day),
        ("lately", lambda found: found.make("day", _lately(found[0].value, today))),
        ("(unit|period) prep? (?=day|from|between)", lambda found: [] if _is_filler(found) else None),
        ("(between|from|prep|tie|cmp)? day (to|link) day period?", _range),
        ("(?<=day versus) mark (?!term|unit|num|month)", worded(becomes("day", _lately("1 y", today)), "last")),
        ("prep? day versus prep? day", _against),
        ("(prep|tie|verb)? day (link+ prep? day)+", _either),
        ("(prep|tie|from|to|cmp|verb|by)? day onward?", _open_range),
        ("open dates close", unwrap),
    )


def _is_filler(found: Match) -> bool:
    return found[0].kind == "period" or found[0].text in ("years", "calendar year", "calendar years")


def _day(found: Match) -> list[Piece] | None:
    if found.all("num") and not found.all("month"):
        return None
    written = found[-1].text
    with suppress(ValueError):
        if found.all("date") or found.all("num"):
            day = written if found.all("date") else f"{written}-{found.one('month'):0>2}-{found.one('num'):0>2}"
            if 1900 <= datetime.date.fromisoformat(day).year < 2200:
                return found.make("day", Dates(day, day, day))
        else:
            quarter = int(found.one("quarter", 0))
            first, last = (3 * quarter - 2, 3 * quarter) if quarter else (int(found.one("month", n)) for n in (1, 12))
            return found.make("day", _months(int(written), first, last))
    raise Unclear(f"'{found.whole.text}' is no date from 1900 to 2199.", "Write the year first: 2024-03-31.")


def _months(year: int, first: int, last: int) -> Dates:
    name = {0: f"{calendar.month_name[first]} ", 2: f"Q{last // 3} "}.get(last - first, "")
    return Dates(f"{name}{year}", f"{year}-{first:02}-01", f"{year}-{last:02}-{calendar.monthrange(year, last)[1]}")


def _lately(value: str, today: datetime.date) -> Dates:
    """The calendar's "last year" or "this month"."""
    months = {"y": 12, "q": 3, "m": 1}[value[-1]]
    day = add_months(today, -int(value[0]) * months)
    first = day.month - (day.month - 1) % months
    return _months(day.year, first, first + months - 1)


def _is_in(piece: Piece) -> bool:
    return piece.kind == "day" or piece.value == "while" or piece.text in _IN


def _range(found: Match) -> list[Piece] | None:
    first, last = found.all("day")
    opens = found[0].kind in ("between", "from") or _is_in(found[0])
    if not opens or (found.all("link") and (found[0].kind, found.one("link")) != ("between", "and")):
        return None
    if first.start > last.end:
        raise Unclear(f"The dates run backwards, from {first.said} to {last.said}.", "Put the earlier first.")
    return found.make("dates", Dates(f"from {first.said} to {last.said}", first.start, last.end))


def _against(found: Match) -> list[Piece] | None:
    """Reads "2023 vs 2019" as each year from the one to the other."""
    first, last = sorted(found.all("day"), key=lambda day: day.start)
    if not (first.said.isdigit() and last.said.isdigit()):
        return None
    years = Dates(f"from {first.said} to {last.said}", first.start, last.end)
    return found.make("dates", years) + found.make("strata", ["year"])


def _either(found: Match) -> list[Piece] | None:
    if not _is_in(found[0]):
        return None
    (first, *others), span = found.all("day"), found.whole.span
    either = "in " + " or ".join(one.said for one in found.all("day"))
    if "or" not in found.all("link"):
        whole = f"from {first.said} to {others[-1].said}"
        raise two_readings(
            f"in both {first.said} and {others[-1].said}", "in either", [(span, either)], [(span, whole)]
        )
    return found.make("dates", replace(first, said=either, others=tuple(others)))


def _open_range(found: Match) -> list[Piece] | None:
    day, word = found.one("day"), found.one("tie") or found[0].text
    if word == "as of":
        return found.make("dates", Dates(f"on {day.end}", day.end, day.end))
    if word in ("since", "from", "after", "starting") or found.one("onward") == "ge":
        start = moved(day.end, 1) if word == "after" else day.start
        return found.make("dates", Dates(f"{'after' if word == 'after' else 'since'} {day.said}", start, None))
    if word in ("before", "up to") or found[0].kind == "to":
        end = moved(day.start, -1) if word == "before" else day.end
        return found.make("dates", Dates(f"{'before' if word == 'before' else 'until'} {day.said}", None, end))
    said = f"{'on' if day.start == day.end else 'in'} {day.said}"
    return found.make("dates", replace(day, said=said)) if _is_in(found[0]) and not found.all("onward") else None


def with_breakdowns(pieces: list[Piece]) -> list[Piece]:
    """A `strata` piece holds the words of a breakdown, and a `step` the width of its age bands."""
    pieces = fold(pieces, "ages", lambda found: found.make("step", int(found[0].value)))
    pieces = fold(pieces, "(prep|to)? num unit (age? bands|stratum) | prep? bands prep num unit", _step)
    one = "(step? (stratum|age|unit|noun) step? | step)"
    pieces = fold(pieces, f"by {one} (link* (by|slash)? {one})* (?!num|cmp|between)", _breakdown)
    pieces = fold(pieces, "strata tie (?!$)(?=verb|term|mark)", _after_start)
    pieces = fold(pieces, "(people|fact|trait|term) (aux|verb) periodic term", _refuse_often)
    return fold(pieces, "periodic", lambda found: found.make("strata", [found[0].value]))


def _after_start(found: Match) -> None:
    if found[0].text == "by year" and found[1].value in ("after", "since"):
        rewordings = ([("by year (.*)", words)] for words in (r"\1, by year", "by year of follow-up"))
        raise two_readings("by calendar year", "by year of follow-up", *rewordings)


def _refuse_often(found: Match) -> None:
    """In "had an annual mammogram" there is no breakdown."""
    if not {"trend", "season"} & set(Match([*found.before, *found.after]).all("ask")):
        raise unplaced(found[2], "Write 'in the past year', or end with 'by year'.", "")


def _step(found: Match) -> list[Piece] | None:
    if found.one("unit") != "y" or found.one("stratum", "age") != "age":
        return None
    if found.one("num") not in map(str, range(5, 51)):
        raise unplaced(found.whole, "Age groups are 5 to 50 years wide.")
    return found.make("step", int(found.one("num")))


def _breakdown(found: Match) -> list[Piece] | None:
    other = {"y": "year", "calendar": "year", "m": "month"}
    names = []
    for piece in found:
        name = {"stratum": piece.value, "age": "age", "step": "age", "unit": other.get(piece.value)}.get(piece.kind)
        name = "code" if piece.text.endswith(("code", "codes")) else name
        if piece.kind in ("unit", "noun") and not name:
            raise unplaced(found.whole, "Use sex, age, race, ethnicity, year, quarter, month or code.", "by month")
        names += [name] if name else []
    return [*found.make("strata", names), *(piece for piece in found if piece.kind == "step")]


def with_windows(pieces: list[Piece], follows_up: bool) -> list[Piece]:
    """A `tie` waits for the event that it counts from, and a `window` is whole. `follows_up`: a risk is asked for."""
    return folds(
        pieces,
        ("(?<!by) unit", lambda found: one_unit(found, "span")),
        (_WINDOW, lambda found: _window(found, follows_up)),
        ("(?<=aux) tie (?=verb|aux)", worded(becomes("aux", "future"), "since")),
        ("tie | prep (?=mark* (noun|screening|term))", _plain_tie),
        ("(link? tied|prep) screening", _of_screening),
        ("(?<=term|noun|people) span (stop|$)", worded(_per_unit, "month", "year")),
        ("(?<!prep) tied people? aux* (verb|mark)* noun* (?!verb|mark|noun|aux|term|pair|open|fact)", _pointing),
    )


def _per_unit(found: Match) -> list[Piece] | None:
    """Reads "how many strokes a month?" as a breakdown by month."""
    return found.make("strata", [found[0].text])


def one_unit(found: Match, kind: str) -> list[Piece] | None:
    """A "year" with no number is one year."""
    return None if found[0].text.endswith("s") else found.make(kind, Amount(1, found[0].value))


def lasted(limit: Piece) -> list[Piece] | None:
    """Reads "at least 6 months" as a length of time."""
    if limit.kind != "limit" or len(limit.value) > 1:
        return None
    [(op, span)] = limit.value.items()
    if op not in ("gt", "ge") or span.unit not in DAYS:
        return None
    return [limit.recast("lasted", days_in(span) + 1 if op == "gt" else days_in(span))]


def _window(found: Match, follows_up: bool) -> list[Piece] | None:
    opening, closing = found[0], found[-1]
    limit = found.one("limit", {})
    if limit and opening.text == "for" and (long := lasted(found[1])):
        return [*long, *found[2:]]
    how = closing.value if closing.kind == "tie" and closing is not opening else ""
    if opening.kind == "limit" and how in ("before", "after") and (long := lasted(opening)):
        return found.make("tied", Tie(how, least=long[0].value))  # "more than a year after"
    over = opening.kind == "limit" and (
        (opening.text.startswith("over ") and follows_up) or (set(limit) == {"le"} and (follows_up or how))
    )
    span = found.one("span") or (over and next(iter(limit.values())))
    back = opening.kind == "past" or opening.text in ("last", "previous", "prior")
    inside = back or over or opening.kind == "within" or opening.text in ("in", "during", "first")
    bare = follows_up and (opening.kind == "span" or opening.text in ("at", "after"))
    if not (span and span.unit in DAYS and (inside or bare)) or any(one.kind == "mark" for one in found[1:]):
        return None
    days = days_in(span)
    if how in ("around", "apart"):
        return found.make("tied" if how == "around" else "window", Tie("around", days))
    if how in ("before", "after", "since") or closing.text in ("of", "from"):
        return found.make("tied", Tie("within" if not how else "before" if how == "before" else "after", days))
    rest = found[-1:] if closing.kind in ("tie", "prep", "from") and closing is not opening else []
    own = Match(found[: len(found) - len(rest)])
    if back:
        made = own.make("years", int(span.number)) if span.unit == "calendar" else own.make("dates", past(days))
        return made + rest
    ahead = opening.text.endswith(("first", "next", "following", "subsequent")) or over or bare
    return own.make("window", Tie("after" if ahead else "within", days)) + rest


def _plain_tie(found: Match) -> list[Piece] | None:
    how = {"since": "after"}.get(found[0].value, found[0].value)
    if how == "same day":
        return found.make("window" if found[0].text.endswith("day") else "tied", Tie("around"))
    return found.make("tied", Tie(how)) if how in ("before", "after", "while", "at") else None


def _of_screening(found: Match) -> list[Piece] | None:
    """The day of screening is "now"."""
    tie = found.one("tied", Tie("at"))
    if tie.how == "after" or found.all("link"):
        return None
    if tie.days:
        return found.make("dates", past(tie.days))
    return found.make("mark", "any prior" if tie.how == "before" else "any now")


def _pointing(found: Match) -> list[Piece] | None:
    """Both "after diagnosis" and "of starting" point back at an event that the question names elsewhere."""
    senses = [sense(piece.value) for piece in found if piece.kind in ("verb", "noun")]
    if any(one.when == "stop" or one.when == "switch" for one in senses):
        return None
    tables = next((one.tables for one in senses if one.tables != ANY_TABLE), ANY_TABLE if senses else ())
    tie = found[0].value
    return found.make("window", replace(tie, tables=tables)) if tables or tie.how in ("after", "before") else None


def calendar_years(number: int, today: datetime.date) -> Dates:
    first, last = today.year - number, today.year - 1
    return Dates(f"from {first} to {last}", f"{first}-01-01", f"{last}-12-31")
