"""Folds numbers into what they measure: a result, an age, a number of records, or a span of time."""

import re
from dataclasses import replace

from fedcli.grammar.dates import DAYS, one_unit
from fedcli.grammar.draft import one_age
from fedcli.grammar.lexicon import sense
from fedcli.grammar.logic import combine, negate, terms_in
from fedcli.grammar.pieces import Match, Piece, Unclear, folds, two_readings, unplaced, unwrap
from fedcli.grammar.syntax import Amount, Term, Test, Trait
from fedcli.grammar.terms import defined
from fedcli.grammar.thresholds import result

Limit = dict[str, Amount]
_LOWER = ("gt", "ge")
_OLDEST = 120
_GRADED = re.compile("emia|penia|cardia|kidney|heart failure|obes|fever|tension|hypoxi|jaundice")


def with_quantities(pieces: list[Piece]) -> list[Piece]:
    return folds(
        pieces,
        ("age? num (lab | times? prep? normal | unit? old | unit | times)? | normal | repeat", _amount),
        ("(?<=cmp) unit", lambda found: one_unit(found, "amount")),
        ("pressure noun? (aux|prep)? (cmp amount (slash amount)? | amount slash amount onward)?", _pressure),
        ("(between|from)? amount (to|link) amount", _between),
        ("cmp amount (link? cmp amount)? | amount onward (unit? old | unit | times)?", _bounds),
        ("open limit close", unwrap),
        ("mark? term (open term close)? noun* (aux|prep|stop|mark)* limit (link limit)?", _result),
        ("mark term | term mark (?!term)", _out_of_range),
        ("age (stop|aux|prep)* (limit|amount) (link+ limit)? | within? (limit|amount) age", _marked_age),
        (". (limit|amount) (term (people|trait)?)? | ^ (limit|amount) term?", _age),
        ("(?<=fact link) (limit|amount)", _marked_age),
        ("trait", _trait),
        ("decade", _decade),
        ("fact people? fact (?=link|versus) | (?<=link|versus) fact people? fact", _one_age),
        ("amount", lambda found: found.make("span", found[0].value) if found[0].value.unit in DAYS else None),
    )


def _amount(found: Match) -> list[Piece] | None:
    number, unit = float(found.one("num") or found.one("repeat") or 1), found.one("unit", "")
    if found.all("age") or found.all("old"):
        years = number / 12 if unit == "m" else number
        if unit not in ("", "y", "m") or years % 1 or years > _OLDEST or found.all("lab"):
            raise unplaced(found.whole, f"Give ages in whole years, up to {_OLDEST}.")
        return found.make("amount", Amount(years, "age"))
    if unit == "h" and not number % 24:
        number, unit = number / 24, "d"
    times = "times" if found.all("times") or found.all("repeat") else ""
    return found.make("amount", Amount(number, found.one("normal") or found.one("lab") or unit or times))


def _pressure(found: Match) -> list[Piece]:
    """Over 140/90 is either number over its limit, and under 140/90 is both under theirs."""
    both = [Term(defined(f"{which}_blood_pressure"), span=found[0].span) for which in ("systolic", "diastolic")]
    if len(found.all("amount")) == 1:
        raise two_readings("systolic", "diastolic", [(found[0].span, "systolic blood pressure")])
    if not (op := found.one("cmp") or found.one("onward")):
        return [found[0].recast("term", combine("all", both)), *(one for one in found if one.kind in ("aux", "prep"))]
    limits = [{op: amount._replace(unit="mmHg")} for amount in found.all("amount")]
    tests = [replace(term, result=result(term.meaning, limit)) for term, limit in zip(both, limits, strict=True)]
    return found.make("term", combine("any" if op in _LOWER else "all", tests))


def _limit(found: Match, limit: Limit) -> list[Piece] | None:
    """Both ends take the unit that either has."""
    units = {amount.unit for amount in limit.values()} - {""}
    if len(units) > 1 and units != {"age", "y"}:
        return None
    unit = "age" if "age" in units else min(units, default="")
    return found.make("limit", {op: amount._replace(unit=unit) for op, amount in limit.items()})


def _between(found: Match) -> list[Piece] | None:
    low, high = found.all("amount")
    if low.number >= high.number or (found.all("link") and (found[0].kind, found.one("link")) != ("between", "and")):
        return None
    return _limit(found, {"ge": low, "le": high})


def _bounds(found: Match) -> list[Piece] | None:
    limit: Limit = {}
    for words, amount in zip(found.all("cmp") + found.all("onward"), found.all("amount"), strict=True):
        op, _, age = words.partition(" ")
        unit = "age" if found.all("old") or (age and amount.unit in ("", "y")) else found.one("unit") or amount.unit
        limit[op] = Amount(amount.number, unit or ("times" if found.all("times") else ""))
    ends = [amount.number for op, amount in sorted(limit.items(), key=lambda pair: pair[0] not in _LOWER)]
    two = len(found.all("cmp")) == 2
    if two and not (len({op in _LOWER for op in limit}) == 2 and ends[0] < ends[1] and found.one("link") != "or"):
        return [*(_bounds(Match(found[:2])) or []), *found[2:-2], *(_bounds(Match(found[-2:])) or [])]
    return _limit(found, limit)


def unit_of(limit: Limit) -> str:
    return next(iter(limit.values())).unit


def _result(found: Match) -> list[Piece] | None:
    term, *gloss = found.all("term")
    limits = [limit for limit in found.all("limit") if unit_of(limit) not in (*DAYS, "age", "times")]
    if not (isinstance(term, Term) and term.table == "measurement" and found.one("limit") in limits):
        return None
    if (gloss and gloss != [term]) or set(found.all("prep")) - {"of", "at"}:
        return None
    if marks := [piece for piece in found[1:] if piece.kind == "mark"]:  # "HbA1c ever over 9"
        return [*marks, *(_result(Match(piece for piece in found if piece not in marks)) or [])] or None
    kept = [piece for piece in found[:1] if piece.kind == "mark" and sense(piece.value).when not in ("high", "low")]
    if len(limits) == 2 and found.one("link") == "or":  # outside a range
        unit = unit_of(limits[0]) or unit_of(limits[1])
        limits = [{op: amount._replace(unit=amount.unit or unit) for op, amount in one.items()} for one in limits]
    rest = found[-2:] if found.all("link") and (len(limits) < 2 or found.one("link") != "or") else []
    tests = [replace(term, result=result(term.meaning, limit)) for limit in limits[: 1 if rest else 2]]
    return [*kept, *Match(found[len(kept) : len(found) - len(rest)]).make("term", combine("any", tests)), *rest]


def _out_of_range(found: Match) -> list[Piece] | None:
    """High and low are beyond the laboratory's own limits."""
    way, term = sense(found.one("mark")).when, found.one("term")
    if way not in ("high", "low") or not isinstance(term, Term) or term.table != "measurement":
        return None
    limit = {"gt" if way == "high" else "lt": Amount(1, f"times_{way}")}
    return found.make("term", replace(term, result=result(term.meaning, limit)))


def _age_of(piece: Piece) -> Trait | None:
    limit = piece.value if piece.kind == "limit" else {"eq": piece.value}
    fits = all(one.unit in ("", "y", "age") and one.number <= _OLDEST and not one.number % 1 for one in limit.values())
    return Trait("age", {op: int(amount.number) for op, amount in limit.items()}) if fits else None


def _marked_age(found: Match) -> list[Piece] | None:
    numbers = [piece for piece in found if piece.kind in ("limit", "amount")]
    ages = list(filter(None, map(_age_of, numbers)))
    if len(ages) < len(numbers) or found.all("link") not in ([], ["or"], [",", "or"]):
        return None
    return found.make("fact", combine("any", ages))


def _age(found: Match) -> list[Piece] | None:
    """A bare number is an age where nothing else can be meant: "diabetics over 65", but not "fever over 38"."""
    at = next(n for n, piece in enumerate(found) if piece.kind in ("limit", "amount"))
    before, number, after = found[at - 1] if at else None, found[at], found[at + 1 :]
    if not (age := _age_of(number)):
        return None
    unit = unit_of(number.value) if number.kind == "limit" else number.value.unit
    years, kind = min(age.value.values()), before.kind if before else "stop"
    if number.text.startswith("older than") and years < 10 and kind == "term":  # "ulcers older than 1 year"
        return None
    if unit != "age" and (number.kind == "amount" or not _can_only_be_age(age, number, before, after)):
        return None
    return [*found[:at], number.recast("fact", age), *after]


def _can_only_be_age(age: Trait, limit: Piece, before: Piece | None, after: list[Piece]) -> bool:
    """Whether a limit, bare or in years, is no count, length of time, dose or result."""
    in_years, low, high = bool(unit_of(limit.value)), min(age.value.values()), max(age.value.values())
    kind = before.kind if before else ""
    named = terms_in(before.value) if before and kind == "term" else []
    table = named[-1].table if named else ""
    counts = low < 16 and len(after) == 1 and all(one.counted != "persons" for one in terms_in(after[0].value))
    if counts or (table == "measurement" and not named[-1].result):
        return False
    persons = kind in ("people", "trait", "fact") or any(one.counted == "persons" for one in named)
    usual = persons or low >= (40 if in_years else 45) or low in (16, 17, 18, 21)
    if in_years:
        lasted = (before and before.text == "for") or (named and low < 16 and set(age.value) <= set(_LOWER))
        return usual and not lasted
    young = table in ("condition", "visit") and bool({"lt", "le"} & set(age.value)) and high > 4
    alone = kind in ("", "aux", "pair", "who", "prep", "among", "ask") and low > 4
    graded = table == "drug" or (named and _GRADED.search(named[-1].meaning.name))  # "morphine > 90", "anemia < 7"
    elderly = re.match(r"over |\d+ \+", limit.text) and 50 <= low <= 85
    signed = named and limit.text[0] in "<>≤≥" and low < 16
    dose_or_result = high >= 100 or signed or (graded and not elderly and len(age.value) == 1)
    return (usual or young or alone) and not dose_or_result


def _trait(found: Match) -> list[Piece]:
    facts = []
    for key, value in (fact.split("=") for fact in found[0].value.split()):
        ages = key == "age" and {op: int(n) for op, n in zip(("ge", "le"), value.split("-"), strict=True) if n}
        facts.append(Trait(key, {op: n for op, n in ages.items() if n or op == "le"} if ages else value, found[0].text))
    return found.make("fact", combine("all", facts))


def _one_age(found: Match) -> list[Piece] | None:
    """Makes "children under 10" one side of an "or"."""
    word, age = found.all("fact")
    both = isinstance(word, Trait) and isinstance(age, Trait) and word.word and word.key == age.key == "age"
    return found.make("fact", one_age([word, age])[0]) if both else None


def _decade(found: Match) -> list[Piece]:
    return found.make("fact", Trait("age", {"ge": int(found[0].value), "le": int(found[0].value) + 9}))


def repeated(test: Test, piece: Piece) -> Test:
    """So many records or more. "Fewer than 3" is not 3 or more, which also holds for those with none."""
    least, fewer = least_of(piece)
    if not isinstance(test, Term):
        raise two_readings(f"{least} of each", f"{least} in all")
    if test.table == "measurement" and not test.result and re.fullmatch(r"[<>≤≥].* [x×]", piece.text):
        raise two_readings("a number of tests", "a multiple of the normal limit", [(piece.span, f"{piece.text} ULN")])
    if least > 1 and (test.first or test.new or test.latest):
        raise unplaced(piece, "There is only one first or latest record.", "")
    dosed = test.course == "taken" and piece.text.endswith("occasions")
    if (
        least > 1
        and test.counted != "records"
        and not dosed
        and test.course in ("taken", "lasting", "acute", "landmark")
    ):
        what, other = ("prescriptions", "different drugs") if test.table == "drug" else ("diagnoses", "episodes")
        edit = [(test.span, f"{what} of {test.meaning.name}")]
        raise two_readings(f"so many {other}", f"so many {what}", edit)
    test = replace(test, times=least, when="ever" if (test.when, test.counted) == ("state", "records") else test.when)
    return negate(test) if fewer else test


def least_of(piece: Piece) -> tuple[int, bool]:
    (op, amount), *more = piece.value.items()
    least = amount.number + (op in ("gt", "le"))
    if more or least < 1 or least % 1 or amount.unit not in ("", "times"):
        raise Unclear(f"Could not place '{piece.text}' as a number of records.", "Write 'at least 2', or 'no'.")
    return int(least), op not in _LOWER
