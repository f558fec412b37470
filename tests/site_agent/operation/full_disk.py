"""Refreshes a site on a small disk with ever more room, until it works, and prints what each attempt left."""

import json
import shutil
import sys
from pathlib import Path

from site_agent.config import load_config
from site_agent.operation.refresh import refresh_site
from site_agent.steward.audit import verify
from specs.errors import FedError
from tests.site_agent.operation.exports import diagnoses, export, site_in
from tests.site_agent.warehouse.sources import select, write


def main(disk):
    site, newer, filler = site_in(disk), write(export(disk / "newer"), diagnoses(20)), disk / "filler"
    store = (site / "store.duckdb").stat().st_size
    for room in (0, 16384, store // 2, store - 4096, 3 * store):
        filler.write_bytes(b"")
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - room))
        try:
            refresh_site(site, str(newer))
            left = {}
        except FedError as error:
            left = {"error": error.message, "exit": error.exit_code}
        left["rows"] = select(site, "SELECT count(*) FROM condition_occurrence")[0][0]
        left["source"] = Path(load_config(site).source).name
        print(json.dumps(left | {"audited": verify(site).lines, "scratch": (site / ".import").exists()}))
        if "error" not in left:
            return


if __name__ == "__main__":
    main(Path(sys.argv[1]))
