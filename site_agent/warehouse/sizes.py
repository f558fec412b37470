"""The most rows that each of a warehouse's tables has had since the last refresh, shared by the site's processes."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from site_agent.warehouse.catalog import Catalog
from specs.errors import InvalidInput
from specs.support.files import write_whole

SIZES_FILE = "sizes.json"


class Size(BaseModel):
    most: int
    rows: int  # at the last count
    mark: str | None = None  # the server's, just before it


class Sizes(BaseModel):
    imports: int  # of the catalog that they started from
    tables: dict[str, Size] = {}


def read_sizes(folder: Path, catalog: Catalog) -> dict[str, Size]:
    with suppress(OSError, ValidationError):  # the catalog's counts are then the most that is known
        sizes = Sizes.model_validate_json((folder / SIZES_FILE).read_bytes())
        if sizes.imports == catalog.imports:
            return sizes.tables
    return {}


def write_sizes(folder: Path, catalog: Catalog, tables: dict[str, Size]) -> None:
    with suppress(InvalidInput):  # the process still remembers them
        write_whole(folder / SIZES_FILE, Sizes(imports=catalog.imports, tables=tables).model_dump_json())
