"""22 diseases' co-occurrence against one's count. Run: uv run python -m benchmarks.cooccurrence_speed FOLDER"""

import argparse
import datetime
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml

import fedcli
from benchmarks.timing import medians, verdict
from site_agent.creation import create_site
from site_agent.study import Site
from site_agent.synth.catalogue import ID
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from specs import resolve
from specs.language.load import parse
from tests.network import serving, write_sites

DISEASES = (
    "Type 2 diabetes", "Type 1 diabetes", "Hypertension", "Hyperlipidemia", "Obesity", "Asthma",
    "Chronic obstructive pulmonary disease", "Heart failure", "Atrial fibrillation", "Coronary artery disease",
    "Chronic kidney disease", "Crohn's disease", "Ulcerative colitis", "Dementia", "Multiple sclerosis", "Epilepsy",
    "Migraine", "Depression", "Osteoarthritis", "Rheumatoid arthritis", "Psoriasis", "Hypothyroidism",
)  # fmt: skip


def spec_of(diseases: tuple[str, ...], entry: str, **analysis: object) -> dict[str, Any]:
    return {
        "version": 1,
        "concepts": {name: {"include": [ID[name]]} for name in diseases},
        "events": {name: {"table": "condition", "concepts": name} for name in diseases},
        "cohort": {"entry": entry},
        "analyses": [analysis],
    }


SPECS = {
    "count": spec_of(("Type 2 diabetes",), "Type 2 diabetes", kind="count"),
    "pairs": spec_of(DISEASES, "everyone", kind="cooccurrence", conditions=list(DISEASES)),
}
NO_VISITS = spec_of(
    DISEASES, "everyone", kind="cooccurrence", conditions=list(DISEASES), adjust=["age", "sex", "follow_up"]
)


def compare(what: str, count: float, pairs: float) -> None:
    verdict(f"{what}: {pairs:.2f} s against {count:.3f} s, in times the time", pairs / count, at_most=5)


def at_the_site(folder: Path) -> None:
    with closing(Site(folder)) as site:

        def answer(spec: object) -> None:
            assert site.answer(spec, "benchmark", "study").release

        specs = [resolve(parse(spec), datetime.date.today()).as_data() for spec in (*SPECS.values(), NO_VISITS)]
        count, pairs, no_visits = medians(*(lambda spec=spec: answer(spec) for spec in specs), rounds=5)
        compare("The site's answer", count, pairs)
        compare("The same without visit_days", count, no_visits)


def from_the_hub(folder: Path) -> None:
    paths = [folder.parent / f"{name}.yaml" for name in SPECS]
    for path, spec in zip(paths, SPECS.values(), strict=True):
        path.write_text(yaml.safe_dump(spec))
    with serving(folder) as (agent,):
        os.environ |= agent.env | {"FED_HOME": str(folder.parent / "home")}
        sites = write_sites(folder.parent / "sites.toml", agent)

        def command(path: Path) -> None:
            fed = Path(sys.executable).with_name("fed")
            subprocess.run([fed, "run", path, "--sites", sites], check=True, capture_output=True)

        compare("fedcli.run", *medians(*(lambda p=p: fedcli.run(p, sites=sites).rows for p in paths), rounds=3))
        compare("The command fed run", *medians(*(lambda p=p: command(p) for p in paths), rounds=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated data are kept between runs")
    parser.add_argument("--persons", type=int, default=1_000_000)
    options = parser.parse_args()
    tables, site = (options.folder / f"{name}-{options.persons}" for name in ("cdm", "site"))
    if not site.exists():
        generate(tables, HOSPITALS["north"], options.persons)
        create_site(site, "north", cdm=str(tables))
    at_the_site(site)
    from_the_hub(site)


if __name__ == "__main__":
    main()
