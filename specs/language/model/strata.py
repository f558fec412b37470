"""How results are broken down. Strata are crossed, and the overall row is added."""

from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, Tag, WithJsonSchema

from specs.language.model.base import Name, Node, Number, VariableName, by_key, lower_case
from specs.language.model.criteria import Criterion

MAX_CUTS = 20
AGE_BANDS = (18, 35, 50, 65, 80)
CALENDAR = ("year", "quarter", "month")


def rising(cuts: tuple[Any, ...]) -> tuple[Any, ...]:
    if any(low >= high for low, high in pairwise(cuts)):
        raise ValueError("each number must be larger than the one before it")
    return cuts


Cuts = Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_CUTS), AfterValidator(rising)]
_Age = Annotated[int, Field(strict=True, ge=0, le=150)]


class AgeBands(Node):
    """Each age starts a band: [18, 65] gives 0-17, 18-64 and 65+."""

    age: Annotated[tuple[_Age, ...], Field(min_length=1, max_length=MAX_CUTS), AfterValidator(rising)]


class VariableBands(Node):
    """Each cut starts a band of a variable."""

    variable: VariableName
    cuts: Cuts


class Groups(Node):
    """Named criteria: a member is in the first group whose criterion holds, or else in `other`."""

    name: Name
    groups: Annotated[dict[Name, Criterion], Field(min_length=1, max_length=MAX_CUTS)]


def _shorthand(value: object) -> object:
    value = lower_case(value)
    return {"age": AGE_BANDS} if value == "age" else value


Word = Literal["sex", "race", "ethnicity", "year", "quarter", "month"]
Stratum = Annotated[
    Annotated[Word, WithJsonSchema({"enum": ["age", *get_args(Word)]}), Tag("Word")]
    | Annotated[AgeBands, Tag("AgeBands")]
    | Annotated[VariableBands, Tag("VariableBands")]
    | Annotated[Groups, Tag("Groups")],
    by_key(
        {"": "Word", "age": "AgeBands", "variable": "VariableBands", "groups": "Groups"},
        "sex, age, race, ethnicity, year, quarter, month, {age: […]}, {variable, cuts} or {name, groups}",
    ),
    BeforeValidator(_shorthand),
]
