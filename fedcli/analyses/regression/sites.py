"""What each site sent for a regression: its fit, or why it is left out, and the coefficients that it has none of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from fedcli.pool.released import Released
from fedcli.stats.joint import is_sound
from specs.analyses.regression import AT_LIMIT, EVENTS_EACH, UNFITTED, Regression, Why
from specs.analyses.regression.terms import coefficients
from specs.protocol.cells import Fit
from specs.protocol.quantities import CASES, FIT, MEMBERS
from specs.support.listing import some

NOTABLE = 0.05  # a share of persons that is left out, or at a limit
_REASONS: dict[str, str] = {
    Why.FEW_EVENTS: f"it has too few {{events}}: a model needs {EVENTS_EACH} for each coefficient. Use fewer terms",
    Why.SMALL_LEVEL: "a level, or a combination of levels, is too small{levels}, or no term varies. "
    "Merge levels, or drop a term",
    Why.OVERLAP: "its terms are collinear, or nearly, or a number is constant or rests on a few extreme values. "
    "Drop a term that repeats others, or narrow a number's `limits`",
    Why.SEPARATION: "the terms predict the outcome perfectly in some persons (separation), so an estimate is infinite. "
    "Drop the term that does so",
}
_EVENTS = {"logistic": "cases or non-cases", "linear": "persons whose outcomes differ"}


@dataclass(frozen=True)
class SiteModels:
    analysis: Regression
    cells: Released

    @cached_property
    def fits(self) -> dict[str, Fit]:
        sent = self.cells.cells(FIT, {})
        return {site: fit for site in self.cells.sites if not self.why_none(site) and (fit := sent[site].fit)}

    @property
    def events(self) -> str:
        return _EVENTS.get(self.analysis.model, "cases")

    def why_none(self, site: str) -> str | None:
        cells = self.cells
        for sender, cell in cells.every(UNFITTED):
            if sender == site and (reason := _REASONS.get(cell.stratum.get("why", ""))):
                small = some(list(self._small_levels(site)), 3, "; ")
                return reason.format(events=self.events, levels=f" (counts are hidden or 0 at: {small})" * bool(small))
        model, cut = (cells.cells(quantity, {}).get(site) for quantity in (FIT, AT_LIMIT))
        if not (model and model.fit and is_sound(model.fit, len(coefficients(self.analysis.terms)))):
            return "it sent no usable model. Ask its staff to run `site-agent doctor`"
        if cut and cut.persons.low > NOTABLE * model.persons.high:
            return (
                f"over {NOTABLE:.0%} of its outcomes lie beyond `limits` or are only limits, such as “>60”, which "
                "shrinks every difference. Widen `limits`, or make the outcome an event set for a logistic model"
            )
        return None

    def _small_levels(self, site: str) -> Iterator[str]:
        for term in self.analysis.plain_terms:
            for label in map(term.level_label, range(len(term.levels))):
                counts = (self.cells.cells(quantity, {"term": label}).get(site) for quantity in (MEMBERS, CASES))
                if any(cell and not cell.persons.low for cell in counts):
                    yield label
