"""The types of cell that several kinds of analysis send, and those that go with every study.

Each counts persons. Where a comment names a sum, the cell has that too. Where an analysis has `per: events`,
the sum of each of its counted cells is the number of events.
"""

from specs.language.model import Quantity
from specs.protocol.cells import FIT_CELL

MEMBERS = Quantity("members")  # those who are analysed. In a rate, the sum is their person-days
CASES = Quantity("cases")  # those of them with the outcome or characteristic. In a rate that recurs, the sum is events

# How follow-up ended for those who are no case. Where a cohort ends with a visit, a discharge counts as a death does.
DEATHS = Quantity("deaths")
LOST = Quantity("lost")  # alive and not followed to the day, or died later than the site traces deaths
UNSEEN = Quantity("unseen")  # sum: the cases to be expected among the lost, as `specs.protocol.losses` explains
UNSEEN_VARIANCE = Quantity("unseen_variance")
CURVE = (CASES, DEATHS, LOST, UNSEEN, UNSEEN_VARIANCE)
# With noise, a curve leaves as its totals by the last day, and as what each of them gains from one `day` to the next.
FOLLOWED = Quantity("followed")  # a total too: no case, alive, and followed to the last day
STRAYS = Quantity("strays")  # of the cases: died later than the site traces deaths. In the increments they are lost
INCREMENTS = {total: Quantity(f"new_{total.name}", ("day",)) for total in (CASES, DEATHS, LOST)}
# A sum over the lost of a step: the share of it that each was followed for, less that of someone lost on a day picked
# at random, times `losses.WHOLE_STEP`.
LOSS_TIMING = Quantity("loss_timing", ("day",))
NOISY_CURVE = (FOLLOWED, STRAYS, *INCREMENTS.values(), LOSS_TIMING)

# A variable's mean and spread. The persons of the two sums are those whose value is not 0.
MEASURED = Quantity("measured")  # those who have a value
VALUES = Quantity("values")  # sum: their values
SQUARES = Quantity("squares")  # sum: the squares of their values
OPEN_ENDED = Quantity("open_ended")  # those whose value is only a limit, such as ">60"
MOMENTS = (MEASURED, VALUES, SQUARES, OPEN_ENDED)
# With noise, these sums take the place of VALUES and SQUARES. With u as a value on the scale from -1 at its lower
# limit to 1 at its upper, they are the sums of u and of u², each times `draws.VALUE_STEPS`.
CENTRED = (Quantity("centred_values"), Quantity("centred_squares"))
BINNED = Quantity("binned", ("bin",))  # a bar of a histogram

FIT = Quantity(FIT_CELL)  # those in a model. The cell has its coefficients, unless they rest on too few persons

# A list of the commonest. Its rows are told apart by a key of the kind's own, such as `concept`.
LISTED = Quantity("listed")
UNLISTED = Quantity("unlisted")  # the bounds of any one row that was left out; with noise, its upper limit

# Overall only, unless the site is exact: those whose share of the sum of the quantity `of` was cut to its limit.
CAPPED = Quantity("capped", ("of",))

# Where one person can add several events to a ratio, these give its variance by person. With y and x as a person's
# shares of the numerator and the denominator, the products are the sums of y², of xy and of x².
DENOMINATORS = {CASES: MEMBERS, VALUES: MEASURED}
PRODUCTS = (Quantity("numerator_squared"), Quantity("numerator_by_denominator"), Quantity("denominator_squared"))
RECURRING = Quantity("recurring")  # persons with more than one case, which narrows a rounded sum of y²
CLUSTERING = (*PRODUCTS, RECURRING)

# The attrition, which has no strata. Steps count from 1.
REMAINING = Quantity("remaining", ("step",))
UNMEASURED = Quantity("unmeasured", ("step",))  # lost at that step for want of a value
LEAVING = Quantity("leaving", ("step",))  # with noise, in place of all REMAINING but the last: lost for another reason
ATTRITION_QUANTITIES = (REMAINING, UNMEASURED, LEAVING)

# The data checks, which are about the whole site, so that no spec can pick among the persons. Any may be absent.
WITH_RESULT = Quantity("measured", ("events",))  # persons with a value in that event set; the next four are among them
UNKNOWN_UNIT = Quantity("unknown_unit", ("events",))
IMPLAUSIBLE = Quantity("implausible", ("events",))
CENSORED_RESULT = Quantity("censored", ("events",))  # reported with < or >
OPEN_ENDED_RESULT = Quantity("open_ended", ("events",))
PERSONS = Quantity("persons")  # everyone at the site; SETTLED are those whose timeline a rule has changed, by cause
SETTLED = (
    Quantity("contradicting_rows"),
    *(Quantity(f"impossible_{what}") for what in ("birth", "death", "observation", "record")),
)
DATA_CHECKS = (WITH_RESULT, UNKNOWN_UNIT, IMPLAUSIBLE, CENSORED_RESULT, OPEN_ENDED_RESULT, PERSONS, *SETTLED)
