"""What a model reads before it writes a spec."""

from collections.abc import Sequence
from importlib.resources import files

from fedcli.coder.saved import Saved
from specs.library import definitions
from specs.units import UNITS


def guide(saved: Sequence[Saved] = ()) -> str:
    by_table: dict[str, list[str]] = {}
    for key, definition in definitions().items():
        by_table.setdefault(definition.tables[0], []).append(key)
    for one in saved:
        by_table.setdefault(f"the researcher's own {one.kind}s, to be preferred", []).append(one.name)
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
