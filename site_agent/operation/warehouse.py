"""What doctor asks of the place where the patient tables are: is it there, is it safe, and does it count right?"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from site_agent.health import Check
from site_agent.operation.proof import prove
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.doubts import ACCEPT
from site_agent.warehouse.drivers import WarehouseError
from site_agent.warehouse.pulse import pulse
from site_agent.warehouse.remote import Remote, Warehouse
from site_agent.warehouse.sql import sql
from site_agent.warehouse.wholeness import Watch


def login(warehouse: Remote) -> Iterator[Check]:
    warehouse.fetch(sql("SELECT 1 AS reached"))
    yield Check("warehouse", "ok", "Reachable.")
    writable = None
    with suppress(WarehouseError), warehouse.driver.guarded():  # a login may be kept from the lists of grants
        writable = warehouse.driver.writable_tables()
    if writable is None:
        yield Check("login", "warning", "The server does not say whether it could write.", "Grant it only SELECT.")
    elif own := {(*schema, name) for schema, name in writable} & {one.path for one in warehouse.layout.values()}:
        finding = f"It could change {', '.join(sorted(map('.'.join, own)))}. The agent never writes."
        yield Check("login", "warning", finding, "Use a login that can only SELECT.")
    else:
        yield Check("login", "ok", "It cannot change the CDM's tables.")


def whole(folder: Path, catalog: Catalog, warehouse: Warehouse) -> Iterator[Check]:
    if isinstance(warehouse, Remote) and (why := Watch(folder, catalog).incomplete(warehouse, pulse(warehouse))):
        mend = f"{why.mend} If this is meant, run site-agent refresh DIR {ACCEPT}."
        yield Check("warehouse", "failure", f"No study runs. {why.for_staff}", mend)


def proof(warehouse: Warehouse) -> Iterator[Check]:
    verdicts = list(prove(warehouse))
    mend = "Serve no study from this warehouse; report this line, and use an export as --cdm until it is mended."
    for one in verdicts:
        if one.faults:
            yield Check("operators", "failure", f"In '{one.subject}': {' '.join(one.faults)}", mend)
    if not any(one.faults for one in verdicts):
        yield Check("operators", "ok", f"All {sum(one.answers for one in verdicts)} known answers are right.")
