"""What an allowance buys, and what noise adds to a warm count: python -m benchmarks.allowance FOLDER [--persons N …]"""

import argparse
import datetime
import os
import shutil
import statistics
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

import specs
from benchmarks.timing import medians, verdict
from fedcli.toolbox import Toolbox
from site_agent.creation import create_site
from site_agent.privacy.allowance import ALLOWANCE_FILE
from site_agent.study import Site
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from specs.language.load import load
from specs.language.model import Study
from tests.network import write_sites
from tests.steward import configure

STUDIES = Path(specs.__file__).parent / "library" / "studies"
AS_OF = datetime.date(2026, 1, 1)


def site_of(folder: Path, persons: int) -> Path:
    tables, site = (folder / f"{name}-{persons}" for name in ("tables", "site"))
    if not site.exists():
        generate(tables, HOSPITALS["north"], persons)
        create_site(site, "north", cdm=str(tables))
        shutil.rmtree(tables)
    for spent in site.glob(f"{ALLOWANCE_FILE}*"):
        spent.unlink()
    return site


def costs(folder: Path) -> dict[str, float]:
    """Of each of the library's studies that is answered with noise, for a requester with a whole default allowance."""
    configure(folder, access={})
    found = {}
    with closing(Site(folder)) as site:
        for path in sorted(STUDIES.glob("*.yaml")):
            reply = site.answer(specs.resolve(load(path), AS_OF).as_data(), path.stem, "1", precision="noisy").reply
            if reply.cost:
                found[path.stem] = reply.cost.amount
            elif reply.status != "held":
                print(f"  {path.stem}: {reply.error and reply.error.message}")
    return found


def slowdown(folder: Path, rounds: int) -> float:
    """A whole warm run of a count that is no repeat, over the same for a trusted requester."""
    study, numbers = specs.resolve(load(STUDIES / "diabetes_count.yaml"), AS_OF), count()

    def run(toolbox: Toolbox) -> None:
        renamed: Study = study.replace(analyses=(study.analyses[0].replace(name=f"count_{next(numbers)}"),))
        assert toolbox.run(renamed).exit_code == 0

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder.parent)))
        os.environ["FED_HOME"], jobs = str(scratch), []
        for name, access in (("noisy", {"allowance": "unlimited"}), ("trusted", {"trusted": True})):
            configure(shutil.copytree(folder, scratch / name), access=access)
            toolbox = stack.enter_context(Toolbox(write_sites(scratch / f"{name}.toml", scratch / name)))
            jobs.append(partial(run, toolbox))
        noisy, trusted = medians(*jobs, rounds=rounds)
    print(f"  a warm count takes {noisy * 1000:.0f} ms with noise and {trusted * 1000:.0f} ms without")
    return noisy / trusted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated sites are kept between runs")
    parser.add_argument("--persons", type=int, nargs="+", default=[20_000, 200_000, 1_000_000])
    options = parser.parse_args()
    for persons in options.persons:
        print(f"{persons:,} persons")
        found = costs(site := site_of(options.folder, persons))
        print("  " + ", ".join(f"{name} {cost:.4f}" for name, cost in found.items()))
        mean, median = statistics.mean(found.values()), statistics.median(found.values())
        print(
            f"  an allowance buys {1 / mean:.0f} of these {len(found)} in turn, or {1 / median:.0f} of the median one"
        )
        verdict("  A warm count with noise, over one without", slowdown(site, 60), at_most=1.2)


if __name__ == "__main__":
    main()
