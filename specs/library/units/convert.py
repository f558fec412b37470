"""An analyte, and how its values go from one unit to another."""

from dataclasses import dataclass

from specs.library.units.kinds import Unit, unit_named

Linear = tuple[float, float]  # converted = value * the first + the second


@dataclass(frozen=True, eq=False)
class Analyte:
    name: str
    unit: str
    plausible: tuple[float, float]  # in `unit`; values outside it are recording errors, or stand for no result
    usual: tuple[float, float]  # in `unit`; the span of a default histogram
    tests: dict[int, str]  # its concepts, each with its descendants
    called: str = ""  # its name in the library, if that is another
    aliases: tuple[str, ...] = ()
    alone: tuple[int, ...] = ()  # broad or retired concepts of it, without their descendants, which may be of urine
    akin: tuple[int, ...] = ()  # other tests, which are converted and judged like it
    phenotypes: tuple[int, ...] = ()  # the cohorts of the OHDSI Phenotype Library on whose concept ids it draws
    molar_mass: float | None = None
    charge: int | None = None
    also: tuple[str, Linear] | None = None  # another kind of unit, and how its base unit becomes `unit`

    @property
    def concepts(self) -> tuple[int, ...]:
        return (*self.tests, *self.alone, *self.akin)

    @property
    def is_unitless(self) -> bool:
        return self.unit in ("ratio", "pH")

    def to_own_unit(self, unit: Unit) -> Linear | None:
        own = unit_named(self.unit)
        if unit.kind == own.kind:
            return _within_kind(unit, own)
        if self.also and unit.kind == self.also[0]:
            return unit.size * self.also[1][0], self.also[1][1]
        moles = {
            "moles/volume": 1.0,
            "mass/volume": self.molar_mass and 1 / self.molar_mass,
            "charge/volume": self.charge and 1 / self.charge,
        }
        source, target = moles.get(unit.kind), moles.get(own.kind)
        return (unit.size * source / (own.size * target), 0.0) if source and target else None


def _within_kind(source: Unit, target: Unit) -> Linear:
    return source.size / target.size, (source.zero - target.zero) / target.size


def conversion(source: Unit, target: Unit, analyte: Analyte | None) -> Linear | None:
    """How a value in `source` becomes one in `target`, if it can."""
    if source.kind == target.kind:
        return _within_kind(source, target)
    into, out_of = (analyte.to_own_unit(unit) if analyte else None for unit in (source, target))
    return (into[0] / out_of[0], (into[1] - out_of[1]) / out_of[0]) if into and out_of else None


def in_unit(span: tuple[float, float], analyte: Analyte, target: Unit) -> tuple[float, float] | None:
    """A span in the analyte's own unit, such as its plausible range, converted to `target`. None if it cannot be."""
    linear = conversion(unit_named(analyte.unit), target, analyte)
    return linear and (span[0] * linear[0] + linear[1], span[1] * linear[0] + linear[1])
