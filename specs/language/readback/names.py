"""What to call a study's sets and variables. Simple ones are spelt out; the rest are defined once, then quoted."""

import re
from collections import Counter
from collections.abc import Mapping

from specs.language.ends import keeps_own_end
from specs.language.model import EventSet, Own, Study
from specs.language.omop import TABLES
from specs.language.readback.words import ENTRY, FIELDS, MEMBER, listed, ordinal
from specs.language.structure import attrition_steps, has_deaths

_MOST_SPELT_OUT = 3  # tables and concept sets together
_VOWEL_SOUND = re.compile(r"(?i:(?!u[rst][aeiou]|uni|eu)[aeiou])|[FHLMNRSX][A-Z]|8")
_VERB = re.compile(
    r"((never|ever|still|now|later) )?(are|were|have|had|do|did|will|take|took|get|got|meet|met|receive|received"
    r"|use|undergo|underwent|die|died|survived|start|started|stop|stopped|switched|develop|developed)(n't)?( |$)"
)


def _labels(titles: Mapping[str, str | None]) -> dict[str, str]:
    """What to call each key: its title, with the key added where two titles are the same."""
    labels = {key: title or key.replace("_", " ") for key, title in titles.items()}
    uses = Counter(labels.values())
    return {key: label if uses[label] == 1 else f"{label} [{key}]" for key, label in labels.items()}


class Names:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.member = ENTRY if keeps_own_end(study, study.cohort) else MEMBER  # in `by` and analyses
        self.concepts = _labels({key: concepts.name for key, concepts in study.concepts.items()})
        self._events = _labels({key: events.name for key, events in study.events.items()})
        self._variables = _labels({key: variable.name for key, variable in study.variables.items()})

    def records(self, events: EventSet) -> str:
        """One record of a set that is read from tables: "gi bleed diagnosis"."""
        noun = listed((TABLES[table].noun for table in events.table), "or")
        if not events.concepts:
            return noun if events.table == ("death",) else f"{noun} of any kind"
        concepts = listed((self.concepts[name] for name in events.concepts), "or")
        if events.table == ("death",):
            return f"death from {concepts}"
        if len(events.table) > 1:
            return f"{concepts} record ({noun})"
        return concepts if concepts.lower().endswith(f" {noun}") else f"{concepts} {noun}"

    def _direct(self, name: str) -> EventSet:
        """The named set. If it only picks among another's records, it is rewritten to read their table itself."""
        events = self.study.events[name]
        if len(events.of) == 1 and {key for key, value in events if value} <= {"of", "pick"}:
            source = self._direct(events.of[0])
            if source.table and source.picked == "all" and self.is_simple(events.of[0]):
                return source.replace(pick=events.pick)
        return events

    def is_simple(self, name: str) -> bool:
        events = self._direct(name)
        given = {key for key, value in events if value}
        return given <= {"table", "concepts", "pick"} and len(events.table + events.concepts) <= _MOST_SPELT_OUT

    def quoted(self, name: str) -> str:
        return f"“{self._events[name]}”"

    def event(self, name: str) -> str:
        if not self.is_simple(name):
            return self.quoted(name)
        events = self._direct(name)
        pick = {"all": "", "first": "first-ever ", "last": "last-ever "}.get(str(events.picked))
        return (f"{ordinal(events.picked)} " if pick is None else pick) + self.records(events)

    def one(self, name: str) -> str:
        """One event of a set, with its article: "a stroke diagnosis"."""
        text = self.event(name)
        if not self.is_simple(name) or self._direct(name).table == ("death",):
            return text
        return f"{'an' if _VOWEL_SOUND.match(text) else 'a'} {text}"

    def events(self, names: tuple[str, ...], word: str) -> str:
        return listed(map(self.event, names), word)

    def subject(self, name: str) -> str:
        """What a set is about, for a headline: "gi bleed"."""
        events = self._direct(name)
        if events.name:
            return events.name
        if self.is_simple(name) and events.picked == "all" and events.concepts and events.table != ("death",):
            return listed((self.concepts[concepts] for concepts in events.concepts), "or")
        return self.event(name)

    def predicate(self, name: str) -> str | None:
        """The name of a set, if it says something of persons, as "are on insulin now" does."""
        title = self.study.events[name].name
        return title if title and _VERB.match(title) else None

    def members(self) -> str | None:
        """Who is in the cohort, for a headline: its name, or else its entry if that is simple."""
        cohort = self.study.cohort
        if cohort.name:
            return cohort.name
        if not cohort.sources or not all(map(self.is_simple, cohort.sources)) or has_deaths(self.study, cohort):
            return None
        others = " who meet the other criteria" * (attrition_steps(self.study) != ["entry", "observation"])
        return f"persons with {listed(map(self.one, cohort.sources), 'or')}{others}"

    def is_own_field(self, name: str) -> bool:
        variable = self.study.variables[name]
        return isinstance(variable, Own) and variable.field == name != "value"

    def measured(self, name: str) -> str:
        """What a variable is, for a headline: "latest HbA1c"."""
        return self.study.variables[name].name or (FIELDS[name] if self.is_own_field(name) else self._variables[name])

    def variable(self, name: str) -> str:
        return FIELDS[name] if self.is_own_field(name) else f"“{self._variables[name]}”"
