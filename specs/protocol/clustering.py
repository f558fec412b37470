"""The cells that give a ratio its variance by person, where one person may add several events to it."""

RATIOS = {"cases": "members", "values": "measured"}  # each numerator, with its denominator
# With y and x a person's shares of those two: the sums of y², of xy and of x².
PRODUCTS = ("numerator_squared", "numerator_by_denominator", "denominator_squared")
RECURRING = "recurring"  # persons with more than one of the `cases`. It narrows the sum of y² where that is rounded
