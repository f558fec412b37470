"""The cells of a feasibility count. Its funnel is the study's attrition, and its members are the eligible."""

from specs.language.model import Quantity
from specs.protocol.quantities import MEMBERS

WITHOUT = Quantity("without", ("step",))  # the eligible if that criterion were left out
KEPT_OUT = Quantity("kept_out", ("step",))  # with noise, in place of WITHOUT: those whom only that criterion keeps out
SCREENED = Quantity("screened", ("date",))  # the funnel's first step again, under the day on which the site screened

# The pace: those who are eligible for the first time in the site's data.
FIRST_ELIGIBLE = Quantity("first_eligible", ("months",))  # in so many months up to the screening day
NEWLY_ELIGIBLE = Quantity("newly_eligible", ("month",))
NEWLY_ELIGIBLE_IN_YEAR = Quantity("newly_eligible")  # up to the date asked for; only a 0.1.0 hub reads it
ELIGIBLE_AGAIN = Quantity("eligible_again", ("half",))  # lapsed when the year began, and back in that half of it

# Whether the site could run the trial.
SEEN = Quantity("seen", ("month",))  # all persons with a visit, in the year up to the date asked for
RECORDED = Quantity("recorded", ("events",))  # all persons with the set's codes
OUTCOME = Quantity("outcome")  # all persons with the outcome in the past year
CANDIDATES = Quantity("candidates")  # those who meet the criteria that need no lab result
TESTED = Quantity("tested", ("events",))  # the candidates with a result
USABLE = Quantity("usable", ("events",))  # and with one that can be read
UNTESTED = Quantity("untested")  # not eligible, only for want of a result
UNCONFIRMED = Quantity("unconfirmed")  # eligible, though a missing result could rule them out
EARLIER = Quantity("earlier")  # eligible long enough ago for the trial's follow-up
FOLLOWED = Quantity("followed")  # those of them who were followed for so long

QUANTITIES = (
    MEMBERS, WITHOUT, KEPT_OUT, SCREENED, FIRST_ELIGIBLE, NEWLY_ELIGIBLE, NEWLY_ELIGIBLE_IN_YEAR, ELIGIBLE_AGAIN, SEEN,
    RECORDED, OUTCOME, CANDIDATES, TESTED, USABLE, UNTESTED, UNCONFIRMED, EARLIER, FOLLOWED,
)  # fmt: skip
