"""The rows of one analysis, indexed for a report."""

from collections import defaultdict
from copy import copy

from fedcli.report.labels import Labels
from fedcli.result import Result
from fedcli.rows import POOLED, Row
from specs.language.labels import stratum_key
from specs.language.readback.names import Names

Stratum = tuple[str, ...]  # a label for each of the study's strata; none in the overall row


def _describes(row: Row) -> bool:
    """Whether it describes the cohort as it is, and so must agree with the counts shown beside it."""
    return row.measure in ("share", "missing", "smd") or "characteristic" in row.stratum


class Findings:
    def __init__(self, result: Result, analysis: str) -> None:
        self.answers = result.answers
        self.answered = [answer.name for answer in result.answers if answer.status == "ok"]
        self.first_release = result.first_release
        self.labels = Labels(result)
        self.names = Names(result.study)
        self.keys = [stratum_key(stratum) for stratum in result.study.by]
        self._index([row for row in result.estimates if row.analysis == analysis], set(self.keys))

    def within(self, **keys: str) -> "Findings":
        """The rows of one outcome, arm or stage of a comparison, with those that belong to none."""
        view = copy(self)
        rows = [row for row in self.rows if all(row.stratum.get(key, label) == label for key, label in keys.items())]
        view._index(rows, self._fixed | set(keys))
        return view

    def _index(self, rows: list[Row], fixed: set[str]) -> None:
        self.rows, self._fixed = rows, fixed
        self._rows: dict[tuple[str, str, Stratum], dict[str, Row]] = defaultdict(dict)
        self._common: dict[tuple[str, Stratum, str], Row] = {}
        for row in sorted(rows, key=lambda row: row.pooling == "random"):
            stratum = tuple(row.stratum[key] for key in self.keys if key in row.stratum)
            item = next((label for key, label in row.stratum.items() if key not in fixed), "")
            if row.pooling == "common":
                self._common[row.measure, stratum, item] = row
            if row.pooling != "random" or (row.estimate is not None and not _describes(row)):
                self._rows[row.measure, row.site, stratum][item] = row

    def items(self, measure: str, site: str = POOLED, stratum: Stratum = ()) -> dict[str, Row]:
        """By day, bin, step, concept or characteristic. A pooled estimate has random effects where they were fitted."""
        return self._rows.get((measure, site, stratum), {})

    def row(self, measure: str, site: str = POOLED, stratum: Stratum = (), item: str = "") -> Row | None:
        return self.items(measure, site, stratum).get(item)

    def common(self, measure: str, stratum: Stratum = (), item: str = "") -> Row | None:
        return self._common.get((measure, stratum, item))

    def strata(self, measure: str) -> list[Stratum]:
        """Without those known to hold nobody, if they only catch missing values."""
        found: dict[Stratum, None] = {}
        for (name, stratum, _), row in self._common.items():
            nobody = (row.count_high if row.denominator_high is None else row.denominator_high) == 0
            if name == measure and stratum and not (nobody and "unknown" in stratum):
                found[stratum] = None
        return list(found)


def ranked(rows: dict[str, Row]) -> dict[str, Row]:
    return dict(sorted(rows.items(), key=lambda pair: (-(pair[1].count_low or 0), -(pair[1].count_high or 0))))
