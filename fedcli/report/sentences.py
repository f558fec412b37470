"""An estimate in words, or why there is none."""

from fedcli.report import numbers
from fedcli.report.numbers import RATE_UNIT
from fedcli.rows import Row


def estimate_in_words(subject: str, row: Row | None) -> str:
    if row is None:
        return f"{subject} cannot be estimated: no site has data for that time"
    scale, rate = numbers.scale_of(row.measure), row.measure == "rate"
    unit = f" {RATE_UNIT}" if rate else ""
    if row.estimate is not None:
        return f"{subject} is {numbers.amount(row.estimate, scale)}{unit}{numbers.interval_in_words(row)}"
    if row.denominator_high == 0:
        return f"{subject} cannot be estimated: nobody was at risk"
    text = f"{subject} cannot be estimated, because counts this small are hidden"
    if row.count_high is None or row.denominator_high is None:
        return text
    cases = numbers.bounds_in_words(row.count_low, row.count_high)
    among = numbers.bounds_in_words(row.denominator_low, row.denominator_high)
    return f"{text}: {cases} cases {f'in {among} person-years' if rate else f'among {among}'}"
