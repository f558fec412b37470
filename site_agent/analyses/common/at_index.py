"""Tallies whose strata are taken at each member's index date."""

from collections.abc import Sequence
from dataclasses import replace

from site_agent.analyses.base import SiteAnalysis
from site_agent.compile.anchors import Anchors
from site_agent.compile.noisy_tables import with_cuts
from site_agent.compile.strata import dimensions, index_strata
from site_agent.compile.tally import Headcount, Tally
from site_agent.privacy.caps import Cap, centred_shares, is_surplus_entry, row_share, value_shares
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import Part, Sql, column, columns, sql
from specs.language.model import Analysis
from specs.protocol.draws import FINEST
from specs.protocol.quantities import CAPPED, CENTRED, MEASURED, MEMBERS, SQUARES, VALUES

# Values vary over about an eighth of their limits, so chance moves their sum less than it moves their count.
_FINER = (10, 5)


def index_tallies(
    anchors: Anchors,
    counts: Sequence[Headcount],
    one_each: bool,
    where: Sql | None = None,
    keep: Sequence[str] = ("person_id",),
    **more: Part,
) -> list[Tally]:
    """Overall, and in the study's strata. `more` are the columns that the counts read."""
    rows = anchors.select("members", where, keep, **more, **index_strata(anchors))
    overall = Tally(rows, counts, one_each=one_each)
    by = dimensions(anchors.statement, anchors.statement.study.period)
    return [overall, replace(overall, dimensions=by)] if by else [overall]


def with_overall(tallies: list[Tally], cuts: bool = True) -> list[Tally]:
    """`index_tallies` for noise. The cohort's size is not drawn again, and only the overall row tells who was cut."""
    overall, *strata = tallies
    sums = [count for count in overall.counts if count.quantity == MEMBERS and count.share]
    counts = [count for count in overall.counts if count.quantity != MEMBERS] + sums + list(map(with_cuts, sums)) * cuts
    strata = [replace(one, counts=[count for count in one.counts if not count.of_cuts]) for one in strata]
    return [replace(overall, counts=counts)] * bool(counts) + strata


def first_entries(kind: SiteAnalysis[Analysis], tallies: list[Tally], members: Table) -> list[Tally]:
    """Keeps each person's first entries, up to the cap, so that all tables have the same ones and none is shrunk.

    A last tally counts the persons who had more, with noise that follows the table of the `members`.
    """
    statement = kind.statement
    ties = columns(tallies[0].rows.without("person_id", "start_date", "end_date").columns)
    entries = statement.changed(tallies[0].rows, surplus=is_surplus_entry(kind.analysis.event_cap, ties))
    rows = statement.where(entries, sql("surplus = 0"))
    cut = Headcount(kind.analysis.label, CAPPED, sql("surplus = 1"), None, CAPPED.at(MEMBERS.name), members.secondary())
    return [*(replace(one, rows=rows) for one in tallies), Tally(entries, [cut])]


def with_persons(events: Headcount) -> list[Headcount]:
    """A sum of events with its persons, who tell how far events cluster, and with those whose events were cut."""
    return [events, replace(events, share=None, table=events.table.secondary()), with_cuts(events)]


def centred_moments(
    kind: SiteAnalysis[Analysis], name: str, limits: tuple[float, float], **keys: str
) -> list[Headcount]:
    """`moments` for noise. The first counts those with a value."""
    value, most = sql("CAST(:x AS DOUBLE)", x=column(name)), kind.analysis.event_cap
    has_value, label, measured = sql(":x IS NOT NULL", x=value), kind.analysis.label, Table()
    values, squares = (
        Headcount(label, quantity, has_value, share, keys, Table(1, 2 * FINEST, measured, finer))
        for quantity, share, finer in zip(CENTRED, centred_shares(value, Cap(*limits), most or 1), _FINER, strict=True)
    )
    cuts = replace(with_cuts(replace(values, quantity=VALUES)), table=measured.secondary())
    return [Headcount(label, MEASURED, has_value, row_share(most), keys, measured), values, squares, cuts]


def moments(kind: SiteAnalysis[Analysis], name: str, limits: tuple[float, float], **keys: str) -> list[Headcount]:
    """The cells that give the mean and the spread of the column `name`."""
    value, most = sql("CAST(:x AS DOUBLE)", x=column(name)), kind.analysis.event_cap
    values, squares = value_shares(value, Cap(*limits), most or 1)
    shares = {MEASURED: row_share(most), VALUES: values, SQUARES: squares}
    label, has_value = kind.analysis.label, sql(":x IS NOT NULL", x=value)
    return [Headcount(label, quantity, has_value, share, keys) for quantity, share in shares.items()]
