"""A run as one HTML file: the methods, the terminal report's sections, and appendices from which to repeat it."""

import hashlib
from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fedcli.documents.document import result_sections
from fedcli.documents.methods import methods
from fedcli.documents.report import Report
from fedcli.report.blocks import Glossary, Section, TableBlock, TableLine
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.html import canvas
from fedcli.report.html.plates import Plates, printed_panels
from fedcli.report.numbers import NOTHING
from fedcli.result import Result
from specs.language.load import dumps
from specs.language.model import ConceptItem, ConceptSet
from specs.language.readback.names import Names
from specs.language.readback.words import capital
from specs.support.terminal import plain

_PRECISIONS = {"noisy": None, "coarse": "a trial run, with extra noise", "precise": "counts without noise"}


class Page:
    def __init__(self, report: Report, trend: Sequence[Section] = (), papers: Sequence[Section] = ()) -> None:
        """`trend` leads up to the run, if a schedule made it. `papers` follow its findings."""
        self._report = report
        appendices = [_concept_sets(report.result), _provenance(report.result)]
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


def _concept_sets(result: Result) -> Section:
    names = Names(result.study).concepts
    lines = []
    for key, concepts in result.study.concepts.items():
        lines += [TableLine(capital(names[key]), role="headline"), *_members(concepts)]
    columns = ["Concept", "Id or code", "Role", "Descendants", "Mapped codes"]
    return Section("Appendix: concept sets", [TableBlock(columns, lines)] if lines else [])


def _members(concepts: ConceptSet) -> Iterator[TableLine]:
    def line(item: ConceptItem, role: str) -> TableLine:
        scope = ["yes" if wanted else "no" for wanted in (item.descendants, item.mapped)]
        return TableLine(f"  {item.name or 'Not named in the spec'}", [str(item.id), role, *scope])

    yield from (line(item, "included") for item in concepts.include)
    for code in concepts.codes:
        label = "Source codes with any ending" if code.endswith("*") else "Source code"
        yield TableLine(f"  {label}", [code, "included", NOTHING, NOTHING])
    yield from (line(item, "excluded") for item in concepts.exclude)


def _provenance(result: Result) -> Section:
    """The path of the sites file is left out, since a report is for others to read."""
    origin = result.origin
    facts = {
        "Run": result.run_id,
        "Started": origin.started.replace("T", " ").replace("+00:00", " UTC"),
        "Question": result.question,
        "Relative dates from": origin.as_of,
        "Asked for": _PRECISIONS[origin.precision],
        "Repeats run": origin.rerun_of,
        "Pooled by": origin.fed_version and f"fed {origin.fed_version}",
    }
    lines = []
    for answer in result.answers:
        version = answer.description.version if answer.description else NOTHING
        digest = hashlib.sha256(answer.arrow).hexdigest()[:16] if answer.arrow else NOTHING
        lines.append(TableLine(answer.name, [STATUS_WORDS[answer.status], version, digest]))
    known = Glossary({heading: [fact] for heading, fact in facts.items() if fact})
    sites = TableBlock(["Site", "Status", "Agent version", "SHA-256 of its answer starts"], lines)
    return Section("Appendix: provenance", [known, sites])
