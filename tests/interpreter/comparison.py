"""Holds what a site answers against what the interpreter finds."""

from collections import defaultdict

import pytest

from site_agent.plan import StudyPlan
from site_agent.warehouse.sql import sql
from specs.analyses.feasibility import screening
from specs.language.labels import STANDARD_AGES, age_labels, calendar_label
from specs.language.model import CALENDAR
from specs.language.structure import has_deaths
from specs.protocol.cells import from_arrow
from tests.interpreter.analyses import key
from tests.interpreter.arms import WEIGHTS, Interpretation
from tests.interpreter.clustering import check_products
from tests.interpreter.cooccurrence import PAIR_SUMS
from tests.interpreter.events import Chart
from tests.interpreter.world import FAR, date_of, day_of, exact, span_of

_SUMS = ("values", "squares")


def cohort_rows(site, study):
    statement = StudyPlan(study, site.local).statement
    rows = statement.distinct(statement.build(statement.study.cohort))
    query = "SELECT person_id, start_date, end_date FROM :rows WHERE person_id IN (SELECT person_id FROM people)"
    found = site.warehouse.fetch(statement.finish(sql(query, rows=rows.table))).to_pylist()
    return sorted({(row["person_id"], day_of(row["start_date"]), day_of(row["end_date"])) for row in found})


def released(site, study):
    """The cells, or the reason why the site cannot answer."""
    answer = site.answer(study.as_data(), "tester", "study-1")
    assert answer.reply.status in ("ok", "cannot_answer"), answer.reply.error
    if answer.reply.status == "cannot_answer":
        return answer.reply.error.message
    # test_comparison.py has the profiles, and test_curves.py what is unseen.
    cells = (
        one
        for one in from_arrow(answer.release.arrow)
        if not (one.profile or one.quantity in ("unseen", "unseen_variance"))
    )
    return {key(cell.analysis, cell.quantity, cell.stratum): cell for cell in cells}


def capture(persons, least):
    observed = [person.periods for person in persons if person.periods]
    return sorted(one[0][0] for one in observed)[least - 1], sorted(one[-1][1] for one in observed)[-least]


def _shown(study, name, span):
    """Calendar strata lie within the site's capture and the study's period."""
    (first, last), stratum = span_of(study.period), dict(name[2])
    ends = date_of(max(first, span[0])), date_of(min(last, span[1]))
    return bool(screening(study)) or all(
        calendar_label(unit, ends[0]) <= stratum[unit] <= calendar_label(unit, ends[1])
        for unit in CALENDAR
        if unit in stratum
    )


def expected(site, study, persons):
    fewest = 1 if site.policy.public_data else site.policy.min_cell
    found, span = Interpretation(study, persons, fewest), capture(persons, fewest)
    deaths = sorted(person.death for person in persons if person.death < FAR)
    if has_deaths(study, study.cohort) and len(deaths) >= fewest:
        span = span[0], max(span[1], deaths[-fewest])
    return found.rows, {name: shares for name, shares in found.cells.items() if _shown(found.study, name, span)}


def _analysis(study, name):
    return next((one for one in study.analyses if one.name == name[0]), None)


def has_sum(study, name):
    analysis, quantity = _analysis(study, name), name[1]
    if getattr(analysis, "kind", None) == "incidence":
        return quantity == "members" or (quantity == "cases" and analysis.washout is not None)
    if quantity in WEIGHTS or (analysis and _is_time(study, name)):
        return True
    if quantity in PAIR_SUMS:
        return bool(analysis.adjust)
    return quantity in (*_SUMS, "banded_cases") or (getattr(analysis, "per", None) == "events" and quantity != "capped")


def _limits(study, name):
    analysis = _analysis(study, name)
    lines = {line.name: line for line in getattr(analysis, "characteristics", getattr(analysis, "covariates", ()))}
    return map(exact, lines.get(dict(name[2]).get("characteristic"), analysis).limits)


def _most_events(study, name):
    analysis = _analysis(study, name)
    if name[1] == "banded_cases":
        return len(age_labels(STANDARD_AGES))
    return analysis.cap if analysis.kind == "incidence" or getattr(analysis, "per", None) == "events" else 1


def capped_share(study, name, amounts):
    """What a person adds to a sum at a site that rounds."""
    most = _most_events(study, name)
    if name[1] not in _SUMS:
        return sum(amounts) if _is_time(study, name) or name[1] in WEIGHTS else min(sum(amounts), most)
    low, high = _limits(study, name)
    total = sum(min(max(value, low), high) ** (1 + _SUMS.index(name[1])) for value in amounts)
    return total * min(len(amounts), most) / len(amounts)


def _is_time(study, name):
    kind = _analysis(study, name).kind
    return name[1] == "members" and (kind == "incidence" or (kind == "compare" and "outcome" in dict(name[2])))


def _is_cut(study, name, amounts):
    if name[1] not in _SUMS:
        return capped_share(study, name, amounts) != sum(amounts)
    low, high = _limits(study, name)
    return len(amounts) > _most_events(study, name) or not all(low <= value <= high for value in amounts)


def _persons(name, amounts):
    """A sum of values rests on those with a value other than 0."""
    return sum(name[1] not in _SUMS or any(values) for values in amounts)


def _total(name, shares):
    return float(sum(amount ** (2 if name[1] == "squares" else 1) for amounts in shares.values() for amount in amounts))


def _unlisted(study, truth):
    """Takes out what a `top` leaves out of a stratum: all past twice its limit. Returns the largest of those."""
    rankings, largest = defaultdict(list), {}
    for name, shares in truth.items():
        if name[1] == "listed":
            stratum = dict(name[2])
            label = stratum.pop("concept", None) or stratum.pop("sequence")
            rankings[key(name[0], "unlisted", stratum)].append((-len(shares), len(label), label, name))
    for name, rows in rankings.items():
        for persons, _, _, row in sorted(rows)[2 * _analysis(study, name).limit :] if name[2] else ():
            largest.setdefault(name, -persons)
            del truth[row]
    return largest


def _lacks_a_part(study, analysis, truth, persons):
    """A comparison needs both arms, and records of each outcome and treatment."""
    treatment = analysis.on_treatment
    sets = (*analysis.outcome, *((treatment.target, treatment.comparator) if treatment else ()))
    arms = {dict(name[2])["arm"] for name in truth if name[:2] == (analysis.name, "remaining")}
    return len(arms) < 2 or not all(_recorded(study, name, persons) for name in sets)


def _recorded(study, name, persons):
    return any(Chart(study, person).events(name) for person in persons)


def _without_unseen_controls(study, truth, cells, persons):
    """A negative control that nobody has may be left out."""
    sent = {dict(name[2]).get("outcome") for name in cells}
    controls = {one for analysis in study.analyses for one in getattr(analysis, "negative_controls", ())}
    unseen = {one for one in controls - sent if not _recorded(study, one, persons)}
    return {name: shares for name, shares in truth.items() if dict(name[2]).get("outcome") not in unseen}


def _finds_nothing(study, analysis, truth, persons):
    if analysis.kind == "compare":
        return _lacks_a_part(study, analysis, truth, persons)
    sought = ("both",) if analysis.kind == "cooccurrence" else ("cases", "listed", "values")
    found = (name for name in truth if name[0] == analysis.name and name[1] in sought)
    return analysis.kind not in ("count", "baseline") and not any(_total(name, truth[name]) for name in found)


def _close(x, y):
    return None not in (x, y) and x == pytest.approx(y, rel=1e-7, abs=1e-5)


def _same(study, compiled, interpreted):
    pairs = {name: (compiled.get(name), interpreted.get(name)) for name in compiled | interpreted}
    differing = {name: (x, y) for name, (x, y) in pairs.items() if x != y and not _close(x, y)}
    assert not differing, f"(compiled, interpreted): {differing}\n{study.as_data()}"


def check_exact(site, study, persons, may_decline=True):
    """Returns the cohort's rows."""
    rows, truth = expected(site, study, persons)
    _same(study, dict.fromkeys(cohort_rows(site, study), 1), dict.fromkeys(rows, 1))
    if isinstance(cells := released(site, study), str):
        nothing = (_finds_nothing(study, analysis, truth, persons) for analysis in study.analyses)
        assert may_decline and (not rows or screening(study) or any(nothing)), cells
        return rows
    truth = _without_unseen_controls(study, truth, cells, persons)
    cells, left_out = check_products(study, cells, truth), _unlisted(study, truth)
    wanted = {name: n for name, shares in truth.items() if (n := _persons(name, shares.values()))} | left_out
    _same(study, {name: cell.persons.high for name, cell in cells.items() if cell.persons.high}, wanted)
    sums = {name: _total(name, truth.get(name, {})) for name in cells if has_sum(study, name)}
    _same(study, {name: cell.sum.high for name, cell in cells.items() if cell.sum}, sums)
    return rows


def check_rounded(site, study, persons):
    """Returns the cells, or the reason why the site cannot answer."""
    if isinstance(cells := released(site, study), str):
        return cells
    policy, truth = site.policy, _without_unseen_controls(study, expected(site, study, persons)[1], cells, persons)
    cells = check_products(study, cells, truth, capped_share)
    for name, shares in truth.items():
        if name not in cells:
            stratum = {part: label for part, label in name[2] if part not in ("concept", "sequence")}
            assert name[1] == "listed", name
            assert len(shares) <= cells[key(name[0], "unlisted", stratum)].persons.high, name
    for name, cell in cells.items():
        if name[1] == "unlisted":
            continue
        amounts = truth.get(name, {}).values()
        if name[1] in _SUMS:
            low, high = _limits(study, name)
            amounts = [[min(max(value, low), high) for value in values] for values in amounts]
        count = _capped_persons(study, name, truth) if name[1] == "capped" else _persons(name, amounts)
        assert cell.persons.low <= count <= cell.persons.high, (name, count, cell)
        if count < policy.min_cell:
            assert (cell.persons.low, cell.persons.high) == (0, policy.min_cell - 1), name
            assert name[1] != "listed"
        else:
            assert cell.persons.high - cell.persons.low == policy.round_to - 1, name
        if cell.sum:
            shares = [capped_share(study, name, amounts) for amounts in truth.get(name, {}).values()]
            total = float(sum(shares))
            _check_width(study, name, cell, shares)
            assert cell.sum.low - 1e-6 <= total <= cell.sum.high + 1e-6, (name, total, cell)
    return cells


def _check_width(study, name, cell, shares):
    """A sum is wider than anyone's share, unless it has been cut to what the count and the limits alone tell."""
    most = _most_events(study, name)
    if name[1] in _SUMS:
        low, high = (float(limit) for limit in _limits(study, name))
        edges = [0, *(one ** (1 + _SUMS.index(name[1])) * times for one in (low, high) for times in (1, most))]
    else:
        edges = [1, most, *(cell.sum.high / cell.persons.high,) * (cell.sum.high % cell.persons.high == 0)]
    known = {edge * persons for edge in edges for persons in (cell.persons.low, cell.persons.high)}
    assert known & {cell.sum.low, cell.sum.high} or cell.sum.high - cell.sum.low >= max(map(abs, shares)), cell


def _capped_persons(study, name, truth):
    stratum = dict(name[2])
    of = key(name[0], stratum.pop("of"), stratum)
    return sum(_is_cut(study, of, amounts) for amounts in truth.get(of, {}).values())
