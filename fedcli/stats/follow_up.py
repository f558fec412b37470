"""What became of a site's members by a day, and what their loss to follow-up hides."""

from collections.abc import Collection
from dataclasses import dataclass

from fedcli.stats.statistic import total
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds
from specs.protocol.losses import Unseen, as_share, most_unseen

_MUCH_LOST = 0.05  # of the members
_ERROR = 0.005  # the most that a curve from exact counts may be off


@dataclass(frozen=True)
class Course:
    """One site's members, and how many of them became cases, died or were lost from the start up to one day."""

    members: Bounds
    cases: Bounds
    deaths: Bounds
    lost: Bounds
    sent: tuple[Cell, ...] = ()  # the cells of `specs.protocol.losses`, which measure the cases lost from sight
    most_entries: int = 1  # of one person

    @property
    def followed(self) -> Bounds:
        ended = self.cases + self.deaths + self.lost
        low, high = max(self.members.low - ended.high, 0), max(self.members.high - ended.low, 0)
        if self.sent and low < high:
            fewest = self.sent[0].persons
            if fewest.high * self.most_entries < min(self.cases.low, self.lost.low):
                high = min(high, fewest.high * self.most_entries)
            low = max(low, fewest.low)
        return Bounds(min(low, high), high)

    @property
    def too_short(self) -> bool:
        """Whether follow-up is too short for an estimate: too few are known to be followed, and more were lost."""
        # Beside cases that are shown, too few were followed if the site hides what is unseen.
        too_few = bool(self.sent and self.cases.low) and self.most_entries == 1
        return not self.unseen and (too_few or not self.followed.low) and self.lost.low > self.followed.high

    @property
    def much_lost(self) -> bool:
        """Whether the lost may be a large share of the members, by more than hidden counts alone."""
        return self.lost.high > _MUCH_LOST * self.members.low and self.lost.low + self.cases.low > 0

    @property
    def most(self) -> Unseen:
        return most_unseen(self.cases.middle, self.lost.middle, self.followed.middle)

    @property
    def unseen(self) -> tuple[Bounds, ...]:
        """The cases expected among the lost, and their variance; empty if hidden. Bounds near 0 may reach below it."""
        if not self.sent or not all(cell.mean_share for cell in self.sent):
            return ()
        return tuple(
            Bounds(*(as_share(end, cell.persons.middle) * most for end in (mean.low, mean.high)))
            for cell, most in zip(self.sent, self.most, strict=True)
            if (mean := cell.mean_share)
        )

    def outdated(self, *, curve: bool) -> bool:
        """Whether an older site left out the cells on its losses, where they would have been shown and mattered."""
        if self.sent or not (self.cases.low and self.lost.low):
            return False
        if curve and self.members.exact:
            return self.most.cases > _ERROR * self.members.low
        return self.much_lost


@dataclass(frozen=True, kw_only=True)
class NoisyCourse(Course):
    """From a site that adds noise. It sends no unseen cases, so `life_table` works them out from its increments."""

    remaining: Bounds  # followed through the day
    weighted: Bounds  # the cases, seen and unseen
    added_variance: float  # what the losses add to the binomial variance of those, apart from the noise
    goes_on: bool = False  # some later day is followed long enough

    @property
    def followed(self) -> Bounds:
        return self.remaining

    @property
    def too_short(self) -> bool:
        """The followed stand for all the lost, so they must be more than noise could have made of nobody."""
        return not self.goes_on and self.followed.at_least <= 0 and self.lost.low > max(self.followed.middle, 0)

    @property
    def much_lost(self) -> bool:
        return _surely_much(self.lost, self.members)

    def outdated(self, *, curve: bool) -> bool:
        return False


def much_lost(courses: Collection[Course]) -> bool:
    """Whether many are lost at some site, or at all those together where noise leaves that in doubt."""
    noisy = [one for one in courses if one.lost.sd]
    lost, members = total(one.lost for one in noisy), total(one.members for one in noisy)
    return any(one.much_lost for one in courses) or _surely_much(lost, members)


def _surely_much(lost: Bounds, members: Bounds) -> bool:
    return lost.at_least > _MUCH_LOST * max(members.middle, 0)
