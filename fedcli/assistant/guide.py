"""What a model reads before it writes a spec."""

from importlib.resources import files

from specs.library import definitions
from specs.units import UNITS


def guide() -> str:
    by_table: dict[str, list[str]] = {}
    for key, definition in definitions().items():
        by_table.setdefault(definition.tables[0], []).append(key)
    parts = [
        (files(__package__) / "guide.md").read_text(encoding="utf-8").rstrip(),
        f"**units**: {' '.join(unit.name for unit in UNITS)}",
        "## Library names",
        "\n".join(f"- {table}: {' '.join(keys)}" for table, keys in by_table.items()),
        "## Examples",
        f"`read_guide` gives each by name: {' '.join(examples())}",
    ]
    return "\n\n".join(parts)


def examples() -> dict[str, str]:
    studies = sorted((files("specs.library") / "studies").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8") for file in studies}
