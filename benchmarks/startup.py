"""How long the commands take, against `python -c "import mcp"`. Run: uv run python -m benchmarks.startup"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import medians, verdict
from tests.commands import BIN, CASES
from tests.network import serving, write_sites


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run([BIN / "site-agent", "demo", folder / "demo"], check=True, capture_output=True)
        with serving(*(path.parent for path in folder.glob("demo/*/site.toml"))) as agents:
            env = os.environ | {"FED_HOME": scratch} | {key: value for one in agents for key, value in one.env.items()}
            sites = write_sites(folder / "sites.toml", *agents)

            def job(*words: object) -> Callable[[], object]:
                return lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True, env=env)

            peer, helped, run, asked = medians(
                job(sys.executable, "-c", "import mcp"),
                job(BIN / "fed", "--help"),
                job(BIN / "fed", "run", CASES / "diabetes_count.yaml", "--sites", sites),
                job(BIN / "fed", "ask", "How many women have hypertension?", "--sites", sites),
                rounds=9,
            )
    print(f"import mcp: {peer:.2f} s")
    verdict("fed --help", helped / peer, at_most=0.4)
    verdict("fed run, a count from three running sites", run / peer, at_most=2.5)
    verdict("fed ask, a count from three running sites", asked / peer, at_most=2.5)


if __name__ == "__main__":
    main()
