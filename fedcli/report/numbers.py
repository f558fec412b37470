"""Counts and estimates as text. A count shows its range or its noise, is never below 0, and only none reads as 0."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fedcli.report.blocks import Scale
from fedcli.rows import Row
from specs.protocol.counts import Bounds, Z
from specs.protocol.quantities import DATA_CHECKS

NOTHING = "–"
RATE_UNIT = "per 1,000 person-years"
TOTALS = ("persons", "events")  # the measures that are a plain count
RATES = ("rate", "standardised_rate", "leave_one_out_rate")
SUMMARIES = ("mean", "sd", "q1", "median", "q3")  # of a variable, and in its unit
# By the last word of a measure's name, as in `odds_ratio` or `daily_dose_mean`.
_SCALES: dict[str, Scale] = {
    "ratio": "ratio",
    **dict.fromkeys(("share", "risk", "prevalence", "incidence"), "share"),
    **dict.fromkeys(("rate", "difference", *TOTALS, *SUMMARIES), "number"),
}
# Shares whose published names do not say that they are.
_OTHER_SHARES = {"missing", "lost_early", "tested", "usable", "followed", "outside_observation"}
_OTHER_SHARES |= {check.name for check in DATA_CHECKS}
_DOUBTFUL = 0.15  # how far apart the bounds of a share may lie


def scale_of(measure: str) -> Scale:
    """How a measure is shown. An unknown one raises, since a guess would print a plausible wrong figure."""
    last = "share" if measure in _OTHER_SHARES else measure.rpartition("_")[2]
    if last not in _SCALES:
        raise ValueError(f"the measure '{measure}' has no scale: end its name with one of {', '.join(_SCALES)}")
    return _SCALES[last]


def figure(value: float) -> str:
    """Three significant digits, and all of the whole ones."""
    if value == 0 or not 1e-5 < abs(value) < 1e15:
        return f"{value or 0:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(float(f'{value:.3g}')))))}f}"


def ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 9.995 else f"{value:.2g}" if value < 0.1 else figure(value)


def percent(share: float) -> str:
    """Without the % sign, and with enough digits that only exactly 0 or 1 reads as 0 or 100."""
    if round(share, 8) in (0, 1):  # a limit that was found by search stops just short
        return str(round(share) * 100)
    telling = share if share < 0.01 else round(1 - share, 12) if share > 0.999 else 0.1
    return f"{share * 100:.{min(6, max(1, -1 - math.floor(math.log10(abs(telling)))))}f}"


def amount(value: float, scale: Scale) -> str:
    return f"{percent(value)}%" if scale == "share" else ratio(value) if scale == "ratio" else figure(value)


def span(low: float, high: float, scale: Scale) -> str:
    show = {"share": percent, "ratio": ratio, "number": figure}[scale]
    return f"{show(low)}{'–' if low >= 0 else ' to '}{show(high)}"


def bounds(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return NOTHING
    if low == high:
        return f"{low:,.0f}" if low >= 100 or float(low).is_integer() else figure(low)
    return f"≤{math.ceil(high):,}" if low < 1 else f"{math.floor(low):,}–{math.ceil(high):,}"


def bounds_in_words(low: float | None, high: float | None) -> str:
    return bounds(low, high).replace("≤", "at most ").replace("–", " to ")


def _places(reach: float) -> int:
    """The decimal places that a noisy number warrants: those that give its ± one digit, or two if it starts under 5."""
    return -math.floor(math.log10(max(reach, 0.05) / 5))


def _shown(low: float | None, high: float | None, middle: float | None, sd: float | None, in_words: bool) -> str:
    """With noise, ± is the reach of the 95% range."""
    if not sd or middle is None or low is None or high is None:
        return bounds_in_words(low, high) if in_words else bounds(low, high)
    places = _places(reach := high - middle)
    if low < 1 or round(middle, places) <= round(reach, places):
        return f"0{' to ' if in_words else '–'}{math.ceil(max(high, Z * sd)):,}"
    value, noise = (f"{round(number, places):,.{max(places, 0)}f}" for number in (middle, reach))
    return f"about {value} (± {noise})" if in_words else f"{value} ±{noise}"


def released(number: Bounds, in_words: bool = False) -> str:
    return _shown(number.low, number.high, number.middle, number.sd, in_words)


def count(row: Row | None, in_words: bool = False) -> str:
    return _shown(row.count_low, row.count_high, row.count, row.count_sd, in_words) if row else NOTHING


def count_in_words(row: Row) -> str:
    return count(row, in_words=True)


def funnel(rows: Sequence[Row | None]) -> list[str]:
    """The counts left after each step. One that would read as less than a later one is raised to it."""
    texts, later = [], -math.inf
    for row in reversed(rows):
        if row and row.count_sd and row.count is not None and row.count_high is not None:
            reach = row.count_high - max(row.count, 0)
            step = 10.0 ** -_places(reach)
            if round(row.count / step) * step < later:
                level = math.ceil(later / step) * step
                row = replace(row, count=level, count_low=int(level - reach), count_high=round(max(level, 0) + reach))
            later = round((row.count or 0) / step) * step
        texts.append(count(row))
    return texts[::-1]


def denominator(row: Row, in_words: bool = False) -> str:
    return _shown(row.denominator_low, row.denominator_high, row.denominator, row.denominator_sd, in_words)


def is_noisy(row: Row) -> bool:
    return bool(row.count_sd or row.denominator_sd)


def is_hidden(row: Row) -> bool:
    """Noise hides nothing, though it may leave a count within reach of 0."""
    return row.count_low == 0 and bool(row.count_high) and not row.count_sd


def allowed(row: Row) -> tuple[float, float] | None:
    """The least and the most that a share or a rate can be, given the ranges of its counts."""
    if row.count_low is None or row.count_high is None or not row.denominator_low or not row.denominator_high:
        return None
    low, high = row.count_low / row.denominator_high, row.count_high / row.denominator_low
    if row.measure == "rate":
        return (low * 1000, high * 1000) if row.denominator_high <= 2 * row.denominator_low else None
    plain_share = scale_of(row.measure) == "share" and not row.measure.startswith(("standardised", "cumulative"))
    return (low, min(high, 1)) if plain_share else None


def point(row: Row | None) -> str:
    """The estimate alone, or what the bounds allow where there is none or rounding or noise leaves it in much doubt."""
    if row is None:
        return NOTHING
    scale, ends = scale_of(row.measure), allowed(row)
    if row.denominator_sd and not row.denominator_low:
        return "too few"
    may_be_all = ends and ends[0] < ends[1] == 1
    doubtful = ends and (may_be_all or ends[1] - ends[0] > _DOUBTFUL or (row.count_sd and not ends[0]))
    if row.estimate is not None and not (scale == "share" and doubtful):
        return amount(row.estimate, scale)
    if not ends:
        return "hidden" if is_hidden(row) or (row.denominator_low == 0 and row.denominator_high) else NOTHING
    return f"≤{amount(ends[1], scale)}" if ends[0] == 0 else span(*ends, scale) + ("%" if scale == "share" else "")


def at_most(row: Row) -> str:
    """For a count that may be nobody. With noise its estimate would read as a finding, so only its bound is given."""
    ends = allowed(row)
    return f"≤{amount(ends[1], scale_of(row.measure))}" if ends and row.count_sd else point(row)


def with_interval(row: Row | None) -> str:
    if row and row.estimate is None and (limits := limits_alone(row)):
        return f"{point(row)} ({limits})"
    if row is None or row.estimate is None or row.ci_low is None or row.ci_high is None:
        return point(row)
    scale = scale_of(row.measure)
    return f"{amount(row.estimate, scale)} ({span(row.ci_low, row.ci_high, scale)})"


def limits_alone(row: Row, between: str = "–") -> str:
    """A ratio with no estimate may still have an interval, or one end of it."""
    if not row.measure.endswith("ratio"):
        return ""
    ends = [ratio(end) for end in (row.ci_low, row.ci_high) if end is not None]
    return f"{'under' if row.ci_low is None else 'over'} {ends[0]}" if len(ends) == 1 else between.join(ends)


def pooling(row: Row) -> str:
    """How the row was pooled, in words. Empty if it rests on one site."""
    if row.pooling == "random":
        return "random effects"
    return "common effect" if len(row.sites_used or ()) > 1 else ""


def interval_in_words(row: Row) -> str:
    if row.ci_low is None or row.ci_high is None:
        return ""
    low, high = (amount(end, scale_of(row.measure)) for end in (row.ci_low, row.ci_high))
    return f" (95% CI {low} to {high}{f', {how}' if (how := pooling(row)) else ''})"


def mean_and_sd(mean: Row | None, sd: Row | None) -> str:
    return point(mean) + (f" ({point(sd)})" if sd and sd.estimate is not None else "")


def estimate_in_words(subject: str, row: Row | None) -> str:
    if row is None:
        return f"{subject} cannot be estimated: no site has data for that time"
    scale, rate = scale_of(row.measure), row.measure == "rate"
    unit = f" {RATE_UNIT}" if rate else ""
    if row.estimate is not None:
        return f"{subject} is {amount(row.estimate, scale)}{unit}{interval_in_words(row)}"
    if row.denominator_high == 0:
        return f"{subject} cannot be estimated: nobody was at risk"
    why = "are lost in the noise" if is_noisy(row) else "are hidden"
    text = f"{subject} cannot be estimated, because counts this small {why}"
    if row.count_high is None or row.denominator_high is None:
        return text
    cases, among = count_in_words(row), denominator(row, in_words=True)
    return f"{text}: {cases} cases {f'in {among} person-years' if rate else f'among {among}'}"
