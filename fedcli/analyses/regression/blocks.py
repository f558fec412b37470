"""A regression's headline, which is about its first coefficient, and its tables."""

from collections.abc import Iterator

from fedcli.analyses.common.averages import unit_of
from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import absent_sites, mark, share_by_site
from fedcli.rows import Row
from specs.analyses.regression import Regression
from specs.analyses.regression.terms import TIMES, Coefficient, coefficients
from specs.language.model import Study
from specs.language.readback.words import MEMBER, capital, listed, number, window

_MOST_NAMED = 5  # of the terms adjusted for


def regression_answer(study: Study, analysis: Regression, found: Findings) -> str:
    first = coefficients(analysis.terms)[0]
    if analysis.days:
        outcome = f"{found.names.subject(analysis.outcome)} {window(analysis.days, MEMBER)}"
        subject = f"the {analysis.measure.replace('_', ' ')} of {outcome}"
    else:
        subject = f"the difference in mean {found.names.measured(analysis.outcome)}"
    subject += f" for {_title(study, first)}"
    if len(first.factors) == 1 and (held := analysis.held_at(first.factors[0][0])):
        subject += f", where {held},"
    row = found.row(analysis.measure, item=first.label)
    if not row or row.estimate is None:
        lack = (
            "too few sites have enough persons and cases for it"
            if _has_model(analysis, found)
            else "no site has a model"
        )
        return f"{subject} cannot be estimated: {lack}, and the caveats say why"
    unit = None if analysis.days else unit_of(study, analysis.outcome)
    others = [term.label for term in analysis.plain_terms if term.label not in (one.label for one, _ in first.factors)]
    adjusted = (
        f"{len(others)} other terms"
        if len(others) > _MOST_NAMED
        else listed(others).replace("_", " ")
        if others
        else ""
    )
    text = f"{subject} is {numbers.point(row)}{f' {unit}' if unit else ''}{numbers.interval_in_words(row)}"
    text += f", adjusted for {adjusted}" if adjusted else ", with no other term"
    used = row.sites_used or []
    return text + f", from {listed(used)} alone" * (len(used) < len(found.answered))


def regression_blocks(study: Study, analysis: Regression, found: Findings) -> Iterator[Block]:
    measure, columns = analysis.measure, coefficients(analysis.terms)
    if _has_model(analysis, found):
        yield from _pooled(study, analysis, found)
    lines = [
        TableLine(title, [numbers.count(found.row(name, site)) for site in found.answered])
        for title, name in (("Persons in the model", "persons"), ("Cases", "events"))
        if found.row(name)
    ]
    for column in columns:
        rows = (found.row(measure, site, item=column.label) for site in found.answered)
        lines.append(TableLine(_title(study, column), list(map(_estimate, rows))))
    yield TableBlock(["", *found.answered], lines, "At each site")
    yield from absent_sites(found.answers)
    yield from share_by_site(found, "lost_early", "Left out, as not followed through the window")
    if analysis.model == "linear" or not all(term.where for term in analysis.plain_terms):
        yield from share_by_site(found, "missing", "Left out for a missing value")
    if lacking := [
        f"{term} {numbers.count(row)}" for term, row in found.items("missing").items() if term and row.count_low
    ]:
        yield aside(f"Missing, by term: {'; '.join(lacking)}.")


def _pooled(study: Study, analysis: Regression, found: Findings) -> Iterator[Block]:
    measure, lines = analysis.measure, []
    has_random = any(row.pooling == "random" for row in found.items(measure).values())
    for column in coefficients(analysis.terms):
        best, common = found.row(measure, item=column.label), found.common(measure, item=column.label)
        best = best if best and best.estimate is not None else None
        cells = [str(len(best.sites_used or ())) if best else "0", _estimate(common)]
        cells += [_estimate(best if best and best.pooling == "random" else None)] * has_random
        lines.append(TableLine(_title(study, column), cells, mark(best) if best else None))
    headings = ["Common effect", "Random effects"] if has_random else ["Estimate"]
    caption = f"{capital(measure.replace('_', ' '))}s (95% CI), each adjusted for the other terms"
    yield TableBlock(["Term", "Sites", *headings], lines, caption, numbers.scale_of(measure))
    if has_random:
        yield aside("A common effect takes all sites to be alike. Random effects, which are plotted, let them differ.")
    for term in analysis.terms:
        if held := analysis.held_at(term):
            yield aside(f"The estimate for {term.label} is that where {held}.")
    if any(term.interaction for term in analysis.terms):
        how = "multiplies one term's ratio" if analysis.days else "adds to one term's difference"
        yield aside(f"An interaction {how}, at that level of the other or for each step of it.")


def _has_model(analysis: Regression, found: Findings) -> bool:
    return any(row.estimate is not None for row in found.items(analysis.measure).values())


def _estimate(row: Row | None) -> str:
    return numbers.with_interval(row) if row and row.estimate is not None else numbers.NOTHING


def _title(study: Study, column: Coefficient) -> str:
    """A coefficient with its reference or its unit."""
    titles = []
    for term, level in column.factors:
        if term.variable:
            unit = unit_of(study, term.variable) or ""
            unit = unit.removesuffix("s") if term.per == 1 and unit in ("years", "days") else unit
            titles.append(f"{term.label} (per {f'{number(term.per)} {unit}'.strip()})")
        else:
            titles.append(term.level_label(level) + f" (against {term.reference})" * bool(term.categories))
    return TIMES.join(titles).replace("_", " ")
