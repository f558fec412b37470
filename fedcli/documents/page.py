"""A run as one HTML file. It has the sections of the terminal's report, between the methods and the appendices."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fedcli.documents.appendix import concept_sets, provenance
from fedcli.documents.document import result_sections
from fedcli.documents.methods import methods
from fedcli.documents.report import Report
from fedcli.report.blocks import (
    Section,
)
from fedcli.report.html import canvas
from fedcli.report.html.plates import Plates, printed_panels
from specs.language.load import dumps
from specs.support.terminal import plain


class Page:
    def __init__(self, report: Report, trend: Sequence[Section] = (), papers: Sequence[Section] = ()) -> None:
        """`trend` leads up to the run, if a schedule made it. `papers` follow its findings."""
        self._report = report
        appendices = [concept_sets(report.result), provenance(report.result)]
        self.plates = Plates([*trend, methods(report), *result_sections(report), *papers, *appendices])

    def html(self, verdicts: Sequence[str] = ()) -> str:
        """`verdicts` take the place of the run's own answer."""
        templates = Environment(
            loader=PackageLoader("fedcli.report.html", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: value if isinstance(value, Markup) else plain(str(value)),
        )
        result = self._report.result
        with canvas.house_style():
            return templates.get_template("report.html").render(
                result=result,
                title=result.question or result.study.title or "Study report",
                answers=verdicts or self._report.headlines,
                sections=self.plates.sections,
                spec=dumps(result.study).splitlines(),
                kind=lambda block: type(block).__name__,
                panels=printed_panels,
                svg=lambda figure, name: Markup(canvas.inline(canvas.saved(figure, "svg", name))),
            )
