"""The rows of one analysis, indexed for a report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy

from fedcli.answers import SiteAnswer
from fedcli.rows import POOLED, Row
from specs.language.labels import stratum_key
from specs.language.model import Study
from specs.language.readback.names import Names

Labels = tuple[str, ...]  # of one stratum: a label for each key of the study's `by`, and none in the overall row


def _describes(row: Row) -> bool:
    """A row that only describes the cohort shows no random effects: it must agree with the counts beside it."""
    return row.measure in ("share", "missing") or "characteristic" in row.stratum


class Findings:
    """Rows by measure, site, stratum and item. An item is the label of a row's other key, such as a day or a bin."""

    def __init__(self, study: Study, answers: Sequence[SiteAnswer], rows: Iterable[Row]) -> None:
        self.answers = answers
        self.answered = [answer.name for answer in answers if answer.status == "ok"]
        self.names = Names(study)
        self.keys = [stratum_key(stratum) for stratum in study.by]
        self._index(list(rows), set(self.keys))

    def within(self, **keys: str) -> "Findings":
        """The rows with these labels, such as one arm's, and those that lack the keys. The keys are then no items."""
        view = copy(self)
        rows = [row for row in self.rows if all(row.stratum.get(key, label) == label for key, label in keys.items())]
        view._index(rows, self._fixed | set(keys))
        return view

    def _index(self, rows: list[Row], fixed: set[str]) -> None:
        self.rows, self._fixed = rows, fixed
        self._rows: dict[tuple[str, str, Labels], dict[str, Row]] = defaultdict(dict)
        self._common: dict[tuple[str, Labels, str], Row] = {}
        for row in sorted(rows, key=lambda row: row.pooling == "random"):
            stratum = tuple(row.stratum[key] for key in self.keys if key in row.stratum)
            item = next((label for key, label in row.stratum.items() if key not in fixed), "")
            if row.pooling == "common":
                self._common[row.measure, stratum, item] = row
            if row.pooling != "random" or (row.estimate is not None and not _describes(row)):
                self._rows[row.measure, row.site, stratum][item] = row

    def items(self, measure: str, site: str = POOLED, stratum: Labels = ()) -> dict[str, Row]:
        """By item. A pooled estimate has random effects where they were fitted."""
        return self._rows.get((measure, site, stratum), {})

    def row(self, measure: str, site: str = POOLED, stratum: Labels = (), item: str = "") -> Row | None:
        return self.items(measure, site, stratum).get(item)

    def common(self, measure: str, stratum: Labels = (), item: str = "") -> Row | None:
        return self._common.get((measure, stratum, item))

    def strata(self, measure: str) -> list[Labels]:
        """The strata that have the measure, less any "unknown" one that is known to be empty."""
        found: dict[Labels, None] = {}
        for (name, stratum, _), row in self._common.items():
            nobody = (row.count_high if row.denominator_high is None else row.denominator_high) == 0
            if name == measure and stratum and not (nobody and "unknown" in stratum):
                found[stratum] = None
        return list(found)
