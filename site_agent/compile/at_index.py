"""The analyses whose strata are taken at index: count, distribution, baseline and top."""

from collections.abc import Sequence
from dataclasses import replace

from site_agent.compile.anchors import Anchors
from site_agent.compile.members import is_recurrent, members
from site_agent.compile.nearby import same_key, sequence_label
from site_agent.compile.statement import Statement
from site_agent.compile.strata import at_index, dimension, settled_band
from site_agent.compile.tally import Listing, Quantity, Share, Tally, Values, square_limits
from site_agent.warehouse.sql import Part, Sql, column, flag, sql
from specs.analyses.baseline import Baseline
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.risk import Risk
from specs.analyses.top import Top
from specs.language import model
from specs.language.labels import bin_labels
from specs.language.structure import reads_results

_LISTED = 1000  # more than a `top` shows, since sites rank differently


def index_tallies(
    anchors: Anchors,
    quantities: Sequence[Quantity],
    one_each: bool,
    where: Sql | None = None,
    keep: Sequence[str] = ("person_id",),
    **more: Part,
) -> list[Tally]:
    """Overall, and in the study's strata."""
    statement, study = anchors.statement, anchors.statement.study
    strata = {f"stratum_{n}": stratum for n, stratum in enumerate(study.by)}
    rows = anchors.select(
        "members", where, keep, **more, **{name: at_index(anchors, one) for name, one in strata.items()}
    )
    overall = Tally(rows, quantities, one_each=one_each)
    dimensions = [dimension(statement, one, name, study.period) for name, one in strata.items()]
    return [overall, replace(overall, dimensions=dimensions)] if dimensions else [overall]


def event_counter(analysis: Count | Risk | Distribution) -> Share | None:
    return Share(sql("1"), 1, analysis.cap) if analysis.per == "events" else None


def count(statement: Statement, analysis: Count) -> list[Tally]:
    anchors = members(statement, "distinct" if analysis.per == "events" else "all")
    return index_tallies(
        anchors, [Quantity(analysis.label, "members", share=event_counter(analysis))], not is_recurrent(statement)
    )


def _moments(
    analysis: str, name: str, limits: tuple[float, float], counter: Share | None, keys: dict[str, str]
) -> list[Quantity]:
    value, (low, high), most = sql("CAST(:x AS DOUBLE)", x=column(name)), limits, counter.high if counter else 1
    measured = sql(":x IS NOT NULL", x=value)
    least_square, most_square = square_limits(low, high)
    limited = sql("GREATEST(LEAST(:x, :high), :low)", x=value, low=low, high=high)
    beyond = sql(":x <> :limited", x=value, limited=limited)
    values = Share(value, min(low, low * most), max(high, high * most), Values(limited, beyond, most))
    squares = Share(
        sql(":x * :x", x=value),
        least_square,
        most_square * most,
        Values(sql(":x * :x", x=limited), beyond, most),
    )
    shares = {"measured": counter, "values": values, "squares": squares}
    return [Quantity(analysis, quantity, measured, share, keys) for quantity, share in shares.items()]


def distribution(statement: Statement, analysis: Distribution) -> list[Tally]:
    assert analysis.cuts and analysis.limits
    anchors = members(statement, "distinct" if analysis.per == "events" else "first")
    value, counter = anchors.bounds(analysis.variable), event_counter(analysis)
    quantities = [
        Quantity(analysis.label, "members", share=counter),
        *_moments(analysis.label, "x", analysis.limits, counter, {}),
    ]
    for n, label in enumerate(bin_labels(analysis.cuts)):
        quantities.append(Quantity(analysis.label, "binned", sql("bin = :n", n=n), counter, {"bin": label}))
    if reads_results(statement.study, analysis.variable):
        unbinned = sql("x IS NOT NULL AND bin > :last", last=len(analysis.cuts))
        quantities.append(Quantity(analysis.label, "open_ended", sql("x_open = 1"), counter))
        quantities.append(Quantity(analysis.label, "unbinned", unbinned, counter))
    values = {"x": value.typical, "x_open": flag(value.is_open), "bin": settled_band(value, analysis.cuts)}
    return index_tallies(anchors, quantities, analysis.per == "persons", None, ["person_id"], **values)


def baseline(statement: Statement, analysis: Baseline) -> list[Tally]:
    anchors = members(statement, "first")
    quantities, values = [Quantity(analysis.label, "members")], {}
    for n, line in enumerate(analysis.characteristics):
        name, keys = f"x{n}", {"characteristic": line.name}
        if line.where:
            values[name] = flag(anchors.holds(line.where))
            quantities.append(Quantity(analysis.label, "cases", sql(":x = 1", x=column(name)), keys=keys))
        elif line.variable and line.limits:
            values[name] = anchors.variable(line.variable)
            quantities += _moments(analysis.label, name, line.limits, None, keys)
            if reads_results(statement.study, line.variable):
                values[f"{name}_open"] = flag(anchors.bounds(line.variable).is_open)
                quantities.append(Quantity(analysis.label, "open_ended", sql(f"{name}_open = 1"), keys=keys))
    return index_tallies(anchors, quantities, True, None, ["person_id"], **values)


def top(statement: Statement, analysis: Top) -> list[Tally]:
    anchors = members(statement, "first")
    sequence = statement.study.variables.get(analysis.of)
    most = analysis.limit * 2  # in a stratum
    if isinstance(sequence, model.Sequence):
        tallies = index_tallies(anchors, [Quantity(analysis.label, "members")], True, x=anchors.evaluate(sequence))
        rows, listing = tallies[0].rows, Listing("sequence", "x", lambda text: sequence_label(sequence, text), most)
    else:
        search = anchors.search(analysis)
        tallies = index_tallies(anchors, [Quantity(analysis.label, "members")], True, keep=search.key)
        rows = statement.make(
            "listed",
            "SELECT :all, m.x FROM :members a JOIN :near m ON :same WHERE m.x <> 0",
            all=tallies[0].rows.select("a"),
            members=tallies[0].rows,
            near=search.matches(statement.events(analysis.of), x=column(analysis.field, "m")),
            same=same_key(search.key, "m"),
        )
        listing = Listing("concept", "x", str, most)
    return tallies + [
        replace(
            tally, rows=rows, one_each=False, listing=listing if tally.dimensions else replace(listing, most=_LISTED)
        )
        for tally in tallies
    ]
