"""Chart look-ups against one cohort count, both over stdio. Run: uv run python -m benchmarks.console_speed FOLDER"""

import argparse
import datetime
import random
import uuid
from pathlib import Path

from benchmarks.cooccurrence_speed import SPECS
from benchmarks.timing import medians, verdict
from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from specs import resolve
from specs.language.load import parse
from tests.network import SITE_AGENT
from tests.ward_console import console


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated data are kept between runs")
    parser.add_argument("--persons", type=int, default=1_000_000)
    options = parser.parse_args()
    tables, site = (options.folder / f"{name}-{options.persons}" for name in ("charts", "console"))
    if not site.exists():
        generate(tables, HOSPITALS["north"], options.persons)
        create_site(site, "north", cdm=str(tables), policy=Policy(console=True))
    spec, chosen = resolve(parse(SPECS["count"]), datetime.date.today()).as_data(), random.Random(0)

    def anyone() -> int:
        return chosen.randint(1, options.persons)

    lookups = {
        "get_patient": lambda: ("get_patient", {"patient_id": anyone()}),
        "list_encounters": lambda: ("list_encounters", {"patient_id": anyone()}),
        "get_notes": lambda: ("get_notes", {"patient_id": anyone()}),
        "get_medications": lambda: ("get_medications", {"patient_id": anyone(), "include_ended": True}),
        "search by source id": lambda: ("search_patients", {"source_id": f"N{anyone():07}"}),
        "search by name": lambda: ("search_patients", {"name": "zoe ferndale"}),
        "search by a common part of names": lambda: ("search_patients", {"name": "ana"}),
        "search by condition and age": lambda: ("search_patients", {"condition": "Asthma", "min_age": 65}),
    }
    with console(site) as local, console(site, "--stdio", program=[*SITE_AGENT, "serve"]) as daemon:

        def count() -> None:
            assert daemon("submit_study", spec=spec, request_id=uuid.uuid4().hex)["status"] == "ok"

        def look_up(name: str) -> None:
            tool, arguments = lookups[name]()
            assert "error" not in local(tool, **arguments)

        counting, *times = medians(count, *(lambda name=name: look_up(name) for name in lookups), rounds=15)
    for name, taken in zip(lookups, times, strict=True):
        verdict(f"{name}: {taken * 1000:.0f} ms against {counting * 1000:.0f} ms", taken / counting, at_most=1)


if __name__ == "__main__":
    main()
