"""The cells of a comparison. `arm` is `target` or `comparator`.

- Each outcome and negative control {outcome} has its profile and, by {arm}, its members with their person-days, its
  cases and their weights. Outcomes have these in each stratum too. A control that the site cannot see is absent.
- Each outcome has, by {arm}, its own attrition, and a curve {day}.
- The first outcome's persons are described by {arm, stage}, where the stage is `before` or `after` matching: each
  covariate {characteristic} as in Table 1, and with `all_common` a list {concept}. With matching, the bins {arm} are of
  the preference scores before it.
"""

from specs.language.model import Quantity
from specs.protocol.quantities import BINNED, CAPPED, CURVE, LISTED, MEMBERS, MOMENTS, REMAINING, UNLISTED

# Only where the site shares models: the Cox log likelihood at each point of PROFILE_GRID, then its slope at each.
PROFILE = Quantity("profile")
# The cases again. Sum: each one's weight, which is the smaller arm's number at risk on that day over its own arm's.
WEIGHTS = Quantity("weights")
SQUARED_WEIGHTS = Quantity("squared_weights")
QUANTITIES = (MEMBERS, *CURVE, PROFILE, WEIGHTS, SQUARED_WEIGHTS, REMAINING, *MOMENTS, CAPPED, LISTED, UNLISTED, BINNED)
GROUPINGS = ("outcome", "arm", "day", "stage", "characteristic", "concept")

# A case's weight leaves a site as a percentage, since the gate rounds a sum by one more than the largest share.
FULL_WEIGHT = 100
PREFERENCE_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # the histogram of preference scores
