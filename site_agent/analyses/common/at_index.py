"""Tallies whose strata are taken at each member's index date."""

from collections.abc import Sequence
from dataclasses import replace

from site_agent.analyses.base import SiteAnalysis
from site_agent.compile.anchors import Anchors
from site_agent.compile.strata import dimensions, index_strata
from site_agent.compile.tally import Headcount, Tally
from site_agent.privacy.caps import Cap, row_share, value_shares
from site_agent.warehouse.sql import Part, Sql, column, sql
from specs.language.model import Analysis
from specs.protocol.quantities import MEASURED, SQUARES, VALUES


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


def moments(kind: SiteAnalysis[Analysis], name: str, limits: tuple[float, float], **keys: str) -> list[Headcount]:
    """The cells that give the mean and the spread of the column `name`."""
    value, most = sql("CAST(:x AS DOUBLE)", x=column(name)), kind.analysis.event_cap
    values, squares = value_shares(value, Cap(*limits), most or 1)
    shares = {MEASURED: row_share(most), VALUES: values, SQUARES: squares}
    return [kind.count(quantity, sql(":x IS NOT NULL", x=value), share, **keys) for quantity, share in shares.items()]
