"""How large a spec may be. The hub and each site refuse a larger one at once."""

import re

from specs.errors import Fault

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 40
MAX_VALUES = 200_000
MAX_SETS = 200  # event sets and variables
MAX_CHAIN = 30  # names that refer to each other in a row
MAX_PARTS = 1_500  # criteria, sets and variables, with a name counted in full each time that it is used
MAX_CELLS = 50_000

_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell one, and UTF-8 cannot


def check_shape(data: object) -> None:
    """Refuses data that is too large or too deep. It walks level by level, so a cycle cannot exhaust the stack."""
    level, size = [data], 0
    for _ in range(MAX_DEPTH):
        inner: list[object] = []
        for part in level:
            if isinstance(part, dict | list | tuple):
                size += len(part)
                if size > MAX_VALUES:
                    raise Fault((), f"it has more than {MAX_VALUES:,} values", "Use descendants, or split it.")
                inner.extend([*part, *part.values()] if isinstance(part, dict) else part)
            elif isinstance(part, str) and _SURROGATE.search(part):
                raise Fault((), f"the text {part[:40]!a} holds half a character", "Type it again.")
        if not (level := inner):
            return
    raise Fault((), f"it is nested more than {MAX_DEPTH} levels deep", "Name an event set for an inner part.")
