"""Wards of a few named patients, written as their charts, and answers that say which of them were counted.

The n-th patient is planted 2**n times, so a count names exactly the patients in it: 5 is the first and the third.
"""

import datetime
import re
from collections import defaultdict
from functools import cache

import pytest

from fedcli.grammar.question import plan
from specs.language.definitions import definitions
from specs.language.load import dumps
from tests.tiny_site import TODAY, cells_of, make_site

DATA_END = "2022-12-31"
_SEX, _UNITS = {"F": 8532, "M": 8507}, {"hba1c": 8554, "egfr": 720870}
_VISITS = "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date"
_PROCEDURES = "procedure_occurrence_id,person_id,procedure_concept_id,procedure_date"


def nothing(text, domains):
    return []


def study(question):
    return plan(question, nothing, TODAY).study.replace(title=None)


def concept_id(key):
    return definitions()[key].concepts.include[0].id


class Ward:
    """Each chart is "name, sex and year of birth; line; line…". All are born on 1 January, and observed from 2010
    until they die or the data end. The last of them should stay to that end, or the site takes it to be earlier.

    A line is "joined DAY", "left DAY", "died DAY", or a library term and its day. A drug adds its days of supply, a
    visit its nights, and a test its result.
    """

    def __init__(self, folder, charts):
        charts = [chart.split(";") for chart in re.split(r"\n(?=\w)", charts.strip())]
        self.copies = {head.split()[0]: 2**n for n, (head, *_) in enumerate(charts)}
        self._rows = defaultdict(list)
        for head, *lines in charts:
            name, sex, born = head.split()
            for person in range(self.copies[name], 2 * self.copies[name]):
                self._plant(person, sex, born, [line.split() for line in lines])
        for table, header in (("visit_occurrence", _VISITS), ("procedure_occurrence", _PROCEDURES)):
            self._rows[table] = "\n".join([header, *(",".join(map(str, row)) for row in self._rows[table])])
        known = {concept_id(key): one.tables[0].title() for key, one in definitions().items() if one.concepts.include}
        concepts = [(id, f"concept {id}", domain, "Test", "Test", "S", id) for id, domain in known.items()]
        self.site = make_site(folder, **self._rows, concept=concepts)

    def _plant(self, person, sex, born, lines):
        days = {what: day for what, day, *_ in lines}
        observed = days.get("joined", "2010-01-01"), days.get("left", days.get("died", DATA_END))
        self._rows["person"].append((person, _SEX[sex], born, 1, 1))
        self._rows["observation_period"].append((person, *observed))
        if observed[1] == DATA_END:  # a site's data end with its last records
            self._rows["visit_occurrence"].append((-person, person, 0, DATA_END, DATA_END))
        if "died" in days:
            self._rows["death"].append((person, days["died"]))
        for what, day, *number in lines:
            if what not in ("joined", "left", "died"):
                table, *more = _record(what, datetime.date.fromisoformat(day), *number)
                self._rows[table].append((len(self._rows[table]) + 1, person, concept_id(what), day, *more))

    def cells(self, question):
        """{(quantity, *stratum): cell}, without the attrition."""
        found = cells_of(self.site, dumps(study(question)))
        return {key[1:]: cell for key, cell in found.items() if key[0] != "attrition"}

    def who(self, cell):
        count = cell.persons.low if cell else 0
        assert count < 2 ** len(self.copies)
        return " ".join(name for name, copies in self.copies.items() if count & copies)

    def answer(self, question):
        """Those counted, as "ann bob", or the cases and those whom they are among, as "ann / ann bob".

        "by year [2015]" picks a stratum. A curve's cases are those by its last day.
        """
        question, _, stratum = question.removesuffix("]").partition(" [")
        cells, analysis = self.cells(question), study(question).analyses[0]
        keys = stratum.split(", ") if stratum else []
        members = self.who(cells.get(("members", *keys)))
        if analysis.kind == "count":
            return members
        if analysis.kind == "survival":
            keys.append(str(analysis.days[1]))
        return f"{self.who(cells.get(('cases', *keys)))} / {members}".strip()

    def total(self, **values):
        """The sum over the ward, given each patient's value."""
        return sum(self.copies[name] * value for name, value in values.items())


def _record(what, day, number=None):
    """Its table, and its columns after the day."""
    match definitions()[what].tables[0]:
        case "drug":
            return "drug_exposure", day + datetime.timedelta(int(number) - 1), number
        case "visit":
            return "visit_occurrence", day + datetime.timedelta(int(number or 0))
        case "measurement":
            return "measurement", number, _UNITS[what]
        case table:
            return (f"{table}_occurrence",)


def wards(charts):
    """A fixture that plants each of some named wards when it is first asked for."""

    @pytest.fixture(scope="module")
    def ward(tmp_path_factory):
        return cache(lambda name: Ward(tmp_path_factory.mktemp(name), charts[name]))

    return ward


def each(answers):
    """Parametrizes a test over {ward: {question: expected}}."""
    cases = [pytest.param(name, *pair, id=pair[0]) for name, asked in answers.items() for pair in asked.items()]
    return pytest.mark.parametrize(("name", "question", "expected"), cases)
