"""What the steward reads before deciding: a study in plain English, why it waits, and exactly what would leave."""

import datetime
import json
from contextlib import closing
from typing import TYPE_CHECKING

from site_agent.cli.words import cost_in_words, name_of, numbers_in_words
from site_agent.config import Policy, SiteConfig
from site_agent.steward.covers import Run, why_uncovered
from site_agent.steward.ledger import STAGES, Job
from site_agent.steward.notices import Declined
from site_agent.steward.review import Review
from specs.language.load import parse
from specs.language.model import Study
from specs.language.readback import read_back
from specs.protocol.cells import Cell
from specs.protocol.draws import holds_draws
from specs.protocol.messages import StudyReply
from specs.support.listing import some
from specs.support.terminal import plain

if TYPE_CHECKING:
    from site_agent.noisy_lane import NoisyStudy
    from site_agent.plan import StudyPlan
    from site_agent.study import Site


def summary(review: Review, job: Job) -> str:
    spec = json.loads(review.ledger.contents(job).spec or "{}")
    schedule = f"[schedule {job.schedule}] " if job.schedule else ""
    return plain(f"{_heading(job)}  {schedule}{spec.get('title', '')[:80]}").rstrip()


def dossier(review: Review, job: Job) -> list[str]:
    """The text that the steward reads about one study, without control characters that could steer a terminal."""
    from site_agent.compile.local import NotWhole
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
        lines += _section("Why it waits", _why(job, reply, site.config) + _of_schedule(review, job, site.config))
        if kept.arrow:
            lines += _result(kept.arrow, reply, site.policy)
        try:
            lines += _from_the_data(site, study, job)
        except Declined as declined:
            heading = "It would now be declined" if kept.arrow else "No result would leave. The requester would be told"
            lines += _section(heading, [declined.message])
        except (WarehouseError, NotWhole) as error:
            lines += _section("More cannot be shown now", [error.message])
    lines += ["", "The site's description, which any requester can ask for, goes with it."]
    return [plain(line).rstrip() for line in lines]


def _heading(job: Job) -> str:
    since = datetime.datetime.fromtimestamp(job.changed, datetime.UTC)
    return f"{job.number:>4}  {STAGES[job.state]:<17}  {since:%Y-%m-%d %H:%M} UTC  {job.requester}  {job.id}"


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *(f"  {line}" for line in lines)] if lines else []


def _why(job: Job, reply: StudyReply, config: SiteConfig) -> list[str]:
    """What the requester was told, and the rule."""
    rule = config.access_of(job.requester).review
    told = [reply.error.message] if reply.error else []
    return told + [f'site.toml has review = "{rule}" for {job.requester}.'] * (rule != "none")


def _of_schedule(review: Review, job: Job, config: SiteConfig) -> list[str]:
    if not job.schedule or job.state != "held_before_run":
        return []
    lines = [f"It is a run of the schedule “{job.schedule}”. With --until DATE, your approval covers its later runs."]
    cover = review.ledger.cover_of(job.requester, job.schedule)
    if cover and (why := why_uncovered(cover, Run.of(job, review.ledger), config)):
        lines.append(f"Approval {cover.number} of that schedule does not cover it: {why}.")
    return lines


def _from_the_data(site: "Site", study: Study, job: Job) -> list[str]:
    from site_agent.noisy_lane import NoisyStudy

    prepared, lines = site.prepare(study, job.requester, job.precision), []
    if job.state == "held_before_run":
        if isinstance(prepared.work, NoisyStudy):
            lines += _tables(prepared.work)
        else:
            lines += _promise(site.preview(study, job.requester)[0], site.policy)
        listed = [f"{one.analysis.label}: {rows}" for one in prepared.plan.analyses if (rows := one.listing())]
        lines += _section("And, where there are enough persons", listed)
        lines += _section("With these warnings", prepared.plan.warnings())
    return lines + ([] if site.policy.public_data else _rare(prepared.plan, site.config))


def _result(arrow: bytes, reply: StudyReply, policy: Policy) -> list[str]:
    numbers = numbers_in_words(arrow)
    what = "draws would leave, with noise" if holds_draws(arrow) else f"cells would leave, {_lane(policy)}"
    lines = _section(f"Exactly these {len(numbers):,} {what}", numbers)
    lines += _section("Paid for when it ran", [cost_in_words(reply.cost.model_dump())] if reply.cost else [])
    lines += _section("With these names", [f"{one}  {name}" for one, name in reply.concept_names.items()])
    return lines + _section("With these warnings", reply.warnings)


def _lane(policy: Policy) -> str:
    if policy.public_data:
        return "with exact counts"
    return f"without noise: counts are hidden under {policy.min_cell} and rounded to {policy.round_to}"


def _shape(cell: Cell) -> str:
    if cell.profile:
        return "a likelihood profile"
    return "persons and a model's coefficients" if cell.fit else "persons" + " and a sum" * bool(cell.sum)


def _promise(cells: list[Cell], policy: Policy) -> list[str]:
    shapes = [f"{name_of(cell.analysis, cell.quantity, cell.stratum)}: {_shape(cell)}" for cell in cells]
    return ["", f"These cells would leave, {_lane(policy)}", *(f"  {shape}" for shape in shapes)]


def _tables(study: "NoisyStudy") -> list[str]:
    from site_agent.compile.noisy_tables import tables_of
    from site_agent.compile.tally import count_strata

    cost, _ = study.quote()
    if cost.repeat:
        return _section(
            "It would leave with noise", ["It was answered before. The same draws would leave, at no cost."]
        )
    noise, lines = iter(study.pricing.noise_if_small(cost.amount)), []
    for tally in study.compiled.tallies:
        for places in tables_of(tally).values():
            counts, sd = [tally.counts[place] for place in places], next(noise)
            names = some((name_of(one.analysis, one.quantity.name, one.keys) for one in counts), 4, "; ", "; and ")
            by = f", by {' and '.join(one.key for one in tally.dimensions)}" if tally.dimensions else ""
            size = (tally.listing.most + 1 if tally.listing else len(counts)) * count_strata(tally.dimensions)
            numbers = "up to " * bool(tally.listing) + f"{size:,} number{'s' * (size != 1)}"
            unit = " times one person's cap" * any(one.share and not one.of_cuts for one in counts)
            lines.append(f"{names}{by}: {numbers}, noise {sd:.0f}{unit}")
    return [
        *_section("These tables would leave, with noise: its standard deviation if their counts are small", lines),
        f"It would take at most {cost.amount:.3g} of the requester's allowance.",
    ]


def _rare(plan: "StudyPlan", config: SiteConfig) -> list[str]:
    from site_agent.steward.rare import SECONDS, rare_parts

    fewest = config.policy.min_cell
    found = rare_parts(plan, fewest, min(SECONDS, config.limits.seconds))
    lines = _section(f"Fewer than {fewest} persons meet these, so they could single someone out", found.met_by_few)
    lines += _section(f"Some, but fewer than {fewest}, fail these, which can do the same", found.failed_by_few)
    if found.unchecked:
        lines += ["", f"Not checked for rarity, as time ran out or a query failed: {found.unchecked:,} of its parts."]
    if not lines:
        lines += ["", f"At least {fewest} persons meet each of its criteria and sets."]
    return [*lines, "That comes from the patients' records, and is for you alone: put none of it in a reason."]
