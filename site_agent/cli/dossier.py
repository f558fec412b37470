"""What the steward reads before deciding: a study in plain English, and exactly what would leave."""

import datetime
import json
from contextlib import closing

from site_agent.steward.ledger import Job
from site_agent.steward.notices import Declined
from site_agent.steward.review import Review
from specs.language.load import parse
from specs.language.readback import read_back
from specs.protocol.cells import Cell, from_arrow
from specs.protocol.counts import Bounds
from specs.protocol.messages import Disclosure, StudyReply
from specs.support.terminal import plain

_STAGES = {"held_before_run": "waits to run", "held_before_release": "waits for release"}


def summary(review: Review, job: Job) -> str:
    spec = json.loads(review.ledger.contents(job).spec or "{}")
    return plain(f"{_heading(job)}  {spec.get('title', '')[:80]}").rstrip()


def dossier(review: Review, job: Job) -> list[str]:
    """The text that the steward reads about one study, without control characters that could steer a terminal."""
    from site_agent.study import Site  # a list of what waits needs no engine
    from site_agent.warehouse.drivers import WarehouseError

    kept = review.ledger.contents(job)
    study, reply = parse(json.loads(kept.spec or "")), StudyReply.model_validate_json(kept.reply or "")
    lines = [_heading(job), "", "The title and names are the requester's own words.", ""]
    lines += [f"  {line}" for line in read_back(study).text().split("\n")]
    with closing(Site(review.folder)) as site:
        ids = sorted({item.id for one in study.concepts.values() for item in one.include + one.exclude})
        names = site.concept_names(ids)
        lines += _section("Its concepts in this site's vocabulary", [f"{n}  {names.get(n, 'no name')}" for n in ids])
        if kept.arrow:
            lines += _result(from_arrow(kept.arrow), reply)
        else:
            try:
                cells, plan = site.preview(study, job.requester)
                listings = [f"{one.analysis.label}, listed: {rows}" for one in plan.analyses if (rows := one.listing())]
                lines += _promise(cells, listings, plan.warnings(), site.describe().disclosure)
            except Declined as declined:
                lines += _section("No result would leave. The requester would be told", [declined.message])
            except WarehouseError as error:
                lines += _section("What would leave cannot be shown now", [error.message])
    lines += ["", "The site's description, which any requester can ask for, goes with it."]
    return [plain(line).rstrip() for line in lines]


def _heading(job: Job) -> str:
    since = datetime.datetime.fromtimestamp(job.changed, datetime.UTC)
    return f"{job.number:>4}  {_STAGES[job.state]:<17}  {since:%Y-%m-%d %H:%M} UTC  {job.requester}  {job.id}"


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *(f"  {line}" for line in lines)] if lines else []


def _result(cells: list[Cell], reply: StudyReply) -> list[str]:
    lines = _section(f"Exactly these {len(cells):,} cells would leave", list(map(in_words, cells)))
    lines += _section("With these names", [f"{one}  {name}" for one, name in reply.concept_names.items()])
    return lines + _section("With these warnings", reply.warnings)


def _promise(cells: list[Cell], listings: list[str], warnings: list[str], rule: Disclosure) -> list[str]:
    counts = "exact" if rule.exact else f"hidden under {rule.min_cell} and rounded to {rule.round_to}"
    shapes = [
        f"{_name(c)}: {'a likelihood profile' if c.profile else 'persons' + ' and a sum' * bool(c.sum)}" for c in cells
    ]
    lines = _section(f"These cells would leave, with counts {counts}", shapes + listings)
    return lines + _section("With these warnings", warnings)


def _name(cell: Cell) -> str:
    return ", ".join([cell.analysis, cell.quantity, *(f"{key} {label}" for key, label in cell.stratum.items())])


def in_words(cell: Cell) -> str:
    parts = [f"{_range(cell.persons)} persons"]
    if cell.sum:
        parts.append(f"sum {_range(cell.sum)}")
    if cell.profile:
        parts.append(f"likelihood profile, which gives exact event counts away: {' '.join(map(repr, cell.profile))}")
    return f"{_name(cell)}: {'; '.join(parts)}"


def _range(bounds: Bounds) -> str:
    return f"{bounds.low:,.15g}" if bounds.exact else f"{bounds.low:,.15g} to {bounds.high:,.15g}"
