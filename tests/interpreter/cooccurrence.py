"""The cells of each pair of conditions, from a two-by-two table in each stratum."""

from collections import Counter, defaultdict
from fractions import Fraction

from specs.analyses.cooccurrence import CONFOUNDER_CUTS

PAIR_SUMS = ("concordant", "discordant", "concordant_split", "discordant_split")


def described(analysis, entry, last_followed):
    """A person's confounders and conditions, or None if they are followed on no day of the window."""
    if not entry.period:
        return None
    chart, index, (first, last) = entry.chart, entry.event.start, analysis.days
    opens = entry.period[0] if first is None else max(entry.period[0], index + first)
    closes = last_followed if last is None else min(last_followed, index + last)
    if opens > closes:
        return None
    values = {
        "age": chart.person.age(index),
        "follow_up": closes - opens + 1,
        "visit_days": len({row["start"] for row in chart.person.records["visit"]} & set(range(opens, closes + 1))),
    }
    levels = {name: x if x is None else sum(cut <= x for cut in CONFOUNDER_CUTS[name]) for name, x in values.items()}
    levels["sex"] = chart.person.groups["sex"][1]
    has = {name for name in analysis.conditions if any(opens <= one.start <= closes for one in chart.events(name))}
    return tuple(levels[name] for name in analysis.adjust), has


def pair_cells(analysis, persons):
    """From {person: what `described` gave}: quantity, keys, and {person: their share}."""
    yield "members", {}, dict.fromkeys(persons, 1)
    for name in analysis.conditions:
        yield "cases", {"condition": name}, {person: 1 for person, (_, has) in persons.items() if name in has}
    for first, second in analysis.pairs:
        keys, cells, tables = {"first": first, "second": second}, defaultdict(list), defaultdict(Counter)
        for person, (stratum, has) in persons.items():
            cell = "dcba"[2 * (first in has) + (second in has)]
            cells[cell].append(person)
            tables[stratum][cell] += 1
        yield "both", keys, dict.fromkeys(cells["a"], 1)
        for quantity in PAIR_SUMS if analysis.adjust else PAIR_SUMS[:2]:
            x, y = "ad" if quantity.startswith("concordant") else "bc"
            total = sum(
                Fraction(t[x] * t[y], t.total()) * (Fraction(t["b"] + t["c"], t.total()) if "split" in quantity else 1)
                for t in tables.values()
            )
            fewer = min(cells[x], cells[y], key=len)
            yield quantity, keys, {person: total / len(fewer) for person in fewer}
