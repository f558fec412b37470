"""Which columns of a table hold codes, and of which vocabulary."""

import datetime
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from site_agent.mapping.model import TODO
from site_agent.mapping.profile import VOCABULARIES, Column, Profile
from site_agent.mapping.records import DOMAINS
from site_agent.mapping.rows import text

_DOMAIN_WORDS = {
    "procedure": r"proc|prcdr|(^|_)px|cpt|hcpcs",
    "condition": r"diag|dgns|dx|icd|condition|problem",
    "drug": r"ndc|rxnorm|rxcui|drug|(^|_)med(ication)?s?(_|$)|pharm",
    "measurement": r"loinc|(^|_)lab|test",
}
_NO_CODE = r"zip|postal|phone|npi|amount|amt|cost|paid|charge|price|(^|_)(age|seq|line|year)|name|desc|text|label"
_US_SWITCH = datetime.date(2015, 10, 1)
_MOST_KINDS = 8


@dataclass(frozen=True)
class Coded:
    columns: list[Column]
    vocabulary: object  # as the mapping file has it
    domain: str
    why: str


def coded_columns(table: Profile, free: list[Column], start: Column | None) -> list[Coded]:
    """Numbered columns, such as dx1 to dx12, are judged together, with those that are empty so far."""
    groups = defaultdict(list)
    for column in table.columns:
        if (column in free or not column.filled) and not column.named(_NO_CODE):
            groups[re.sub(r"(?<!icd)(?<!icd1)(?<!\d)\d+$", "", column.name)].append(column)
    return [found for group in groups.values() if (found := _judge(table, group, start))]


def _judge(table: Profile, group: list[Column], start: Column | None) -> Coded | None:
    rows: Counter[str] = sum((Counter(one.values) for one in group), Counter())
    known: dict[str, dict[str, str | None]] = defaultdict(dict)
    for name in VOCABULARIES:
        for column in group:
            known[name] |= column.known.get(name, {})

    def share(codes: set[str]) -> float:
        return sum(rows[code] for code in codes) / (rows.total() or 1)

    hint = _domain_in(group[0].name)
    named = bool(hint) or group[0].named(r"code|(^|_)cd|snomed|sct|concept")
    liked = hint or _domain_in(table.name)
    chosen: list[str] = []
    left = set(rows)
    while True:
        gains = {name: share(left & set(codes)) for name, codes in known.items()}
        if (most := max(gains.values())) < 0.02:
            break
        near = [name for name, gain in gains.items() if gain >= 0.9 * most]
        near = [name for name in near if VOCABULARIES[name] == liked] or near
        best = max(near, key=gains.__getitem__)
        if not chosen and len({VOCABULARIES[name] for name in near}) > 1 and most >= 0.5:
            return Coded(group, TODO, liked or TODO, f"The values fit {' and '.join(near)} alike. Say which.")
        chosen.append(best)
        left -= set(known[best])
    found = 1 - share(left) if rows else 0
    if found < 0.5:
        if not (hint and len(rows) > _MOST_KINDS) and not (named and found >= 0.1):
            return None
        why = f"Only {found:.0%} of the values are in a vocabulary. Name theirs, list local_codes, or remove the entry."
        return Coded(group, TODO, liked or TODO, why)
    domains = Counter(domain for name in chosen for domain in known[name].values() if domain in DOMAINS)
    domain = VOCABULARIES[chosen[0]] or next(iter(domains.most_common(1)), ("observation", 0))[0] or TODO
    why = f"{found:.0%} of the sampled values are in {' or '.join(chosen)}."
    if all(re.fullmatch(r"\d{1,8}(\.\d+)?", code) for code in rows):  # any number is some vocabulary's code
        if len(rows) <= _MOST_KINDS and all(len(code) < 3 for code in rows):
            return None
        if not named:
            return Coded(group, TODO, domain, f"{why} Numbers can fit by chance: confirm it, or remove the entry.")
    if re.search("reason|indication|family|allerg|admi?t", f"{table.name} {group[0].name}"):
        return Coded(group, TODO, domain, f"{why} Are they the patient's own findings? If not, remove the entry.")
    if len(chosen) == 1:
        return Coded(group, chosen[0], domain, why)
    own = {name: set(known[name]).difference(*(known[one] for one in chosen if one != name)) for name in chosen}
    way = _by_column(table, group, own) or (start and _by_date(table, group, own, start))
    return Coded(group, way or chosen, domain, why if way else f"{why} A code that is in both stays unmapped.")


def _domain_in(name: str) -> str | None:
    return next((domain for domain, words in _DOMAIN_WORDS.items() if re.search(words, name)), None)


def _uses(table: Profile, group: list[Column], beside: str) -> str:
    """A FROM clause of each use of a code, with the value `beside` it. Its one parameter is the list of codes."""
    cells = f"SELECT {beside} AS beside, unnest([{', '.join(text(one.name) for one in group)}]) AS code"
    return f"({cells} FROM {table.relation}) WHERE code IN (SELECT unnest(?::VARCHAR[]))"


def _by_column(table: Profile, group: list[Column], own: dict[str, set[str]]) -> dict[str, object] | None:
    """A column each of whose values goes with one vocabulary. `own` has the codes that are in no other."""
    for column in table.others:
        if column in group or column.distinct > _MOST_KINDS:
            continue
        seen: dict[str, Counter[str]] = {value.upper(): Counter() for value in column.values}
        query = f"SELECT beside, count(*) FROM {_uses(table, group, f'upper({text(column.name)})')} GROUP BY 1"
        for name, codes in own.items():
            for value, rows in table.ask(query, list(codes)):
                seen.setdefault(value or "", Counter())[name] = rows
        tops = {value: counts.most_common(1)[0] for value, counts in seen.items() if counts}
        pure = all(rows >= 0.98 * seen[value].total() for value, (_, rows) in tops.items())
        if pure and {name for name, _ in tops.values()} == set(own):
            values = {value: tops[value][0] if value in tops else TODO for value in sorted(seen)}
            return {"column": column.name, "values": values}
    return None


def _by_date(table: Profile, group: list[Column], own: dict[str, set[str]], start: Column) -> dict[str, object] | None:
    if len(own) != 2 or len(start.date_formats) != 1:
        return None
    query = f"SELECT min(beside), max(beside) FROM {_uses(table, group, table.date_of(start))}"
    spans = [(table.ask(query, list(codes))[0], name) for name, codes in own.items()]
    if not all(days[0] for days, _ in spans):
        return None
    ((_, last), before), ((first, _), after) = sorted(spans)
    if last >= first:
        return None
    return {"before": before, "switch": str(_US_SWITCH if last < _US_SWITCH <= first else first), "after": after}
