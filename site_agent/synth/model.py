"""The rates of illness and habits of care in model.yaml, typed."""

from importlib.resources import files

import yaml
from pydantic import BaseModel


class Condition(BaseModel, frozen=True, extra="forbid"):
    rate: float  # onsets per 1,000 person-years at 60; 0 where a planted truth decides
    doubling: float = 1000  # years of age in which the rate doubles; negative where it halves
    from_age: float = 0
    women: float = 1  # these three multiply the rate
    men: float = 1
    smokers: float = 1
    after: dict[str, float] = {}  # rate ratios once another condition has begun; their excesses add
    acute: bool = False  # it can recur, and is recorded only when it happens
    inpatient: float = 0  # shares of onsets seen in each setting; the rest are outpatient
    emergency: float = 0
    admissions: float = 0  # later hospital stays per year
    mortality: float = 0  # extra deaths per 1,000 person-years


class Treatment(BaseModel, frozen=True, extra="forbid"):
    condition: str
    share: float
    lines: list[dict[str, float]]  # the drugs of each line, with their weights
    next_line: float = 0.45  # share who go on to each further line
    delay: float = 45  # mean days from diagnosis
    years: float = 2  # mean time on a drug
    days: int = 0  # the length of a short course, which is not refilled


class SiUnit(BaseModel, frozen=True, extra="forbid"):
    unit: str
    factor: float
    offset: float = 0
    digits: int = 1


class LabTest(BaseModel, frozen=True, extra="forbid"):
    share: float  # of check-ups
    monitored: float = 0  # the share once a condition in `given` is known, if higher
    unit: str
    median: float  # for a healthy man of 60
    spread: float  # standard deviation of the logarithm
    normal: tuple[float, float]
    digits: int = 1
    women: float = 1  # these three multiply the median
    per_decade: float = 1
    given: dict[str, float] = {}
    si: SiUnit | None = None


class Screening(BaseModel, frozen=True, extra="forbid"):
    share: float  # of check-ups
    ages: tuple[int, int]
    women_only: bool = False


class Model(BaseModel, frozen=True, extra="forbid"):
    conditions: dict[str, Condition]
    treatments: list[Treatment]
    labs: dict[str, LabTest]
    screening: dict[str, Screening]
    procedures: dict[str, dict[str, float]]


MODEL = Model.model_validate(yaml.safe_load(files(__package__).joinpath("model.yaml").read_bytes()))
