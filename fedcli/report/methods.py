"""Sentences on the statistical methods that several kinds of analysis share."""

Method = tuple[str, str]  # a measure, and a sentence that is printed if the run has an estimate of that measure

COUNTS = "Counts were added across sites, with their lower and their upper bounds added apart."
PROPORTIONS = (
    "Proportions were estimated by maximum binomial likelihood. Intervals are Clopper and Pearson's under 100 "
    "cases or non-cases, and profile-likelihood intervals otherwise."
)
POISSON = (
    "Rates per 1,000 person-years were estimated by maximum Poisson likelihood. Intervals are Garwood's under 100 "
    "cases, and profile-likelihood intervals otherwise."
)
PLACED_BY_CURVE = (
    "A band's hidden or rounded count was placed within its bounds by a smooth curve over age, and the doubt that "
    "remained was added to the variance."
)
OF_RANGES = (COUNTS, PLACED_BY_CURVE)  # these do not apply where every site adds noise
SHARED_METHODS: tuple[Method, ...] = (
    ("persons", COUNTS),
    ("events", COUNTS),
    ("share", PROPORTIONS),
    ("rate", POISSON),
    (
        "cumulative_incidence",
        "Cumulative incidence was estimated by Aalen and Johansen's method, with death as a competing event.",
    ),
    ("mean", "Means and standard deviations came from the sites' sums and sums of squares."),
)
