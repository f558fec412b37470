"""A run: a resolved study goes to the sites, their answers are pooled, and the result is kept."""

import datetime
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version

from fedcli.answers import SiteAnswer
from fedcli.network.fanout import Network, OnProgress
from fedcli.outdated import unless_outdated
from fedcli.reported import ReportedResult
from fedcli.result import Origin, Result
from fedcli.runs.store import keep_run
from specs.errors import FedError
from specs.language.model import Study

_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0
_COMPARED = {"release": "data release", "vocabulary_version": "vocabulary", "version": "agent version"}


def new_run_id() -> str:
    return f"{datetime.datetime.now(datetime.UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"


def begun(network: Network, study: Study, origin: Origin, demo: bool) -> Result:
    """A new run that no site has answered, so that resuming it sends it. It adds the time and version to `origin`."""
    started = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    origin = replace(origin, started=started, fed_version=version("fed"))
    sites = origin.sites.among([site.name for site in network.sites])
    answers = [SiteAnswer(name, "unreachable", "It has not answered yet. `fed resume` asks again.") for name in sites]
    return Result(new_run_id(), study, answers, [], demo=demo, origin=origin)


def new_run(network: Network, study: Study, origin: Origin, demo: bool, progress: OnProgress | None) -> Result:
    """Sends a study under a new run id, and pools the answers."""
    run = begun(network, study, origin, demo)
    return _pooled(run, network.submit(study, run.run_id, progress, only=run.outstanding, precision=origin.precision))


def repeated(network: Network, earlier: Result, origin: Origin, demo: bool, progress: OnProgress | None) -> Result:
    run = new_run(network, earlier.study, replace(origin, rerun_of=earlier.run_id), demo, progress)
    origin = replace(run.origin, changes=list(site_changes(earlier.run_id, earlier.answers, run.answers)))
    return replace(run, question=earlier.question, choices=earlier.choices, trace=earlier.trace, origin=origin)


def resumed(network: Network, run: Result, sites: Sequence[str], progress: OnProgress | None) -> Result:
    said = network.submit(run.study, run.run_id, progress, only=sites, precision=run.origin.precision, withdraws=False)
    return joined(run, said)


def joined(run: Result, said: Sequence[SiteAnswer]) -> Result:
    """The run with these answers in place of those sites' earlier ones."""
    fresh = {answer.name: unless_outdated(run.study, answer) for answer in said}
    answers = [fresh.get(answer.name, answer) for answer in run.answers]
    if run.estimates and _released(answers) == _released(run.answers):
        return replace(run, answers=answers)  # nothing new to pool, so it shows what it showed
    return _pooled(run, answers)


def pauses() -> Iterator[float]:
    """The seconds between looks at a held study, which grow."""
    pause = _FIRST_PAUSE
    while True:
        yield pause
        pause = min(pause * 1.5, _LONGEST_PAUSE)


def decided(network: Network, run: ReportedResult) -> ReportedResult:
    """Asks the sites that hold a run, ever less often, until each has decided. It sits out a site's outage."""
    pause, waiting = pauses(), [site.name for site in network.sites if site.name in run.held]
    while waiting:
        time.sleep(next(pause))
        before, fresh = run, resumed(network, run, waiting, None)
        pairs = zip(before.answers, fresh.answers, strict=True)
        answers = [old if new.status == "unreachable" else new for old, new in pairs]
        if answers != before.answers:
            run = kept(replace(fresh, answers=answers))
        waiting = [name for name in waiting if name in run.held]
    return run


def kept(run: Result) -> ReportedResult:
    """Saves the run in the store. If that fails the researcher still gets the answer, with a warning."""
    try:
        keep_run(run)
    except FedError as error:
        return ReportedResult.of(replace(run, not_kept=f"This run was not kept. {error.message} {error.suggestion}"))
    return ReportedResult.of(replace(run, not_kept=None))


def _released(answers: list[SiteAnswer]) -> list[bytes | None]:
    return [answer.arrow if answer.status == "ok" else None for answer in answers]


def _pooled(run: Result, answers: list[SiteAnswer]) -> Result:
    from fedcli.estimates import estimate

    answers = [unless_outdated(run.study, answer) for answer in answers]
    pooled = estimate(run.study, answers)
    return replace(run, answers=answers, estimates=pooled.rows, pooling_warnings=pooled.warnings, first_release=False)


def site_changes(run_id: str, before: Sequence[SiteAnswer], after: Sequence[SiteAnswer]) -> Iterator[str]:
    """What was different about the sites when a study was run again."""
    earlier = {answer.name: answer for answer in before}
    for answer in after:
        old = earlier.pop(answer.name, None)
        if answer.status == "ok" and (old is None or old.status != "ok"):
            yield f"{answer.name} answered, and was not part of the result of run {run_id}."
        elif old and old.description and answer.description:
            for key, words in _COMPARED.items():
                was, now = (getattr(one.description, key) or "unknown" for one in (old, answer))
                if was != now:
                    yield f"{answer.name}: its {words} is {now}; in run {run_id} it was {was}."
    for name in earlier:
        yield f"{name} was asked in run {run_id}, and is not among these sites."
