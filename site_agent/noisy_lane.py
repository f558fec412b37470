"""One study in the noisy lane: its budget, whether it is a repeat, and the order of reserving, running and paying."""

import hashlib
import json
import math
from collections.abc import Callable

from site_agent.catalogue.shown import shown_to
from site_agent.config import SiteConfig
from site_agent.plan import CompiledForNoise
from site_agent.privacy.allowance import LISTS, Allowances, Paid
from site_agent.privacy.noise import Pricing, noise_for
from site_agent.privacy.sampler import Sampler, SeededSampler
from site_agent.privacy.tables import ExactTable
from site_agent.sparse import sparse_tables
from site_agent.steward.notices import Declined
from site_agent.version import VERSION
from specs.language.structure import unworded
from specs.protocol import draws
from specs.protocol.messages import Cost, SiteDescription, Standing

ONE_STUDY = 0.25  # the most that one study takes: of an allowance, or in all where the allowance is under 1
_TELLS_LITTLE = 25  # noise. A large site may go on to what a count of all its persons gets
_NOT_IN_KEY = ("trusted", "allowance", "daily_quota", "review")  # rules that do not change an answer

_OTHER_WAYS = "Ask with --precise, which waits for the steward. Or have them renew the allowance, and use `fed rerun`."
COARSER = "Its noise may be coarser than usual, to keep within the allowance and what one study may take of it."


class NoisyStudy:
    def __init__(
        self,
        compiled: CompiledForNoise,
        requester: str,
        coarse: bool,
        config: SiteConfig,
        site: SiteDescription,
        allowances: Allowances,
    ) -> None:
        self.compiled, self._requester, self._allowances = compiled, requester, allowances
        access = config.access_of(requester)
        self._allowance, self._release = access.allowance, site.release
        self._policy, self._size = config.policy, site.persons[1]
        self.pricing = Pricing(compiled.tables, draws.COARSE if coarse else draws.FINEST, site.persons[0])
        # What is left would tell the noisy sizes in a result that waits for release, so that pays its whole budget.
        self._pays_all = access.review == "before_run_and_release"
        self._lists = sum(bool(tally.listing) for tally in compiled.tallies)
        asked = json.dumps([coarse, unworded(compiled.plan.study).as_data()])
        rules = {name: rule for name, rule in config.rules_of(requester).items() if name not in _NOT_IN_KEY}
        data = site.release, compiled.plan.statement.local.store.catalog.import_id
        self._key = hashlib.sha256(json.dumps([requester, asked, rules, data, VERSION]).encode()).hexdigest()
        seed = config.policy.seed
        self._sampler = Sampler() if seed is None else SeededSampler(f"{seed} {config.name} {asked}")

    def quote(self) -> tuple[Cost, bool]:
        """The most that it would cost, and whether its noise may be coarser. Raises `Declined` as a run would."""
        if paid := self._allowances.paid(self._key):
            return Cost(amount=0, repeat=True), paid.coarser
        budget = self._budget("")
        statement, noise = self.compiled.plan.statement, self.pricing.noise_if_small(budget)
        catalogue = shown_to(statement.local.store, self._policy, statement.withheld)
        sparse = sparse_tables(self.compiled, dict(zip(self.pricing.tables, noise, strict=True)), catalogue, self._size)
        return Cost(amount=budget, sparse=list(sparse)), budget < self.pricing.worst

    def run(self, study_id: str, measure: Callable[[], list[ExactTable]]) -> tuple[Paid, Cost]:
        """Draws are made, charged and kept in one transaction, so two workers or a retry never release two of them."""
        allowances, requester = self._allowances, self._requester
        with allowances.transaction():
            if paid := allowances.paid(self._key):
                return paid, Cost(amount=0, repeat=True)
            allowances.reserve(requester, study_id, self._budget(study_id))
        exact = measure()
        with allowances.transaction():
            if paid := allowances.paid(self._key):  # another worker had the same study, and ended first
                return paid, Cost(amount=0, repeat=True)
            budget = self._budget(study_id)
            drawn, cost = self.pricing.draw(exact, budget, self._sampler)
            cost = budget if self._pays_all else cost
            paid = Paid(draws.to_arrow(drawn), budget < self.pricing.worst)
            allowances.charge(requester, study_id, cost, self._lists)
            allowances.keep(self._key, requester, self._release, paid)
        return paid, Cost(amount=cost)

    def _budget(self, study_id: str) -> float:
        """What it may spend. It rests on the spec, the profile and the requester's account."""
        account = self._allowances.account(self._requester)
        if account.suspended_by:
            message = f"Answers with noise are suspended for you here, since your study {account.suspended_by} stopped."
            mend = "Ask the site's steward to look at it. Meanwhile --precise sends a study to the steward."
            raise Declined("refused", "suspended", message, mend)
        if account.lists + self._lists > LISTS * self._allowance:
            raise Declined("refused", "allowance", "Your allowance here covers no more lists.", _OTHER_WAYS)
        left = account.left(self._allowance, self._allowances.reserved(self._requester, study_id))
        most = min(self.pricing.worst, ONE_STUDY * max(self._allowance, 1))
        if self._says_nothing(most):
            message = "One person can be in so many of its cells that, with noise, the answer would say nothing."
            mend = "Use fewer strata, lines or analyses, or ask with --precise, which waits for the site's steward."
            raise Declined("refused", "too_fine", message, mend)
        if self._says_nothing(budget := min(most, left)):
            left = math.floor(left * 1000) / 1000
            message = f"Your allowance here is too low for this study: {left:g} is left of {self._allowance:g}."
            raise Declined("refused", "allowance", message, _OTHER_WAYS)
        return budget

    def _says_nothing(self, budget: float) -> bool:
        if budget <= 0:
            return True
        noise = zip(self.pricing.tables, self.pricing.noise_if_small(budget), strict=True)
        return any(sd > max(_TELLS_LITTLE, noise_for(self.pricing.site_size)) for one, sd in noise if not one.like)


def standing_of(requester: str, config: SiteConfig, allowances: Allowances) -> Standing | None:
    if config.policy.public_data:
        return None
    access = config.access_of(requester)
    if access.trusted:
        return Standing(trusted=True)
    account = allowances.account(requester)
    if math.isinf(access.allowance):
        return Standing(suspended=bool(account.suspended_by))
    left = account.left(access.allowance, allowances.reserved(requester))
    return Standing(allowance=access.allowance, left=left, suspended=bool(account.suspended_by))
