"""A search over a vocabulary's files, and a study in one line that can be checked by eye."""

import csv
from collections import defaultdict
from functools import cache

from specs.language.model import All, AnyOf, Has, Not
from specs.protocol.messages import Concept
from specs.support.spelling import name_key


@cache
def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def concept(id, name, domain, match="name", concept_class="Disorder", standard=True):
    return Concept(
        id=id, name=name, domain=domain, vocabulary="Test", concept_class=concept_class, standard=standard,
        match=match, score=1,
    )  # fmt: skip


def searcher(folder):
    usable = {row["concept_id"]: row for row in rows(folder / "CONCEPT.csv") if row["standard_concept"]}
    labels = defaultdict(list)
    for row in usable.values():
        labels[name_key(row["concept_name"])].append((row, "name"))
    for synonym in rows(folder / "CONCEPT_SYNONYM.csv"):
        if row := usable.get(synonym["concept_id"]):
            labels[name_key(synonym["concept_synonym_name"])].append((row, "synonym"))

    def search(text, domains):
        return [
            concept(int(row["concept_id"]), row["concept_name"], row["domain_id"], match, row["concept_class_id"],
                    row["standard_concept"] == "S")
            for row, match in labels.get(name_key(text), [])
            if row["domain_id"] in domains
        ]  # fmt: skip

    return search


def outline(study):
    """Entry, then each line of `where`, then the period, the strata and the analysis."""
    (analysis,) = study.analyses
    parts = [_events(study, study.cohort)]
    if study.period:
        parts.append(f"period {_period(study.period)}")
    if study.by:
        parts.append("by " + " ".join(one if isinstance(one, str) else "age" for one in study.by))
    asked = [analysis.kind, _named(study, analysis.outcome)] if analysis.kind != "count" else ["count"]
    for option in ("days", "period", "lookback"):
        if (value := getattr(analysis, option, None)) is not None:
            asked.append(f"{option} {_period(value) if option == 'period' else value}")
    return "; ".join([*parts, " ".join(asked)])


def _period(period):
    return f"{period.from_ or ''}..{period.to or ''}"


def _named(study, name):
    events = study.events.get(name)
    if name == "last_observed_day":
        return "latest"
    if not events or events.table:
        return name
    return f"{{{_events(study, events)}}}" if events.entry else _events(study, events)


def _events(study, events):
    lines = [_criterion(study, line) for line in events.where]
    if events.entry:
        return "; ".join(
            [
                _named(study, events.entry),
                *lines,
                *([f"pick {events.pick}"] if events.pick else []),
            ]
        )
    source = "|".join(_named(study, name) for name in events.of)
    if events.shift:
        return f"start({source})"
    return f"{events.pick}({source})" if events.pick else source + "".join(f"[{line}]" for line in lines)


def _criterion(study, line):
    match line:
        case Has():
            assert line.anywhere
            days = "" if line.days in ((None, 0), (None, None)) else f" days {line.days}"
            return ("had " if line.days == (None, 0) else "has ") + _named(study, line.has) + days
        case Not():
            return "not " + _criterion(study, line.not_)
        case All():
            return f"({' and '.join(_criterion(study, part) for part in line.all)})"
        case AnyOf():
            return f"({' or '.join(_criterion(study, part) for part in line.any)})"
    ((key, value),) = line.given()
    if key == "observed":
        return f"observed {value.before}"
    if key == "date":
        return f"{value.ge or ''}..{value.le or ''}"
    return "age " + " ".join(f"{op} {years:g}" for op, years in value.limits()) if key == "age" else value[0]
