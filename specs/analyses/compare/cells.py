"""The cells of a comparison. `arm` is `target` or `comparator`.

- Each outcome and negative control {outcome} has its profile and, by {arm}, its members with their person-days, its
  cases and their weights. Outcomes have these in each stratum too. A control that the site cannot see is absent.
- Each outcome has, by {arm}, its own attrition, and a curve {day}.
- The first outcome's persons are described by {arm, stage}, where the stage is `before` or `after` matching: each
  covariate {characteristic} as in Table 1, and with `all_common` a list {concept}. The bins {arm} are of
  the preference scores before matching or weighting.
- Weighting leaves the counts as they are, and sends no profile. It adds the weights of each outcome's persons, and of
  the cases by each {day}. Its stage `after` has only weights, and only for a line that both arms show.
"""

from specs.language.model import Quantity
from specs.protocol.quantities import BINNED, CAPPED, CURVE, LISTED, MEMBERS, MOMENTS, REMAINING, UNLISTED

# Only where the site shares models: the Cox log likelihood at each point of PROFILE_GRID, then its slope at each.
PROFILE = Quantity("profile")
# The cases again. Sum: each one's weight, which is the smaller arm's number at risk on that day over its own arm's.
WEIGHTS = Quantity("weights")
SQUARED_WEIGHTS = Quantity("squared_weights")
# With weighting, those two hold the propensity weight too. These sum it over members, or over a line of Table 1.
PERSON_WEIGHTS = Quantity("person_weights")
SQUARED_PERSON_WEIGHTS = Quantity("squared_person_weights")
WEIGHTED_VALUES = Quantity("weighted_values")  # those whose value is not 0. Sum: each one's weight times their value
# Mean share: the largest standardised difference in any yes-or-no covariate or common concept, also a hidden one. Its
# spread is taken as at least LEAST_SPREAD, and the cell's persons are so few that one person moves it by under a step.
LARGEST_SMD = Quantity("largest_smd")
LEAST_SPREAD = 0.1  # that of something which 1% have
_WEIGHTED = (WEIGHTS, SQUARED_WEIGHTS, PERSON_WEIGHTS, SQUARED_PERSON_WEIGHTS, WEIGHTED_VALUES, LARGEST_SMD)
QUANTITIES = (MEMBERS, *CURVE, PROFILE, *_WEIGHTED, REMAINING, *MOMENTS, CAPPED, LISTED, UNLISTED, BINNED)
GROUPINGS = ("outcome", "arm", "day", "stage", "characteristic", "concept")

# A case's weight leaves a site as a percentage, since the gate rounds a sum by one more than the largest share.
FULL_WEIGHT = 100
ONLY_A_LIMIT = ", only a limit"  # after a covariate's name: the share of its values that are such as ">60"
PREFERENCE_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # the histogram of preference scores
