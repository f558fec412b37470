"""What a model reads before it writes a spec."""

from collections.abc import Sequence
from importlib.resources import files

from fedcli.coder.saved import Saved
from specs.language.definitions import definitions
from specs.library.units import UNITS

_TOO_MANY_TO_LIST = {
    "condition": ("type_2_diabetes", "heart_failure", "stroke", "gi_bleed", "copd", "covid_19", "pregnancy", "smoking"),
    "drug": ("metformin", "insulin", "statins", "ace_inhibitors", "sglt2_inhibitors", "nsaids", "influenza_vaccine"),
}


def guide(saved: Sequence[Saved] = ()) -> str:
    by_table: dict[str, list[str]] = {}
    for key, definition in definitions().items():
        by_table.setdefault(definition.tables[0], []).append(key)
    for table, samples in _TOO_MANY_TO_LIST.items():
        by_table[table] = [*samples, f"and {len(by_table[table]) - len(samples)} more"]
    for one in saved:
        by_table.setdefault(f"the researcher's own {one.kind}s, to be preferred", []).append(one.name)
    parts = [
        (files(__package__) / "guide.md").read_text(encoding="utf-8").rstrip(),
        f"**units**: {' '.join(unit.name for unit in UNITS)}",
        "## Library names",
        "Each is the usual name in snake case, and a drug class is plural. `find_concepts` gives any term's key.",
        "\n".join(f"- {table}: {' '.join(keys)}" for table, keys in by_table.items()),
        "## Examples",
        f"`read_guide` gives each by name: {' '.join(examples())}",
    ]
    return "\n\n".join(parts)


def examples() -> dict[str, str]:
    studies = sorted((files("specs.library") / "studies").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8") for file in studies}
