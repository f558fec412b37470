"""The phrases behind each terminal of the grammar, and what they mean. Articles are left out."""

from typing import Any, NamedTuple

from fedcli.coder.relations import RELATIONS

CONDITION, DRUG, PROCEDURE, MEASUREMENT = (("condition",), ("drug",), ("procedure",), ("measurement",))
ANY_TABLE = (*CONDITION, *DRUG, *PROCEDURE, *MEASUREMENT, "observation", "visit", "death")
TREATMENT = (*DRUG, *PROCEDURE)
GIVEN = (*TREATMENT, *MEASUREMENT)


class Verb(NamedTuple):
    tables: tuple[str, ...] = ANY_TABLE
    finite: bool = False  # it can be the question's main verb: "take", but not "taking"
    first: bool = False  # it speaks of a person's first record


def _each(meanings: dict[str, Any]) -> dict[str, Any]:
    return {phrase.strip(): meaning for phrases, meaning in meanings.items() for phrase in phrases.split(",")}


VERBS: dict[str, Verb] = _each({
    "with, whose, without, having, experiencing, getting, showing, identified with": Verb(),
    "experience, experiences, experienced, get, gets, got, show, shows, showed": Verb(finite=True),
    "diagnosed, diagnosed with, suffering from, affected by, living with": Verb(CONDITION),
    "suffer from, suffers from, suffered from, suffered, suffer, live with": Verb(CONDITION, finite=True),
    "taking, taken, using, prescribed with, prescribed, dispensed, exposed to": Verb(DRUG),
    "take, takes, took, use, uses, used": Verb(DRUG, finite=True),
    "on, treated with, given, administered": Verb((*DRUG, *PROCEDURE)),
    "receiving, undergoing, undergone": Verb(GIVEN),
    "receive, receives, received": Verb(GIVEN, finite=True),
    "undergo, underwent": Verb((*PROCEDURE, *MEASUREMENT), finite=True),
    "tested for": Verb(MEASUREMENT),
    "starting, initiating, beginning, starting on, starting treatment with, newly prescribed, first prescribed, "
    "newly started on, started on, starting to take, initiation of, start of": Verb((*DRUG, *PROCEDURE), first=True),
    "start, started, initiate, initiated, began, started taking, started using, began taking, began using, "
    "start taking, started treatment with, began treatment with": Verb((*DRUG, *PROCEDURE), finite=True, first=True),
    "newly diagnosed, newly diagnosed with, first diagnosed with, developing": Verb(CONDITION, first=True),
    "develop, develops, developed": Verb(CONDITION, finite=True, first=True),
})  # fmt: skip

NOUNS: dict[str, Verb] = _each({
    "diagnosis of, diagnoses of": Verb(CONDITION),
    "first diagnosis of, new diagnosis of, initial diagnosis of, onset of, new cases of, incident cases of":
        Verb(CONDITION, first=True),
    "prescription for, prescriptions for, prescription of, prescriptions of, exposure to": Verb(DRUG),
    "use of, prior use of, previous use of, treatment with, prior treatment with, previous treatment with":
        Verb(TREATMENT),
    "prior diagnosis of, previous diagnosis of": Verb(CONDITION),
    "first prescription for, first prescription of, first dose of": Verb(DRUG, first=True),
    "record of, records of, medical records of, medical records associated with, occurrences of": Verb(),
    "history of, prior history of, previous history of, past history of, medical history of": Verb(),
})  # fmt: skip

# Last words of a term that only say what kind of thing it is.
KINDS: dict[str, tuple[str, ...]] = _each({
    "diagnosis, diagnoses": CONDITION,
    "prescription, prescriptions, medication, medications, drugs, use": DRUG,
    "therapy, treatment": (*DRUG, *PROCEDURE),
    "test, tests, measured, tested, measurement, measurements, level, levels, result, results, value, values":
        MEASUREMENT,
    "procedure, procedures, surgery, surgeries, operation": PROCEDURE,
    "code, codes, record, records": ANY_TABLE,
})  # fmt: skip
# With one of these, a question speaks of records, and not of people or illnesses.
RECORDS = ("records", "codes", "diagnoses", "prescriptions", "tests", "measurements", "results", "occurrences")
CATEGORIES: dict[str, tuple[str, ...]] = _each({
    "conditions, medical conditions, diagnoses, diseases, disorders, comorbidities, comorbid conditions, "
    "coexisting conditions, coexisting medical conditions": CONDITION,
    "drugs, medications, medicines, prescriptions": DRUG,
    "procedures": PROCEDURE,
    "treatments, therapies": TREATMENT,
    "tests, lab tests, laboratory tests, measurements": MEASUREMENT,
})  # fmt: skip

EVENTS: dict[str, str] = _each({
    "die, died, dead, deceased": "death",
    "hospitalized, hospitalised, admitted to hospital": "inpatient visit",
})  # fmt: skip

_FEMALE, _MALE, _CHILD = {"sex": "female"}, {"sex": "male"}, {"age": {"lt": 18}}
TRAITS: dict[str, dict[str, Any]] = _each({
    "women, woman, female, females": _FEMALE,
    "men, man, male, males": _MALE,
    "girls": _FEMALE | _CHILD,
    "boys": _MALE | _CHILD,
    "children, child, kids, pediatric, paediatric, minors": _CHILD,
    "adults, adult": {"age": {"ge": 18}},
    "elderly, seniors, older adults": {"age": {"ge": 65}},
    "active, currently active": {"active": True},
    "infants": {"age": {"lt": 1}},
    "teenagers, teens": {"age": {"ge": 13, "le": 19}},
    "adolescents, adolescent": {"age": {"ge": 10, "le": 19}},
    "white, caucasian": {"race": "white"},
    "black, african american, african americans": {"race": "black"},
    "asian, asians": {"race": "asian"},
    "american indian, american indians, native american, native americans": {"race": "american_indian"},
    "pacific islander, pacific islanders": {"race": "pacific_islander"},
    "hispanic, hispanics, latino, latinos": {"ethnicity": "hispanic"},
    "non hispanic": {"ethnicity": "not_hispanic"},
})  # fmt: skip

COMPARISONS: dict[str, str] = _each({
    "over, above, older than, more than, greater than, higher than, exceeding, >": "gt",
    "under, below, younger than, less than, fewer than, lower than, <": "lt",
    "at least, no less than, >=, ≥, ≧, ⩾": "ge",
    "at most, no more than, <=, ≤, ≦, ⩽": "le",
})  # fmt: skip
ONWARD: dict[str, str] = _each({
    "+, plus, or older, and older, or over, and over, or above, and above, or more, or higher, and up": "ge",
    "or younger, and younger, or under, and under, or below, and below, or less, or lower, or fewer": "le",
})  # fmt: skip
UNITS: dict[str, str] = _each({"day, days": "d", "week, weeks": "w", "month, months": "m", "year, years, yrs": "y"})
STRATA: dict[str, str] = _each({
    "sex, gender": "sex",
    "age group, age groups, age band, age bands, patient age": "age",
    "race": "race",
    "ethnicity": "ethnicity",
    "calendar year": "year",
    "quarter": "quarter",
    "code, codes, diagnosis code": "code",
})  # fmt: skip
PERIODS: dict[str, str] = _each({"annual, yearly": "year", "quarterly": "quarter", "monthly": "month"})
TRENDS = {"trend in": "year", "seasonality in": "month"}
NORMALS = {
    f"{side} {limit}": field
    for side, field in (("upper", "times_high"), ("lower", "times_low"))
    for limit in ("limit", "limit of normal", "normal limit")
} | {"uln": "times_high", "lln": "times_low"}
DESIGNS: dict[str, str] = _each({
    "on treatment, while on treatment, during treatment, as treated": "on_treatment",
    "intention to treat, by intention to treat": "intention_to_treat",
    "unadjusted, unmatched, crude, without matching": "crude",
})  # fmt: skip
_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_ROUND = {"fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "sixty": 60, "ninety": 90}
NUMBERS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | _ROUND
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties"
AGE_WORDS: dict[str, tuple[int, int]] = {
    f"in their {word}": (10 * n, 10 * n + 9)
    for n, name in enumerate(_DECADES.split(), 2)
    for word in (name, f"{n}0s", f"{n}0's")
} | _each({"of reproductive age, of childbearing age, in their childbearing years": (15, 49)})
PAST_TENSE = ("had", "did", "was", "were", "took", "got", "underwent", "began")
ADJECTIVES = ("diabetic", "asthmatic", "hypertensive", "obese")
_MONTHS = "january february march april may june july august september october november december"
MONTHS = {month: n for n, month in enumerate(_MONTHS.split(), 1)}

_SPLIT = ("broken down", "break down", "break it down", "breakdown", "stratified", "stratify", "split", "group")
_RECORDS = ("database", "data", "dataset", "network", "records", "system")
_PLAIN: dict[str, str] = _each({
    "how many, number of, total number of, count, count of, counts of, count number of": "_COUNT",
    "proportion, percentage, percent, share, fraction, %": "SHARE",
    "prevalence, prevalence rate, period prevalence": "_PREVALENCE",
    "risk, probability, chance, cumulative incidence": "_RISK",
    "patients, patient, people, persons, individuals, subjects, those, them, these, population, all patients, "
    "patient population, participants": "_PEOPLE",
    "incidence, incidence rate, incidence rates": "INCIDENCE", "rate, rates": "RATE", "current": "CURRENT",
    "top, most common, commonest, most frequent, common, most prescribed, most commonly prescribed, "
    "most frequently prescribed": "_TOP",
    "distribution, breakdown, histogram, mean, average, median": "_DISTRIBUTION", "at, at time of": "_AT",
    "adherence to, adherence for, adherence rate for, adherence rate of, adherence rate to": "ADHERENCE",
    "included, include, includes, involved": "_INCLUDING", "times, x, ×, occasions": "_TIMES", "while": "WHILE",
    "previously": "PREVIOUSLY", "first, first ever, initial": "FIRST", "latest, most recent, last": "LATEST",
    "users": "_USERS", "new, first time, incident, new onset": "NEW",
    "among, amongst, out of, found in, seen in, prevalent among, prescribed to, given to": "_AMONG", "in": "_IN",
    "for": "_FOR", "of": "_OF",
    "who, that": "WHO", "have, has, had": "HAVE", "is, are, was, were, be, been, being": "BE",
    "do, does, did, will": "DO",
    "not, no, never": "NOT", "either, any of": "EITHER", "both, all of": "BOTH", "neither, none of": "NEITHER",
    "and, &, as well as, in combination with": "AND", "or, and / or": "OR", "nor": "NOR", "but": "BUT", "(": "_OPEN",
    ")": "_CLOSE",
    "age, aged, ages, age of, ages of, age range": "AGE", "old, olds, of age, yo, y / o": "OLD",
    "between": "_BETWEEN", "from": "_FROM", "to, through, -": "_TO", "during": "_DURING",
    "since": "SINCE", "after, following": "AFTER", "before, prior to": "BEFORE", "until": "UNTIL",
    "within, within first, in first, during first, within next, in next": "_WITHIN",
    "by, per, according to, in each, for each, by each, each": "_BY",
    "compare, comparison of": "_CONTRAST", "than, than do": "_THAN",
    "versus, vs, vs ., against, compared with, compared to, relative to": "VERSUS",
    "prior, previous, earlier, preexisting, pre existing": "PRIOR", "excluding": "_EXCLUDING",
    "last year, this year, last month, this month": "RECENT",
    "in terms of, with respect to, with regard to, regarding, on risk of": "_REGARDING",
    "hazard of, hazard ratio of, hazard ratio for, rate ratio of": "_RATIO",
}) | {",": "COMMA"}  # fmt: skip

# Whichever way a question leans, its answer is the ratio of the first arm to the second.
_LEVELS = [f"{way} {what} of" for way in ("higher", "lower", "greater") for what in ("risk", "rate", "incidence")]
_MORE = [
    *(f"{verb}{way}" for verb in ("", "cause ", "get ", "associated with ") for way in ("more", "fewer", "less")),
    *(f"{verb}{level}" for verb in ("", "at ", "carry ", "associated with ") for level in _LEVELS),
    *(f"{way} likely to {verb}" for way in ("more", "less") for verb in ("have", "get", "develop", "cause")),
    *(f"{verb} risk of" for verb in ("increase", "raise", "reduce", "decrease")),
]

# These change no reading: every record counts, whenever it was made, unless the question gives dates.
IGNORED = "IGNORED"
_FILLERS = (
    "also, ever, at least once, at least one time, at any time, are there, were there, in total, please, our, their, "
    "overall, recorded, known to, is there, were performed, were recorded, occurred, ( all codes ), "
    "per 1000 person years"
)
_IGNORED = _FILLERS.split(", ") + [f"in {whose}{place}" for whose in ("", "our ", "this ") for place in _RECORDS]

_TABLES: dict[str, dict[str, Any]] = {
    "VERB": VERBS, "NOUN": NOUNS, "EVENT": EVENTS, "TRAIT": TRAITS, "COMPARE": COMPARISONS, "ONWARD": ONWARD,
    "UNIT": UNITS, "STRATUM": STRATA, "NUMBER": NUMBERS, "MONTH": MONTHS, "DESIGN": DESIGNS,
    "CATEGORY": CATEGORIES, "PERIODIC": PERIODS, "TREND": TRENDS, "NORMAL": NORMALS, "AGE_WORDS": AGE_WORDS,
    "RELATION": RELATIONS,
}  # fmt: skip
TERMINALS: dict[str, str] = (
    _PLAIN
    | {phrase: terminal for terminal, table in _TABLES.items() for phrase in table}
    | {f"{a} {b}": "_PAST" for a in ("in", "over", "during", "within") for b in ("past", "last", "previous")}
    | {f"{how} by": "_BY" for how in _SPLIT}
    | dict.fromkeys(_MORE, "_MORE")
    | dict.fromkeys(_IGNORED, IGNORED)
)

# Words that change a question's meaning, and that no rule reads. They are never looked up as a term.
UNREAD: dict[str, str] = _each({
    "currently, now, still, today, recently, recent": "Give dates, such as 'in the past year'.",
    "except, unless, other than": "Write 'but not', or 'excluding patients with …'.",
    "when, then, later, subsequently, again": "Give the order with 'before', 'after' or 'within 90 days of'.",
    "only": "Say what is left out, with 'but not'.",
    "per 100000, per 10000, per 100 person years": "Leave it out: rates are given per 1,000 person-years.",
    "apart": "Write a spec, in which `apart` spaces the records.",
    "twice": "Write 'at least twice'.",
    "most": "Ask for the 'most common' conditions, drugs or procedures.",
})  # fmt: skip
