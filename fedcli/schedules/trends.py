"""A history as the sections of a report: a trend per site, with gaps where a site gave no answer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fedcli.report.blocks import Block, CurvePlot, Paragraph, Point, Section, Series, TableBlock, TableLine
from fedcli.rows import POOLED
from fedcli.schedules import book, history
from fedcli.schedules.book import Schedule
from fedcli.schedules.history import PastRun
from fedcli.schedules.measures import Figure, Measure, has_changed, least_change, noise_reach
from fedcli.schedules.timing import local
from specs.protocol.counts import Z

_LEVELS, _GAP = "▁▂▃▄▅▆▇█", "·"
_LEVEL = 3  # of a figure that does not move
_LONGEST_SPARK = 20
_NOISE = "The noise is new whenever the dates or the data are, so figures move without cause. Ranges are of 95%."
_ABRIDGED = "* Only this count was repeated, since the site's steward had not approved the schedule."
_ABSENT = {"unreachable": "down", "cannot_answer": "cannot answer", "ok": "–"}


@dataclass(frozen=True)
class Trend:
    """A site's figure in each run, or the word for why it has none."""

    site: str
    steps: list[Figure | str]

    @property
    def texts(self) -> list[str]:
        return [step if isinstance(step, str) else step.text for step in self.steps]


def trend_up_to(run_id: str, last: int | None = None) -> list[Section]:
    """The trend section for a run's HTML report. Empty unless a schedule made the run."""
    if not (place := history.place_of(run_id)):
        return []
    return sections(book.load(place[0]), history.entries(place[0], last, until=place[1]), curves=True)


def sections(schedule: Schedule, entries: Sequence[PastRun], curves: bool = False) -> list[Section]:
    total = entries[-1].number
    runs = f"Runs {entries[0].number:,} to {total:,}" if len(entries) > 1 else f"Run {total:,}"
    blocks: list[Block] = [] if curves else [Paragraph(schedule.title, "answer")]  # a page has its own title
    blocks.append(Paragraph(f"{runs} of '{schedule.name}'. Times are in {schedule.zone}.", "aside"))
    sites = list(dict.fromkeys(site for entry in entries for site in entry.statuses))
    dates = [local(entry.started, schedule.zone) for entry in entries]
    measures = {measure.name: measure for entry in entries for measure in entry.measures}
    for name, measure in measures.items():
        trends = [*(_of_site(entries, name, site) for site in sites), _pooled(entries, measure)]
        blocks += [Paragraph(name[:1].upper() + name[1:], "heading"), _overview(trends, measure, sparks=not curves)]
        blocks += _curves(trends, measure, entries, dates) if curves else []
        blocks.append(_by_run(trends, dates))
    if not measures:
        statuses = [Trend(site, [entry.statuses.get(site, "not asked") for entry in entries]) for site in sites]
        blocks += [Paragraph("These runs have no headline figure to follow."), _by_run(statuses, dates)]
    elif any(set(entry.answered) != set(sites) for entry in entries):
        gaps = "A gap is no fall. A pooled figure needs every site that answered in any of these runs."
        blocks.append(Paragraph(gaps, "aside"))
    if any(one.sd for entry in entries for measure in entry.measures for one in measure.figures.values()):
        blocks.append(Paragraph(_NOISE, "aside"))
    if any(entry.abridged for entry in entries):
        blocks.append(Paragraph(_ABRIDGED, "aside"))
    return [Section("Trend", blocks)]


def _figure(entry: PastRun, name: str, site: str) -> Figure | None:
    return next((measure.figures.get(site) for measure in entry.measures if measure.name == name), None)


def _of_site(entries: Sequence[PastRun], name: str, site: str) -> Trend:
    def absent(entry: PastRun) -> str:
        status = entry.statuses.get(site, "not asked")
        return _ABSENT.get(status, status) if entry.asked else "unfinished"

    def step(entry: PastRun) -> Figure | str:
        figure = _figure(entry, name, site)
        return replace(figure, text=figure.text + "*" * (site in entry.abridged)) if figure else absent(entry)

    return Trend(site, list(map(step, entries)))


def _pooled(entries: Sequence[PastRun], measure: Measure) -> Trend:
    sites = {site for entry in entries for site in entry.answered}
    whole = [_figure(entry, measure.name, POOLED) if set(entry.answered) == sites else None for entry in entries]
    label = "Total" if measure.scale == "count" else "Pooled"
    if len(sites) < len({site for entry in entries for site in entry.statuses}):
        label += f" of {len(sites)} site{'s' * (len(sites) != 1)}"
    return Trend(label, [figure or "incomplete" for figure in whole])


def _overview(trends: Sequence[Trend], measure: Measure, sparks: bool) -> TableBlock:
    counts, reach = measure.scale == "count", noise_reach(len(trends))
    lines = [
        TableLine(
            trend.site,
            [trend.texts[0], trend.texts[-1], *[_change(trend, reach)] * counts, *[_spark(trend)] * sparks],
            role="pooled" if trend is trends[-1] else "plain",
        )
        for trend in trends
    ]
    return TableBlock(["Site", "First", "Latest", *["Change"] * counts, *["Trend"] * sparks], lines)


def _change(trend: Trend, reach: float) -> str:
    first, last = trend.steps[0], trend.steps[-1]
    if isinstance(first, str) or isinstance(last, str) or len(trend.steps) < 2:
        return "–"
    change, exact = least_change(first, last, reach), first.exact and last.exact
    if not has_changed(first, last, reach):
        return "none" if exact else "within noise" if first.sd or last.sd else "within rounding"
    return f"{'up' if change > 0 else 'down'} {'' if exact else '≥'}{abs(change):,.0f}"


def _spark(trend: Trend) -> str:
    """A step from one level to the next is at least as wide as the noise's 95% range, so that noise draws no trend."""
    steps = trend.steps[-_LONGEST_SPARK:]
    values = [None if isinstance(step, str) else step.value for step in steps]
    known, top = [value for value in values if value is not None] or [0], len(_LEVELS) - 1
    noise = 2 * Z * max(0 if isinstance(step, str) else step.sd for step in steps)
    middle, span = (min(known) + max(known)) / 2, max(max(known) - min(known), top * noise)
    low = min(known) if not noise else min(middle - span * _LEVEL / top, min(known))
    return "".join(
        _GAP if value is None else _LEVELS[min(round((value - low) / span * top), top) if span else _LEVEL]
        for value in values
    )


def _by_run(trends: Sequence[Trend], dates: Sequence[str]) -> TableBlock:
    rows = zip(dates, *(trend.texts for trend in trends), strict=True)
    return TableBlock(["Run", *(trend.site for trend in trends)], [TableLine(date, cells) for date, *cells in rows])


def _curves(
    trends: Sequence[Trend], measure: Measure, entries: Sequence[PastRun], dates: Sequence[str]
) -> Iterator[CurvePlot]:
    for trend in trends:
        floor = 0 if measure.scale == "count" else -math.inf
        points = [
            Point(
                (entry.started - entries[0].started).total_seconds(), date, max(step.value, floor), step.low, step.high
            )
            for entry, date, step in zip(entries, dates, trend.steps, strict=True)
            if isinstance(step, Figure) and step.value is not None
        ]
        if len(points) > 1 and measure.scale == "count":
            yield CurvePlot([Series(points)], trend.site, "number", joined=True, band="bounds")
        elif len(points) > 1 and measure.scale != "count":
            yield CurvePlot([Series(points)], trend.site, measure.scale, joined=True)
