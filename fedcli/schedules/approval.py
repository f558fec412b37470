"""Asks for one run of a schedule, and spares the allowance where its study has an abridged form, as a trial's has.

Each site that charges for answers is then asked, once, to approve the whole study without noise. Until it does, it
answers with noise: the whole study the first time, and after that the abridged one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from fedcli.network.fanout import Network
from fedcli.result import Result
from fedcli.running import joined
from fedcli.runs.database import transaction
from fedcli.runs.store import keep_run, load_run
from fedcli.schedules import book, history
from specs.language.model import Study
from specs.protocol.messages import Precision

# A site answers an id with one spec at one precision, so the other requests of a run have ids of their own.
_APPROVAL, _ABRIDGED = "-precise", "-abridged"
_UNDECIDED = ("held", "refused", "unreachable")  # a refusal stands for as long as the site keeps it


def abridged(study: Study) -> Study | None:
    return next(filter(None, (kind.abridged() for kind in kinds_of(study))), None)


def charges(site: SiteAnswer) -> bool:
    """Whether its answers come out of an allowance that can run out."""
    return bool(site.standing and site.standing.left is not None)


@dataclass(frozen=True)
class Asker:
    """The caller holds the schedule's lock."""

    network: Network
    name: str  # of the schedule
    run: Result
    superseded: bool  # then it asks for no approval, which covers one run a day and is better spent on the newest

    def answers(self) -> list[SiteAnswer]:
        """What each of the network's sites says. Asking again, as after a crash, sends the same requests."""
        run, precision = self.run, self.run.origin.precision
        if precision == "precise" or not (brief := abridged(run.study)):
            return self._send(run, "", None, precision)
        sites = self.network.describe()
        free = [one.name for one in sites if one.status == "ok" and not charges(one)]
        requests = self._requests([one.name for one in sites if charges(one)])
        pending = [one for one in requests if one.status not in ("ok", "unreachable")]
        down = [one for one in sites if one.status != "ok"]
        said = [*down, *self._send(run, "", free, precision), *requests, *self._meanwhile(brief, pending)]
        return list({one.name: one for one in said}.values())

    def _send(self, run: Result, suffix: str, only: Collection[str] | None, precision: Precision) -> list[SiteAnswer]:
        # Python counts a few more characters as letters than a site does, such as the last in "m²".
        name = "".join(one if one.isalpha() or one.isdecimal() or one in " .-" else "_" for one in self.name)
        return self.network.submit(run.study, run.run_id + suffix, only=only, precision=precision, schedule=name)

    def _requests(self, sites: Sequence[str]) -> list[SiteAnswer]:
        """How each site stands on the whole study without noise. A request that waits is not made again."""
        waiting = dict(book.load(self.name).waiting)
        found: dict[str, SiteAnswer] = {}
        for run_id in {waiting[site] for site in sites if site in waiting}:
            asked_in = self.run if run_id == self.run.run_id else load_run(run_id)
            said = self._send(asked_in, _APPROVAL, [site for site in sites if waiting.get(site) == run_id], "precise")
            found |= {one.name: one for one in said if one.status in _UNDECIDED or asked_in is self.run}
            if asked_in is not self.run and (approved := [one for one in said if one.status == "ok"]):
                keep_run(joined(asked_in, approved))
            for one in said:
                if one.status not in _UNDECIDED:
                    del waiting[one.name]
        unasked = [site for site in sites if site not in found and not self.superseded]
        for one in self._send(self.run, _APPROVAL, unasked, "precise"):
            found[one.name] = one
            if one.status == "held":
                waiting[one.name] = self.run.run_id
        with transaction(write=True) as database:
            book.set_waiting(database, self.name, waiting)
        return list(found.values())

    def _meanwhile(self, brief: Study, requests: Sequence[SiteAnswer]) -> list[SiteAnswer]:
        """Answers with noise. A site whose steward reviews those too is sent nothing more to wait on."""
        held = {one.name for one in self.run.answers if one.status == "held"}
        checked = self.network.check(brief, only=[one.name for one in requests if one.name not in held])
        ready = {one.name for one in checked if one.status == "ok"}
        earlier = (entry for entry in history.entries(self.name) if entry.run_id != self.run.run_id)
        known = {site for entry in earlier for site in entry.answered} if ready else set()
        said = self._send(self.run, "", ready - known, "noisy")
        said += self._send(replace(self.run, study=brief), _ABRIDGED, ready & known, "noisy")
        notes = {one.name: _why_noisy(one) for one in requests}
        declined = [one for one in checked if one.status not in ("ok", "held")]
        return declined + [replace(one, warnings=[*one.warnings, notes[one.name]]) for one in said]


def _why_noisy(request: SiteAnswer) -> str:
    if request.status == "held":
        return "Its steward has been asked to approve this schedule, which would make its runs free and without noise."
    return f"It did not answer this schedule without noise. {request.message}"
