"""The result that a script gets: the plain data of a run, with what its report says about them."""

from dataclasses import fields
from functools import cached_property
from typing import Self

import pyarrow as pa

from fedcli.documents.export import to_arrow
from fedcli.documents.report import Report
from fedcli.result import Result
from specs.language.readback import Reading


class ReportedResult(Result):
    """What it adds is worked out on first use and is no field, so a copy from `dataclasses.replace` starts afresh."""

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: vars(result)[field.name] for field in fields(Result)})

    @cached_property
    def report(self) -> Report:
        return Report(self)

    @property
    def reading(self) -> Reading:
        return self.report.reading

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings

    @cached_property
    def rows(self) -> pa.Table:
        return to_arrow(self.report)

    def __repr__(self) -> str:
        return f"<Result {self.run_id}: {' '.join(self.report.headlines)}>"
